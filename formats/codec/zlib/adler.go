package zlib

import "encoding/binary"

const (
	adlerModulus = 65521

	// adlerGroup is as many bytes as keep every 16-bit lane, and the sums across
	// lanes, from overflowing.
	adlerGroup = 64

	evenBytes = 0x00ff_00ff_00ff_00ff
)

// adler32 continues a checksum, which package hash/adler32 cannot. It is also
// several times faster, since it adds eight bytes at once, in 16-bit lanes.
func adler32(sum uint32, text []byte) uint32 {
	a, b := uint64(sum&0xffff), uint64(sum>>16)
	for len(text) > 0 {
		part := text[:min(len(text), 1<<20)] // too short to overflow b
		text = text[len(part):]
		for ; len(part) >= adlerGroup; part = part[adlerGroup:] {
			var even, odd, earlier uint64
			for i := 0; i < adlerGroup; i += 16 {
				x, y := binary.LittleEndian.Uint64(part[i:i+8]), binary.LittleEndian.Uint64(part[i+8:i+16])
				earlier += even + odd
				even, odd = even+x&evenBytes, odd+x>>8&evenBytes
				earlier += even + odd
				even, odd = even+y&evenBytes, odd+y>>8&evenBytes
			}
			// A byte counts in b once for each byte from it to the end: eight
			// times for each later word, and by its place in its own.
			b += adlerGroup*a + 8*weigh(earlier, 1, 1, 1, 1) + weigh(even, 8, 6, 4, 2) + weigh(odd, 7, 5, 3, 1)
			a += weigh(even+odd, 1, 1, 1, 1)
		}
		for _, c := range part {
			a += uint64(c)
			b += a
		}
		a, b = a%adlerModulus, b%adlerModulus
	}
	return uint32(b<<16 | a)
}

// weigh returns the weighted sum of four lanes, lowest first, which must fit one.
func weigh(lanes, w0, w1, w2, w3 uint64) uint64 {
	return lanes * (w0<<48 | w1<<32 | w2<<16 | w3) >> 48
}
