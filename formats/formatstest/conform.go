package formatstest

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"allfs/formats"
)

// OpenFunc starts a decoder, as [formats.Codec.Open] does.
type OpenFunc = func(formats.Input, formats.Checkpoint, formats.Observer) (io.ReadCloser, error)

// trials is how many checkpoints, cuts and flips Conform tries on one file.
const trials = 12

// Decode returns all the text of stored, and the error that ended it, if any.
func Decode(stored []byte, open OpenFunc, obs formats.Observer) ([]byte, error) {
	return decode(open, Input(stored), formats.Checkpoint{}, obs)
}

func decode(open OpenFunc, in formats.Input, from formats.Checkpoint, obs formats.Observer) ([]byte, error) {
	r, err := open(in, from, obs)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	_, err = text.ReadFrom(r)
	return text.Bytes(), errors.Join(err, r.Close())
}

// Conform returns the text of a sound file, having checked that checkpoints
// resume it, that a cut or failing input yields a prefix of it, and that flipped
// bytes cause no panic. Of many checkpoints it tries an even sample. A hang is
// left to the test's timeout.
func Conform(t testing.TB, stored []byte, open OpenFunc) []byte {
	t.Helper()
	var obs Recorder
	text, err := Decode(stored, open, &obs)
	if err != nil {
		t.Fatalf("after %d bytes of text: %v", len(text), err)
	}
	checkResume(t, stored, open, text, obs.Checkpoints())
	for _, offset := range places(len(stored)) {
		checkCut(t, stored[:offset], open, text)
		checkFlip(t, stored, offset, open)
	}
	return text
}

// places picks offsets, favouring the header and the trailer.
func places(size int) []int {
	if size == 0 {
		return nil
	}
	random := rand.New(rand.NewPCG(1, uint64(size)))
	offsets := []int{size - 1, max(size-4, 0), random.IntN(min(size, 8)), random.IntN(min(size, 64))}
	for len(offsets) < trials {
		offsets = append(offsets, random.IntN(size))
	}
	slices.Sort(offsets)
	return slices.Compact(offsets)
}

func checkResume(t testing.TB, stored []byte, open OpenFunc, text []byte, checkpoints []formats.Checkpoint) {
	t.Helper()
	stride := len(checkpoints)/(2*trials) + 1
	for i, c := range checkpoints {
		if c.Text < 0 || c.Text > int64(len(text)) {
			t.Fatalf("a checkpoint at text %d is outside the %d bytes of text", c.Text, len(text))
		}
		if i%stride != 0 && i != len(checkpoints)-1 {
			continue
		}
		rest, err := decode(open, Input(stored), c, &Recorder{})
		if err != nil || !bytes.Equal(rest, text[c.Text:]) {
			t.Errorf("resuming at text %d, offset %d: got %d bytes and error %v, want the other %d bytes of the text",
				c.Text, c.Offset, len(rest), err, int64(len(text))-c.Text)
		}
	}
}

// checkCut allows a clean end, since many formats cannot tell a cut between
// two blocks from one. It allows none when the input itself fails.
func checkCut(t testing.TB, cut []byte, open OpenFunc, text []byte) {
	t.Helper()
	for _, end := range []error{io.EOF, errInput} {
		got, err := decode(open, input{cut, end}, formats.Checkpoint{}, &Recorder{})
		switch {
		case !bytes.HasPrefix(text, got):
			t.Errorf("cut at %d (%v): the %d bytes are no prefix of the text", len(cut), end, len(got))
		case errors.Is(end, errInput) && !errors.Is(err, errInput):
			t.Errorf("input fails at %d: got error %v, want that of the input", len(cut), err)
		case errors.Is(end, io.EOF) && err != nil && !IsDamage(err):
			t.Errorf("cut at %d: error %q is of no kind of damage", len(cut), err)
		}
	}
}

func checkFlip(t testing.TB, stored []byte, offset int, open OpenFunc) {
	t.Helper()
	flipped := bytes.Clone(stored)
	flipped[offset] ^= 1 << (offset % 8)
	if _, err := Decode(flipped, open, &Recorder{}); err != nil && !IsDamage(err) {
		t.Errorf("flip at %d: error %q is of no kind of damage", offset, err)
	}
}

// IsDamage reports whether err is one that bad input may cause. A panic is not.
func IsDamage(err error) bool {
	kinds := []error{formats.ErrTruncated, formats.ErrCorrupt, formats.ErrUnsupported, formats.ErrLimit}
	return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
}
