package formatstest

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"

	"allfs/formats"
)

// Input serves stored bytes to a decoder.
func Input(stored []byte) formats.Input { return input{stored, io.EOF} }

// errInput is the failure of a layer below.
var errInput = errors.New("the input failed")

type input struct {
	stored []byte
	end    error // what follows the bytes
}

func (in input) ReadAt(p []byte, offset int64) (int, error) {
	n, err := bytes.NewReader(in.stored).ReadAt(p, offset)
	if errors.Is(err, io.EOF) {
		err = in.end
	}
	return n, err
}

func (in input) Size() (int64, error) {
	if !errors.Is(in.end, io.EOF) {
		return 0, in.end
	}
	return int64(len(in.stored)), nil
}

// Recorder is a [formats.Observer] that keeps what it hears.
type Recorder struct {
	// Every is the least text between two checkpoints. Zero wants them all.
	Every int64

	mu          sync.Mutex
	checkpoints []formats.Checkpoint
	warnings    []string
}

// Due implements [formats.Observer].
func (r *Recorder) Due(text int64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	var last int64
	if n := len(r.checkpoints); n > 0 {
		last = r.checkpoints[n-1].Text
	}
	return r.Every == 0 || text-last >= r.Every
}

// Mark implements [formats.Observer].
func (r *Recorder) Mark(c formats.Checkpoint) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.checkpoints = append(r.checkpoints, c)
}

// Warn implements [formats.Observer].
func (r *Recorder) Warn(message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.warnings = append(r.warnings, message)
}

// Checkpoints returns those marked so far, in the order of their marking.
func (r *Recorder) Checkpoints() []formats.Checkpoint {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.checkpoints)
}

// Warnings returns those heard so far.
func (r *Recorder) Warnings() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.warnings)
}
