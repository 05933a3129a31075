#!/bin/sh
# Remakes the files in this directory. The text is that of framingtest.Sample.
set -eu
cd "$(dirname "$0")"
sample() { yes "$(seq -f 'line %g of the log' 100)" | head -c "$1"; }

sample 2000 | xz -T1 --block-size=700 >small.xz
sample 2000 | xz -T2 --block-size=700 >sized.xz
sample 20 | xz -T1 -C none >plain-chunk.xz
sample 524288 | xz -T1 >two-buffers.xz
sample 2000 | xz -T1 --lzma2=dict=512MiB,mf=hc3 >large-dictionary.xz
sample 2000 | xz -T1 --x86 --delta=dist=3 --lzma2 >filters.xz
sample 2000 | xz -T1 --arm64 --lzma2 >arm64.xz
