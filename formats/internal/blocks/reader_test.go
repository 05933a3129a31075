package blocks

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"allfs/formats"
	"allfs/formats/formatstest"
)

type decodeFunc = func(*Output) error

// yield makes block i start at offset i, and returns end after the last.
func yield(end error, decoders ...decodeFunc) func() (Block, error) {
	i := -1
	return func() (Block, error) {
		if i++; i == len(decoders) {
			return Block{}, end
		}
		return Block{Start: &formats.Position{Offset: int64(i)}, Decode: decoders[i]}, nil
	}
}

// send makes a chunk of each word, and then returns err.
func send(words string, err error) decodeFunc {
	return func(out *Output) error {
		for word := range strings.FieldsSeq(words) {
			if err := out.Send(append(Buffer(), word...)); err != nil {
				return err
			}
		}
		return err
	}
}

func readAll(t *testing.T, next func() (Block, error), obs formats.Observer) (string, error) {
	r := NewReader(next, 100, obs)
	text, err := io.ReadAll(iotest.OneByteReader(r))
	if _, again := r.Read(make([]byte, 1)); err != nil && !errors.Is(again, err) {
		t.Errorf("error %v turns into %v", err, again)
	}
	if err := r.Close(); err != nil || len(spare) != 0 {
		t.Errorf("Close gives error %v and keeps %d spare blocks", err, len(spare))
	}
	return string(text), err
}

func TestOrderAndCheckpoints(t *testing.T) {
	// The second block cannot finish before the third has.
	third := make(chan struct{})
	var obs formatstest.Recorder
	text, err := readAll(t, yield(io.EOF,
		send("a b c d e f g", nil),
		func(out *Output) error { <-third; return send("hh", nil)(out) },
		func(out *Output) error { defer close(third); return send("i", nil)(out) },
		send("", nil),
		send("j", nil),
	), &obs)
	if text != "abcdefghhij" || err != nil {
		t.Errorf("got %q and error %v", text, err)
	}
	var marks []string
	for _, c := range obs.Checkpoints() {
		marks = append(marks, fmt.Sprint(c.Offset, ":", c.Text))
	}
	if want := []string{"0:100", "1:107", "2:109", "3:110", "4:110"}; !slices.Equal(marks, want) {
		t.Errorf("got checkpoints %v, want %v", marks, want)
	}
}

func TestFailureComesAfterTheTextBeforeIt(t *testing.T) {
	cause := errors.New("cause")
	a, b, c := send("a", nil), send("b", nil), send("c", nil)
	panics := yield(io.EOF, a, b)
	for name, test := range map[string]struct {
		next func() (Block, error)
		want error
	}{
		"in next":        {yield(cause, a, b), cause},
		"in a block":     {yield(io.EOF, a, send("b", cause), c), cause},
		"EOF in a block": {yield(io.EOF, a, send("b", io.EOF), c), formats.ErrCorrupt},
		"panic in block": {yield(io.EOF, a, b, func(*Output) error { panic("bug") }, c), formats.ErrPanic},
		"panic in next": {func() (Block, error) {
			block, err := panics()
			if err != nil {
				panic("bug")
			}
			return block, nil
		}, formats.ErrPanic},
		"in a closed input": {yield(io.EOF, a, send("b", errClosed), c, c, c), errClosed},
	} {
		t.Run(name, func(t *testing.T) {
			text, err := readAll(t, test.next, &formatstest.Recorder{})
			if text != "ab" || !errors.Is(err, test.want) || errors.Is(err, io.EOF) {
				t.Errorf("got %q and error %v, want %v", text, err, test.want)
			}
		})
	}
}

func TestFirstReadPaysForOneBlock(t *testing.T) {
	calls := 0
	r := NewReader(func() (Block, error) { calls++; return Block{Decode: send("a", nil)}, nil }, 0, &formatstest.Recorder{})
	defer r.Close()
	if _, err := r.Read(make([]byte, 10)); err != nil || calls != 1 {
		t.Errorf("got error %v after %d blocks", err, calls)
	}
}

// TestManyReaders has more readers than there are spare blocks, each stopped in
// a block that never ends.
func TestManyReaders(t *testing.T) {
	var running atomic.Int64
	endless := func(out *Output) error {
		running.Add(1)
		defer running.Add(-1)
		for {
			if err := out.Send([]byte("z")); err != nil {
				return err
			}
		}
	}
	readers := make([]io.ReadCloser, cap(spare)+2)
	for i := range readers {
		decoders := slices.Concat(slices.Repeat([]decodeFunc{send("a", nil)}, 3), slices.Repeat([]decodeFunc{endless}, 50))
		readers[i] = NewReader(yield(io.EOF, decoders...), 0, &formatstest.Recorder{})
		text := make([]byte, 5)
		if _, err := io.ReadFull(readers[i], text); err != nil || string(text) != "aaazz" {
			t.Errorf("reader %d: got %q and error %v", i, text, err)
		}
	}
	if n := running.Load(); n > int64(len(readers)+cap(spare)) {
		t.Errorf("%d blocks run for %d readers", n, len(readers))
	}
	for _, r := range readers {
		if err := errors.Join(r.Close(), r.Close()); err != nil {
			t.Error(err)
		}
		if _, err := r.Read(make([]byte, 1)); !errors.Is(err, errClosed) {
			t.Errorf("a closed reader gives error %v", err)
		}
	}
	if running.Load() != 0 || len(spare) != 0 {
		t.Errorf("after Close, %d blocks run and %d are spare", running.Load(), len(spare))
	}
}

func TestBufferIsEmptyAndOfBoundedSize(t *testing.T) {
	for _, size := range []int{0, 10, ChunkSize, maxPooled + 1} {
		Recycle(make([]byte, size))
		if b := Buffer(); len(b) != 0 || cap(b) < ChunkSize || cap(b) > maxPooled {
			t.Errorf("after recycling %d bytes: got length %d and capacity %d", size, len(b), cap(b))
		}
	}
}
