package text

import (
	"errors"
	"fmt"
	"io"

	"allfs/formats"
	"allfs/fs/seek"
	"allfs/fs/source"
)

// storedInput is the stored bytes, as the first layer reads them.
type storedInput struct {
	session *session
	stored  *stored
}

func (in storedInput) Size() (int64, error) { return in.stored.finalSize(), nil }

func (in storedInput) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, errBeforeStart
	}
	if err := in.session.ctx.Err(); err != nil {
		return 0, in.session.fail(err)
	}
	n, err := in.stored.readAt(in.session, p, offset)
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a lost connection
		return n, in.session.fail(err)
	}
	return n, err
}

var errBeforeStart = formats.Corruptf("an offset lies before the start of the data")

// layerInput is the output of one layer, as the next reads it.
type layerInput struct {
	session *session
	stream  *seek.Stream
	reader  *seek.Reader
}

func (in layerInput) Size() (int64, error) {
	end, err := in.stream.Measure(in.session.ctx)
	if err != nil {
		return 0, in.session.fail(err)
	}
	return end.Size, end.Damage
}

func (in layerInput) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, errBeforeStart
	}
	n, err := in.reader.ReadAt(in.session.ctx, p, offset)
	if err != nil && (errors.Is(err, seek.ErrTransient) || in.session.ctx.Err() != nil) {
		return n, in.session.fail(err)
	}
	return n, err
}

// errHeldBack ends a text before last bytes that read differently if more follow.
var errHeldBack = formats.Truncatedf("its last line or its header is not complete yet")

// lineInput is the input of a loader that makes a row of each line. Half a line
// makes another row than the whole, so it is shown only once the writer is gone.
type lineInput struct {
	formats.Input
	session *session
	stored  *stored
}

func (in lineInput) ReadAt(p []byte, offset int64) (int, error) {
	n, err := in.Input.ReadAt(p, offset)
	end := offset + int64(n)
	if !errors.Is(err, io.EOF) || end == 0 {
		return n, err
	}
	var last [1]byte
	if readFull(in.Input, last[:], end-1) != nil || last[0] == '\n' {
		return n, err
	}
	if in.stored.beingWritten(in.session) {
		return n, errHeldBack
	}
	in.stored.seal()
	return n, err
}

// trusted is a decoder whose errors count as damage only if its input did not fail.
type trusted struct {
	io.ReadCloser
	failure func() error
}

func (t trusted) Read(p []byte) (int, error) {
	n, err := t.ReadCloser.Read(p)
	return n, transientIf(t.failure, err)
}

func transientIf(failure func() error, err error) error {
	if err == nil {
		return nil
	}
	switch cause := failure(); {
	case cause == nil:
		return err
	case errors.Is(cause, seek.ErrTransient):
		return cause
	case errors.Is(cause, source.ErrChanged):
		return fmt.Errorf("%w on: %w", seek.ErrTransient, source.ErrChanged)
	default:
		return fmt.Errorf("%w the stored file: %w", seek.ErrTransient, cause)
	}
}
