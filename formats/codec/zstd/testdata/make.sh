#!/bin/sh
# Remakes the files in this directory. The text is that of framingtest.Sample.
set -eu
cd "$(dirname "$0")"
sample() { yes "$(seq -f 'line %g of the log' 100)" | head -c "$1"; }

sample 2000 | zstd --stream-size=2000 >small.zst
sample 600000 | zstd --stream-size=600000 >sized.zst
sample 600000 | zstd >pipe.zst
sample 600000 | zstd --long=31 >long31.zst
sample 600000 | pzstd -q -p2 >pzstd.zst
head -c 300000000 /dev/zero | zstd --long=31 >long31-zeros.zst

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
sample 200000 >"$work/text"
zstd -q --train -B1000 --maxdict=1000 --dictID=77 "$work/text" -o "$work/dictionary"
sample 2000 | zstd -D "$work/dictionary" >dictionary.zst
