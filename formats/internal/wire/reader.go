// Package wire reads an input from front to back, knowing its offset.
package wire

import (
	"bufio"
	"io"
	"math"
	"slices"

	"allfs/formats"
)

// bufferSize is small because larger reads go around the buffer.
const bufferSize = 16 << 10

// Reader is a buffered cursor over an input. Its methods report an input that
// ends too soon as [formats.ErrTruncated]; only Read and AtEnd treat the end as
// ordinary. It holds nothing that needs closing.
type Reader struct {
	in     io.ReaderAt
	buf    *bufio.Reader
	offset int64
}

// NewReader starts at offset, which must not be negative.
func NewReader(in io.ReaderAt, offset int64) *Reader {
	return &Reader{in: in, buf: bufio.NewReaderSize(rest(in, offset), bufferSize), offset: offset}
}

func rest(in io.ReaderAt, offset int64) io.Reader {
	return io.NewSectionReader(in, offset, math.MaxInt64-offset)
}

// Offset is that of the next byte.
func (r *Reader) Offset() int64 { return r.offset }

// AtEnd reports whether the input has no more bytes.
func (r *Reader) AtEnd() (bool, error) {
	_, err := r.buf.Peek(1)
	if atEnd(err) {
		return true, nil
	}
	return false, err
}

// Read implements io.Reader.
func (r *Reader) Read(p []byte) (int, error) {
	n, err := r.buf.Read(p)
	r.offset += int64(n)
	return n, err
}

// ReadByte implements io.ByteReader.
func (r *Reader) ReadByte() (byte, error) {
	b, err := r.buf.ReadByte()
	if err != nil {
		return 0, r.short(err, 0)
	}
	r.offset++
	return b, nil
}

// Peek returns the next n bytes, at most 16 KiB, or those that there are and an
// error. They are valid until the next call.
func (r *Reader) Peek(n int) ([]byte, error) {
	b, err := r.buf.Peek(n)
	return b, r.short(err, len(b))
}

// Next is Peek, but moves past the bytes if all are there.
func (r *Reader) Next(n int) ([]byte, error) {
	b, err := r.Peek(n)
	if err == nil {
		r.Skip(int64(n))
	}
	return b, err
}

// Skip moves n bytes on without reading them, so it does not notice the end.
func (r *Reader) Skip(n int64) {
	r.offset += min(n, math.MaxInt64-r.offset)
	if 0 <= n && n <= int64(r.buf.Buffered()) {
		_, _ = r.buf.Discard(int(n)) // cannot fail within the buffer
		return
	}
	r.buf.Reset(rest(r.in, r.offset))
}

// Append appends the next n bytes to dst, or those that there are and an error.
// It grows dst as bytes arrive, so a false length costs little memory.
func (r *Reader) Append(dst []byte, n int) ([]byte, error) {
	for n > 0 {
		if len(dst) == cap(dst) {
			dst = slices.Grow(dst, min(n, max(len(dst), 1<<20)))
		}
		step := min(n, cap(dst)-len(dst))
		got, err := r.Read(dst[len(dst) : len(dst)+step])
		dst, n = dst[:len(dst)+got], n-got
		if err != nil && n > 0 {
			return dst, r.short(err, 0)
		}
	}
	return dst, nil
}

// atEnd takes only io.EOF itself for the end. A lost connection may wrap it.
func atEnd(err error) bool { return err == io.EOF } //nolint:errorlint // see above

func (r *Reader) short(err error, peeked int) error {
	if atEnd(err) {
		return formats.Truncatedf("the data ends early, at byte %d", r.offset+int64(peeked))
	}
	return err
}
