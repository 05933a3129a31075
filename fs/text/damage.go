package text

import (
	"errors"
	"fmt"
	"time"

	"allfs/formats"
	"allfs/fs/seek"
)

// lately is how long after it grew a file counts as being written, for writers
// that close it between appends or that this process may not inspect.
const lately = 5 * time.Second

// ErrUnfinished is part of the [State.Cut] of a file that stops short for now.
var ErrUnfinished = errors.New("the file is still being written")

// DamageError is where and why a text ends too soon.
type DamageError struct {
	Location string
	Offset   int64 // in the file's text
	Err      error
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("%s: after %d bytes of text: %v", e.Location, e.Offset, e.Err)
}

func (e *DamageError) Unwrap() error { return e.Err }

// verdict is the end of a text, and what readers are to make of it.
type verdict struct {
	end         seek.End
	epoch       int64
	damage, cut error
	unfinished  bool // the verdict changes if the writer goes away
}

// judge decides whether a text that stops short is damaged or unfinished, and
// logs damage when it is first found.
func (f *File) judge(s *session, k *stack, end seek.End, epoch int64) *verdict {
	f.mu.Lock()
	old := f.verdict
	f.mu.Unlock()
	if old != nil && old.epoch == epoch && old.end.Size == end.Size && !old.unfinished &&
		(old.end.Damage == nil) == (end.Damage == nil) {
		return old
	}

	v := &verdict{end: end, epoch: epoch}
	if end.Damage != nil {
		cause := &DamageError{Location: f.location(), Offset: end.Size, Err: end.Damage}
		switch {
		case errors.Is(end.Damage, errHeldBack), errors.Is(end.Damage, formats.ErrTruncated) && k.growable() && k.stored.beingWritten(s):
			cause.Err = fmt.Errorf("%w: %w", ErrUnfinished, end.Damage)
			v.cut, v.unfinished = cause, true
		case f.lib.truncate:
			v.cut = cause
			f.lib.log.Warn("damaged file, cut short as on_error=truncate asks", "path", cause.Location, "offset", end.Size, "cause", end.Damage)
		default:
			v.damage = cause
			f.lib.log.Error("damaged file", "path", cause.Location, "offset", end.Size, "cause", end.Damage)
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.stack == k && (f.verdict == nil || f.verdict.epoch <= epoch) {
		f.verdict = v
	}
	return v
}
