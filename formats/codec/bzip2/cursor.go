package bzip2

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"allfs/formats"
)

const (
	readSize = 128 << 10

	// lookahead covers a group of the longest codes, loaded as whole words.
	lookahead = groupSize*maxCodeLength/8 + 16
)

// cursor reads bits, highest first. Past the end of the input it reads zeros, so
// that its users need to ask only now and then whether they overran.
type cursor struct {
	in   io.ReaderAt
	buf  []byte // zeros follow it, within its capacity, once end is set
	base int64  // the offset of buf in the input
	bit  int    // bits of buf that are used up
	end  error  // what follows buf, once that is known
}

func newCursor(in io.ReaderAt, offset int64, size int) cursor {
	return cursor{in: in, base: offset, buf: make([]byte, 0, size+2*lookahead)}
}

func (c *cursor) offset() int64 { return c.base + int64(c.bit>>3) }

// ahead returns the next bytes, starting with the one that is partly used.
func (c *cursor) ahead() *[lookahead]byte {
	if len(c.buf)-c.bit>>3 < lookahead && c.end == nil {
		c.fill()
	}
	return (*[lookahead]byte)(c.buf[min(c.bit>>3, len(c.buf)):cap(c.buf)])
}

func (c *cursor) fill() {
	kept := copy(c.buf, c.buf[c.bit>>3:])
	c.base, c.bit = c.offset(), c.bit&7
	n, err := c.in.ReadAt(c.buf[kept:cap(c.buf)-lookahead], c.base+int64(kept))
	c.buf, c.end = c.buf[:kept+n], err
	clear(c.buf[len(c.buf):][:lookahead])
}

// bytes returns up to n real bytes, without moving. The cursor must be aligned.
func (c *cursor) bytes(n int) []byte {
	b := c.ahead()
	return b[:min(n, len(c.buf)-c.bit>>3)]
}

// bits reads up to 57.
func (c *cursor) bits(n int) uint64 {
	word := binary.BigEndian.Uint64(c.ahead()[:]) << (c.bit & 7)
	c.bit += n
	return word >> (64 - n)
}

func (c *cursor) flag() bool { return c.bits(1) != 0 }

// overrun fails if any bit read so far was not real.
func (c *cursor) overrun() error {
	if c.bit <= 8*len(c.buf) {
		return nil
	}
	return c.short()
}

// short explains why the input has no more bytes.
func (c *cursor) short() error {
	offset := c.base + int64(len(c.buf))
	if errors.Is(c.end, io.EOF) {
		return formats.Truncatedf("the bzip2 data ends early, at byte %d", offset)
	}
	return fmt.Errorf("reading byte %d: %w", offset, c.end)
}

// corrupt reports damage, unless the end of the input explains it.
func (c *cursor) corrupt(cause string) error {
	if err := c.overrun(); err != nil {
		return err
	}
	return formats.Corruptf("bzip2 data near byte %d: %s", c.offset(), cause)
}
