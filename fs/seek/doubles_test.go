package seek

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"allfs/formats"
)

const mib = 1 << 20

// noise is the text of every test, up to its size. No part repeats another, so
// a byte from the wrong place shows.
var noise = sync.OnceValue(func() []byte {
	text := make([]byte, 16*span)
	_, _ = rand.NewChaCha8([32]byte{}).Read(text) // never fails
	return text
})

// fake is a codec whose text is noise.
type fake struct {
	every   int64 // text between the checkpoints that it offers; zero for none
	headers bool  // it has a Measure
	ending  error // in place of io.EOF

	// before, if set, may fail a read at an offset of the text.
	before func(at int64) error

	mu           sync.Mutex
	size, epoch  int64
	sawEnd       bool
	opened, open atomic.Int64
}

func (f *fake) decoder() Decoder {
	d := Decoder{Open: f.start, Warn: func(string) {}, Epoch: func() int64 {
		f.mu.Lock()
		defer f.mu.Unlock()
		return f.epoch
	}}
	if f.headers {
		d.Measure = f.measure
	}
	return d
}

// upTo returns limit, or the size if that is less.
func (f *fake) upTo(limit int64) int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.sawEnd = f.sawEnd || limit > f.size
	return min(limit, f.size)
}

func (f *fake) grow(size int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.size = size; f.sawEnd {
		f.epoch++
		f.sawEnd = false
	}
}

// checkpointAt has a state that is packed, or not, in turn.
func checkpointAt(text int64) formats.Checkpoint {
	state := bytes.Repeat(binary.AppendVarint(nil, text), 1+int(text/(4*mib)%2)*rawState)
	return formats.Checkpoint{Text: text, Position: formats.Position{Offset: text / 3, State: state}}
}

func (f *fake) measure(obs formats.Observer) (int64, bool) {
	size := f.upTo(int64(len(noise())) + 1)
	for at := f.every; 0 < at && at < size; at += f.every {
		obs.Mark(checkpointAt(at))
	}
	return size, true
}

func (f *fake) start(from formats.Checkpoint, obs formats.Observer) (io.ReadCloser, error) {
	if want := checkpointAt(from.Text); from.Text > 0 && (from.Offset != want.Offset || !bytes.Equal(from.State, want.State)) {
		return nil, fmt.Errorf("no such checkpoint was announced at %d", from.Text)
	}
	f.opened.Add(1)
	f.open.Add(1)
	return &fakeReader{f, obs, from.Text}, nil
}

type fakeReader struct {
	*fake
	obs formats.Observer
	at  int64
}

func (r *fakeReader) Read(p []byte) (int, error) {
	if r.before != nil {
		if err := r.before(r.at); err != nil {
			return 0, err
		}
	}
	want := min(int64(len(p)), 100_003)
	if r.every > 0 {
		if r.at%r.every == 0 && r.obs.Due(r.at) {
			r.obs.Mark(checkpointAt(r.at))
		}
		want = min(want, r.every-r.at%r.every)
	}
	n := copy(p, noise()[r.at:r.upTo(r.at+want)])
	if r.at += int64(n); n == 0 {
		return 0, cmp.Or(r.ending, io.EOF)
	}
	return n, nil
}

func (r *fakeReader) Close() error {
	r.open.Add(-1)
	return nil
}

// newStream checks, when the test ends, that the stream leaves nothing behind.
func newStream(t *testing.T, cache *Cache, f *fake) *Stream {
	s := cache.NewStream(f.decoder())
	t.Cleanup(func() {
		s.Discard()
		eventually(t, "the decoders close and free their blocks", func() bool {
			cache.mu.Lock()
			defer cache.mu.Unlock()
			for key := range cache.blocks {
				if key.stream == s.id {
					return false
				}
			}
			return f.open.Load() == 0
		})
	})
	return s
}

func newTestStore(t testing.TB, budget int64) *Store {
	return NewStore(t.TempDir(), budget, slog.New(slog.DiscardHandler))
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// errWrong is a read that got anything but the text.
var errWrong = errors.New("wrong read")

// read returns how much it got, having compared that with the text.
func read(ctx context.Context, r *Reader, offset int64, size int) (int, error) {
	loan, err := r.Borrow(ctx, offset, size)
	defer loan.Return()
	at := offset
	for _, part := range loan.Slices {
		if len(part) > 0 && !bytes.HasPrefix(noise()[at:], part) {
			return 0, fmt.Errorf("%w: other bytes at %d", errWrong, at)
		}
		at += int64(len(part))
	}
	if at-offset != int64(loan.Len) || loan.Len < size && err == nil {
		return 0, fmt.Errorf("%w: %d of %d bytes at %d", errWrong, loan.Len, size, offset)
	}
	return loan.Len, err
}

func mustRead(t *testing.T, r *Reader, offset int64, size int) {
	t.Helper()
	if n, err := read(t.Context(), r, offset, size); n != size {
		t.Errorf("read %d of %d bytes at %d: %v", n, size, offset, err)
	}
}

// step is what one read of a scan asks for.
const step = 128 << 10

func scan(t *testing.T, s *Stream, from, to int64) {
	t.Helper()
	for r := s.NewReader(); from < to && !t.Failed(); from += step {
		mustRead(t, r, from, int(min(step, to-from)))
	}
}

func scanBackward(t *testing.T, s *Stream, size int64) {
	t.Helper()
	for r := s.NewReader(); size > 0 && !t.Failed(); size -= step {
		mustRead(t, r, max(size-step, 0), int(min(step, size)))
	}
}

func mustMeasure(t *testing.T, s *Stream, size int64) {
	t.Helper()
	if end, err := s.Measure(t.Context()); err != nil || end != (End{Size: size}) {
		t.Fatalf("measured %+v, %v; want %d bytes", end, err, size)
	}
}
