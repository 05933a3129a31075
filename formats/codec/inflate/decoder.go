package inflate

import "encoding/binary"

const (
	windowSize = 32 << 10
	maxMatch   = 258
)

// phase is what a decoder reads next. Its values are kept on disk.
type phase uint8

const (
	header phase = iota
	stored
	coded
	finished
)

// block is how far a decoder has come in the current block.
type block struct {
	phase    phase
	final    bool
	codes    *codes
	left     int // bytes of a stored block, or of a match, that are yet to be copied
	distance int // of that match
}

// decoder decodes one deflate stream.
type decoder struct {
	Cursor
	block
	dynamic codes
}

// inflate fills out from pos on, with out[:pos] as the history, and returns
// where the text ends. It stops at damage, at the end of the stream, or at a byte
// that does not fit.
func (d *decoder) inflate(out []byte, pos int) (int, error) {
	for d.phase != finished {
		if d.phase == header {
			if err := d.readHeader(); err != nil {
				return pos, err
			}
		}
		var ended bool
		var err error
		if d.phase == stored {
			pos, ended, err = d.copyStored(out, pos)
		} else {
			pos, ended, err = d.decodeSymbols(out, pos)
		}
		if !ended {
			return pos, err
		}
		d.phase = header
		if d.final {
			d.phase = finished
		}
	}
	return pos, nil
}

func (d *decoder) readHeader() error {
	bits, err := d.bits(3)
	if err != nil {
		return err
	}
	d.final = bits&1 != 0
	switch bits >> 1 {
	case 0:
		d.phase = stored
		return d.readStoredLength()
	case 1:
		d.phase, d.codes = coded, fixedCodes()
		return nil
	case 2:
		d.phase, d.codes = coded, &d.dynamic
		return d.dynamic.read(&d.Cursor)
	}
	return d.corrupt("a block is of the reserved type")
}

func (d *decoder) readStoredLength() error {
	d.align()
	b, err := d.Next(4)
	if err != nil {
		return err
	}
	length := binary.LittleEndian.Uint16(b)
	if length != ^binary.LittleEndian.Uint16(b[2:]) {
		return d.corrupt("the two lengths of a stored block disagree")
	}
	d.left = int(length)
	return nil
}

func (d *decoder) copyStored(out []byte, pos int) (end int, ended bool, err error) {
	for d.left > 0 {
		b := d.ahead(1)
		if len(b) == 0 {
			return pos, false, d.short()
		}
		if pos == len(out) {
			return pos, false, nil
		}
		n := copy(out[pos:], b[:min(len(b), d.left)])
		pos, d.left, d.bit = pos+n, d.left-n, d.bit+8*n
	}
	return pos, true, nil
}

// decodeSymbols is the careful loop. It hands over to the fast one when it can.
func (d *decoder) decodeSymbols(out []byte, pos int) (end int, ended bool, err error) {
	for {
		if d.left > 0 {
			n := min(d.left, len(out)-pos)
			copyMatch(out, pos, d.distance, n)
			pos, d.left = pos+n, d.left-n
			if d.left > 0 {
				return pos, false, nil
			}
		}
		if len(out)-pos > outMargin && len(d.ahead(2*inMargin)) >= 2*inMargin {
			d.bit, pos = decodeFast(d.codes, d.buf, d.bit, out, pos)
		}

		bits := d.peek()
		e := d.codes.symbols.lookup(bits, symbolBits)
		if e&isLiteral != 0 && pos == len(out) && d.bit+e.width() <= 8*len(d.buf) {
			return pos, false, nil
		}
		if err := d.skip(e.width()); err != nil {
			return pos, false, err
		}
		switch {
		case e&isLiteral != 0:
			out[pos] = e.literal()
			pos++
		case e&isEnd != 0:
			return pos, true, nil
		case e&isRare != 0:
			return pos, false, d.corrupt("a length code is invalid")
		default:
			if err := d.readMatch(e.number(bits), pos); err != nil {
				return pos, false, err
			}
		}
	}
}

func (d *decoder) readMatch(length, history int) error {
	bits := d.peek()
	e := d.codes.distances.lookup(bits, distanceBits)
	if err := d.skip(e.width()); err != nil {
		return err
	}
	if e&isRare != 0 {
		return d.corrupt("a distance code is invalid")
	}
	d.left, d.distance = length, e.number(bits)
	if d.distance > history {
		return d.corrupt("a match starts before the text")
	}
	return nil
}

// copyMatch doubles its step where the match overlaps its own result.
func copyMatch(out []byte, pos, distance, length int) {
	from, end := pos-distance, pos+length
	for pos < end {
		pos += copy(out[pos:end], out[from:pos])
	}
}
