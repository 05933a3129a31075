package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"testing"

	"allfs/formats"
)

// TestAgainstASlice makes random calls, and expects what slicing would give.
func TestAgainstASlice(t *testing.T) {
	data := make([]byte, 5*bufferSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		at := random.IntN(len(data))
		r := NewReader(bytes.NewReader(data), int64(at))
		for range 20 {
			n := random.IntN(1 << random.IntN(15))
			var got []byte
			var err error
			rest := data[min(at, len(data)):]
			switch random.IntN(5) {
			case 0:
				got, err = r.Peek(n)
			case 1:
				if got, err = r.Next(n); n <= len(rest) {
					at += n
				}
			case 2:
				n *= 3
				got, err = r.Append(make([]byte, 1, 1+random.IntN(100)), n)
				got, at = got[1:], at+min(n, len(rest))
			case 3:
				var b byte
				if b, err = r.ReadByte(); err == nil {
					got, at = []byte{b}, at+1
				}
				n = 1
			case 4:
				r.Skip(int64(2 * n))
				at, n = at+2*n, 0
			}
			if !bytes.Equal(got, rest[:min(n, len(rest))]) || errors.Is(err, formats.ErrTruncated) != (n > len(rest)) {
				t.Fatalf("asked for %d of %d bytes: got %d and error %v", n, len(rest), len(got), err)
			}
			if end, err := r.AtEnd(); end != (at >= len(data)) || err != nil || r.Offset() != int64(at) {
				t.Fatalf("at %d: got offset %d, end %v and error %v", at, r.Offset(), end, err)
			}
		}
	}
}

// failing has three bytes and then an error.
type failing struct{ err error }

func (f failing) ReadAt(p []byte, offset int64) (int, error) {
	n, err := bytes.NewReader([]byte("abc")).ReadAt(p, offset)
	if err != nil {
		err = f.err
	}
	return n, err
}

func TestInputErrorIsNoEnd(t *testing.T) {
	for _, cause := range []error{errors.New("disk fault"), io.ErrUnexpectedEOF, fmt.Errorf("connection lost: %w", io.EOF)} {
		r := NewReader(failing{cause}, 0)
		if got, err := r.Peek(4); string(got) != "abc" || !errors.Is(err, cause) {
			t.Errorf("%v: Peek gives %q and error %v", cause, got, err)
		}
		if got, err := r.Append(nil, 4); string(got) != "abc" || !errors.Is(err, cause) {
			t.Errorf("%v: Append gives %q and error %v", cause, got, err)
		}
		if end, err := r.AtEnd(); end || !errors.Is(err, cause) {
			t.Errorf("%v: AtEnd gives %v and error %v", cause, end, err)
		}
	}
}

func TestFalseLengths(t *testing.T) {
	r := NewReader(bytes.NewReader([]byte("abc")), 0)
	if got, err := r.Append(nil, math.MaxInt); cap(got) > 2<<20 || !errors.Is(err, formats.ErrTruncated) {
		t.Errorf("Append gives a buffer of %d bytes and error %v", cap(got), err)
	}
	r.Skip(math.MaxInt64)
	if _, err := r.ReadByte(); r.Offset() < 0 || !errors.Is(err, formats.ErrTruncated) {
		t.Errorf("Skip leads to offset %d and error %v", r.Offset(), err)
	}
}
