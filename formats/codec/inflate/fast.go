package inflate

import "encoding/binary"

// One turn of a fast loop stays within these margins of its buffers, although
// it loads whole words and copies whole chunks.
const (
	inMargin  = 24
	outMargin = maxMatch + 70
)

// decodePortable is the fast loop in Go. It decodes from a bit of in to out[pos:]
// and returns how far it came in both. It stops before the margins, and before
// any symbol but a literal or a sound match, which the careful loop then meets.
func decodePortable(c *codes, in []byte, bit int, out []byte, pos int) (newBit, newPos int) {
	const chunk = 16
	for bit>>3 < len(in)-inMargin && pos < len(out)-outMargin {
		// These 57 bits hold any match, or three literals.
		bits := binary.LittleEndian.Uint64(in[bit>>3:]) >> (bit & 7)
		e := c.symbols.lookup(bits, symbolBits)
		if e&isLiteral != 0 {
			for range 3 {
				out[pos] = e.literal()
				pos++
				bit += e.width()
				bits >>= e.width()
				if e = c.symbols[bits&(1<<symbolBits-1)]; e&isLiteral == 0 {
					break
				}
			}
			continue
		}
		length := e.number(bits)
		bits >>= e.width()
		d := c.distances.lookup(bits, distanceBits)
		distance := d.number(bits)
		if (e|d)&isRare != 0 || distance > pos {
			break
		}
		bit += e.width() + d.width()
		if distance < chunk {
			copyMatch(out, pos, distance, length)
		} else {
			for i := pos; i < pos+length; i += chunk {
				*(*[chunk]byte)(out[i:]) = [chunk]byte(out[i-distance:])
			}
		}
		pos += length
	}
	return bit, pos
}
