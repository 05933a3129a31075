package orc

import (
	"bytes"
	"encoding/binary"

	"allfs/formats/internal/scalar"
)

// readDecimal puts the two halves of a 128-bit number and its scale on the tape.
func (c *column) readDecimal(t *tape) {
	if c.secondary == nil {
		v := c.data.int()
		t.numbers = append(t.numbers, v>>63, v, int64(c.scale))
		return
	}
	hi, lo := c.data.uvarint128()
	sign := -(lo & 1)
	hi, lo = hi>>1^sign, (lo>>1|hi<<63)^sign
	scale := c.secondary.int()
	if scale < -scalar.MaxScale || scale > scalar.MaxScale {
		c.secondary.corrupt("has a scale of %d", scale)
	}
	t.numbers = append(t.numbers, int64(hi), int64(lo), scale)
}

// decimal returns the text of the next value, at the scale of its type. Writers
// drop trailing zeros, so each value has a scale of its own. Digits past the
// type's scale are kept, though the C++ library drops them.
func (p *player) decimal(n *node) []byte {
	hi, lo, scale := p.number(), p.number(), int(p.number())
	shown := max(scale, 0)
	if hi == lo>>63 {
		p.text = scalar.AppendDecimal64(p.text[:0], lo, shown)
	} else {
		var wide [16]byte
		binary.BigEndian.PutUint64(wide[:], uint64(hi))
		binary.BigEndian.PutUint64(wide[8:], uint64(lo))
		p.text = scalar.AppendDecimal(p.text[:0], wide[:], shown)
	}
	if scale < 0 && hi|lo != 0 {
		p.text = appendZeros(p.text, -scale)
	}
	if shown > n.scale {
		for ; shown > n.scale && p.text[len(p.text)-1] == '0'; shown-- {
			p.text = p.text[:len(p.text)-1]
		}
		return bytes.TrimSuffix(p.text, []byte("."))
	}
	if shown == 0 && n.scale > 0 {
		p.text = append(p.text, '.')
	}
	p.text = appendZeros(p.text, n.scale-shown)
	return p.text
}

func appendZeros(dst []byte, n int) []byte {
	for range n {
		dst = append(dst, '0')
	}
	return dst
}
