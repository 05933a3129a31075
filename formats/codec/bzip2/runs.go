package bzip2

import (
	"encoding/binary"
	"hash/crc32"
	"iter"
	"math/bits"
)

const (
	// minRun equal bytes are followed by a count of further ones.
	minRun = 4

	checksumBuffer = 8 << 10
)

// expand yields the text that packed stands for. A span is valid until the next.
func expand(packed []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var run [256]byte
		for {
			end := findRun(packed) + minRun
			if end >= len(packed) {
				yield(packed)
				return
			}
			count := int(packed[end])
			for i := 0; i < count; i += 8 {
				binary.LittleEndian.PutUint64(run[i:], uint64(packed[end-1])*eachByte)
			}
			if !yield(packed[:end]) || !yield(run[:count]) {
				return
			}
			packed = packed[end+1:]
		}
	}
}

// findRun returns where the first minRun equal bytes start, or len(b).
func findRun(b []byte) int {
	i := 0
	for ; i+8+minRun <= len(b); i += 8 {
		next := b[i : i+8+minRun]
		word := binary.LittleEndian.Uint64(next)
		differences := (word ^ binary.LittleEndian.Uint64(next[1:])) |
			(word ^ binary.LittleEndian.Uint64(next[2:])) |
			(word ^ binary.LittleEndian.Uint64(next[3:]))
		if zeros := (differences - eachByte) &^ differences & (0x80 * eachByte); zeros != 0 {
			return i + bits.TrailingZeros64(zeros)/8
		}
	}
	for ; i+minRun <= len(b); i++ {
		if [minRun - 1]byte(b[i:]) == [minRun - 1]byte(b[i+1:]) {
			return i
		}
	}
	return len(b)
}

// checksum returns the CRC and the size of a text. The CRC is gzip's with all bits
// in reverse order, so mirroring each byte lets package crc32's hardware do it.
// The length of buf is a multiple of 8.
func checksum(text iter.Seq[[]byte], buf []byte) (sum uint32, size int) {
	filled := 0
	flush := func() {
		mirror(buf[:(filled+7)&^7])
		sum, size, filled = crc32.Update(sum, crc32.IEEETable, buf[:filled]), size+filled, 0
	}
	for span := range text {
		for len(span) > 0 {
			n := copy(buf[filled:], span)
			if span, filled = span[n:], filled+n; filled == len(buf) {
				flush()
			}
		}
	}
	flush()
	return bits.Reverse32(sum), size
}

func mirror(b []byte) {
	for ; len(b) >= 8; b = b[8:] {
		binary.BigEndian.PutUint64(b, bits.Reverse64(binary.LittleEndian.Uint64(b)))
	}
}
