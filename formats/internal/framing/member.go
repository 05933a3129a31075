// Package framing holds what the codecs share whose files are runs of framed
// blocks: the gaps between members, reading in order or on all cores, measuring
// from headers, and decoding one payload in memory.
package framing

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"allfs/formats"
	"allfs/formats/internal/wire"
)

// scanSize is how much padding or junk is looked at in one step.
const scanSize = 4 << 10

// HasMagic reports whether head starts with magic or is cut off inside it. One
// byte is too little to tell.
func HasMagic(head []byte, magic string) bool {
	return len(head) >= 2 && agrees(head, magic)
}

func agrees(head []byte, magic string) bool {
	n := min(len(head), len(magic))
	return string(head[:n]) == magic[:n]
}

// NextMember moves over zero padding to the next of the magics, and returns it
// without consuming it. At the end of the input it returns io.EOF. Trailing
// bytes in which no text seems to be lost give an error that [Serial] and
// [Parallel] turn into a warning.
func NextMember(r *wire.Reader, magics ...string) (string, error) {
	first := r.Offset() == 0
	if err := SkipZeros(r); err != nil {
		return "", err
	}
	for _, magic := range magics {
		if head, err := r.Peek(len(magic)); agrees(head, magic) {
			return magic, err
		}
	}
	start := r.Offset()
	if first {
		return "", formats.Corruptf("no magic number at byte %d", start)
	}
	if err := skipJunk(r, magics); err != nil {
		return "", err
	}
	return "", junkError{offset: start, size: r.Offset() - start}
}

type junkError struct{ offset, size int64 }

func (j junkError) Error() string {
	return fmt.Sprintf("%d trailing bytes at byte %d", j.size, j.offset)
}

// forgiveJunk turns a junkError into a warning and the end.
func forgiveJunk(err error, obs formats.Observer) error {
	if junk, ok := errors.AsType[junkError](err); ok {
		obs.Warn("ignored " + junk.Error())
		return io.EOF
	}
	return err
}

// EndAtJunk is for a decoder that has found no member at an offset. It warns and
// returns io.EOF, unless text seems to be lost in the bytes from there on.
func EndAtJunk(in io.ReaderAt, offset int64, obs formats.Observer, magics ...string) error {
	r := wire.NewReader(in, offset)
	if err := skipJunk(r, magics); err != nil {
		return err
	}
	return forgiveJunk(junkError{offset: offset, size: r.Offset() - offset}, obs)
}

// skipJunk reads to the end, and fails if it meets what looks like a member.
func skipJunk(r *wire.Reader, magics []string) error {
	const overlap = 16 // longer than any magic
	start := r.Offset()
	for {
		junk, err := r.Peek(scanSize)
		if slices.ContainsFunc(magics, func(magic string) bool {
			return bytes.Contains(junk, []byte(magic)) || r.Offset() == start && offByOneByte(junk, magic)
		}) {
			return formats.Corruptf("a damaged header at byte %d hides more data", start)
		}
		if err != nil {
			r.Skip(int64(len(junk)))
			return endOrFailure(r)
		}
		r.Skip(scanSize - overlap)
	}
}

// endOrFailure tells why a Peek fell short. It returns nil for the end of the
// input, which an ErrTruncated from the layer below is not.
func endOrFailure(r *wire.Reader) error {
	end, err := r.AtEnd()
	if err == nil && !end {
		return formats.Truncatedf("the data is still growing at byte %d", r.Offset())
	}
	return err
}

func offByOneByte(head []byte, magic string) bool {
	if len(head) < len(magic) {
		return false
	}
	wrong := 0
	for i := range len(magic) {
		if head[i] != magic[i] {
			wrong++
		}
	}
	return wrong == 1
}

// SkipZeros moves to the next byte that is not zero, or returns io.EOF.
func SkipZeros(r *wire.Reader) error {
	for size := 1; ; size = scanSize {
		if err := More(r); err != nil {
			return err
		}
		b, _ := r.Peek(size) // More reports what cut it short
		rest := bytes.TrimLeft(b, "\x00")
		r.Skip(int64(len(b) - len(rest)))
		if len(rest) > 0 {
			return nil
		}
	}
}

// More returns nil if the input has another byte, and io.EOF at its end.
func More(r *wire.Reader) error {
	end, err := r.AtEnd()
	if end {
		return io.EOF
	}
	return err
}

// Padding is for a block length of zero in a format that has no end marker. It
// returns io.EOF if the zeros go on to the end, and nil if magic follows them.
func Padding(r *wire.Reader, magic string) error {
	start := r.Offset()
	if err := SkipZeros(r); err != nil {
		return err
	}
	head, err := r.Peek(len(magic))
	if !agrees(head, magic) {
		return formats.Corruptf("zeros in place of a block at byte %d", start)
	}
	return err
}

// Skip moves n bytes on, and fails unless they are all there.
func Skip(r *wire.Reader, n int64) error {
	if n == 0 {
		return nil
	}
	r.Skip(n - 1)
	_, err := r.ReadByte()
	return err
}

// atEnd tells the sound end from an error of the input that wraps io.EOF.
func atEnd(err error) bool { return err == io.EOF } //nolint:errorlint // see above
