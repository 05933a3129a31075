#!/bin/sh
# Makes the files here again. CLASSPATH must hold hadoop-client-api and slf4j-api.
set -eu
cd "$(dirname "$0")"

# Hadoop randomises a block that is too repetitive for its sort.
java Randomised.java >randomised.bz2

# The bitmap of the bytes in this text spells the magic of a block.
printf '!#$\047*-.13679;<?p\220\360' | bzip2 >false-magic.bz2

# The rotations of this text form many short cycles rather than one long one.
yes abc | head -n 50000 | bzip2 >periodic.bz2

# One small block that expands to several chunks.
head -c 600000 /dev/zero | bzip2 >zeros.bz2
