package writable

import (
	"encoding/binary"
	"math"
)

// VLongSize returns the size of the vint or vlong that starts with first.
func VLongSize(first byte) int {
	switch {
	case first < 0x80 || first >= 0x90:
		return 1
	case first >= 0x88:
		return 1 + int(0x90-first)
	default:
		return 1 + int(0x88-first)
	}
}

// Cursor reads Hadoop's primitives from a slice. Once a read has failed, all
// later ones give zero, so a caller need only check at the end.
type Cursor struct {
	data   []byte
	at     int
	failed bool
}

// NewCursor starts at the first byte of data.
func NewCursor(data []byte) Cursor { return Cursor{data: data} }

// Len returns the number of bytes left.
func (c *Cursor) Len() int { return len(c.data) - c.at }

// Fail marks the data as malformed.
func (c *Cursor) Fail() { c.at, c.failed = len(c.data), true }

// Failed reports whether a read has failed.
func (c *Cursor) Failed() bool { return c.failed }

// Done reports whether the reads so far took exactly all of the data.
func (c *Cursor) Done() bool { return !c.failed && c.Len() == 0 }

// Bytes returns the next n bytes, without copying them.
func (c *Cursor) Bytes(n int) []byte {
	if n < 0 || n > c.Len() {
		c.Fail()
		return nil
	}
	c.at += n
	return c.data[c.at-n : c.at]
}

// Byte reads one byte.
func (c *Cursor) Byte() byte {
	if c.at >= len(c.data) {
		c.failed = true
		return 0
	}
	c.at++
	return c.data[c.at-1]
}

// Uint reads an unsigned big-endian number of 1 to 8 bytes.
func (c *Cursor) Uint(size int) uint64 {
	if c.Len() >= 8 {
		c.at += size
		return binary.BigEndian.Uint64(c.data[c.at-size:]) >> (64 - 8*size)
	}
	var n uint64
	for _, b := range c.Bytes(size) {
		n = n<<8 | uint64(b)
	}
	return n
}

// Int reads a signed big-endian number of 1 to 8 bytes.
func (c *Cursor) Int(size int) int64 {
	unused := 64 - 8*size
	return int64(c.Uint(size)<<unused) >> unused
}

// VLong reads a number in Hadoop's variable-length encoding.
func (c *Cursor) VLong() int64 {
	first := c.Byte()
	size := VLongSize(first)
	if size == 1 {
		return int64(int8(first))
	}
	n := int64(c.Uint(size - 1))
	if first < 0x88 {
		return ^n
	}
	return n
}

// VInt is VLong for a number that must fit 32 bits.
func (c *Cursor) VInt() int {
	n := c.VLong()
	if n < math.MinInt32 || n > math.MaxInt32 {
		c.Fail()
		return 0
	}
	return int(n)
}

// Text reads bytes that follow their length as a vint.
func (c *Cursor) Text() []byte { return c.Bytes(c.VInt()) }
