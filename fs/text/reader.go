package text

import (
	"context"
	"errors"
	"io"
	"sync"

	"allfs/fs/seek"
)

// fileReader reads a [File]. It holds a session, so it keeps reading the file
// that it opened, wherever that is moved.
type fileReader struct {
	file    *File
	session *session

	mu     sync.Mutex
	stack  *stack
	reader *seek.Reader // of the stack's top layer
}

// Open implements [Text].
func (f *File) Open() (Reader, error) {
	s, err := f.acquire()
	if err != nil {
		return nil, err
	}
	return &fileReader{file: f, session: s}, nil
}

func (r *fileReader) Close() { r.file.release(r.session) }

func (r *fileReader) Descriptor() (int, bool) {
	if state := r.file.State(); !state.Plain {
		return 0, false
	}
	return r.session.file.Descriptor()
}

// layers returns the file's present stack, which changes while its plan is tentative.
func (r *fileReader) layers(ctx context.Context) (*stack, *seek.Reader, error) {
	k, err := r.file.prepare(ctx, r.session, false)
	if err != nil || k.plain() {
		return k, nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stack != k {
		r.stack, r.reader = k, k.top().NewReader()
	}
	return k, r.reader, nil
}

func (r *fileReader) Borrow(ctx context.Context, buf []byte, offset int64) (Loan, error) {
	for {
		k, reader, err := r.layers(ctx)
		if err != nil {
			return Loan{}, err
		}
		if k.plain() {
			n, err := r.session.file.ReadAt(buf, offset)
			return Loan{Slices: [][]byte{buf[:n]}, Len: n}, err
		}
		loan, again, err := r.borrow(ctx, k, reader, len(buf), offset)
		if !again {
			return loan, err
		}
		loan.Return()
	}
}

// borrow reports again if the text changed under the read in a way that is no error.
func (r *fileReader) borrow(ctx context.Context, k *stack, reader *seek.Reader, size int, offset int64) (_ Loan, again bool, _ error) {
	epoch := k.stored.epoch.Load()
	loan, err := reader.Borrow(ctx, offset, size)
	if ctx.Err() != nil && err != nil || errors.Is(err, seek.ErrTransient) {
		return loan, false, r.file.retireIfChanged(err)
	} else if errors.Is(err, context.Canceled) { // the stack was replaced
		return loan, true, nil
	}
	end, known := k.top().End()
	if !known || offset+int64(size) < end.Size {
		return loan, err != nil, nil // an end that the text has since outgrown
	}
	v := r.file.conclude(r.session, k, end, epoch)
	switch {
	case v == nil:
		return loan, true, nil
	case v.damage != nil:
		// Also for a read that ends just at the damage, as the next may never come.
		return loan, false, v.damage
	case err != nil && offset+int64(loan.Len) < end.Size:
		return loan, true, nil
	case err != nil:
		return loan, false, io.EOF
	}
	return loan, false, nil
}

// lastByte returns the end of a text of this size, from its index if it can.
func (r *fileReader) lastByte(ctx context.Context, size int64) (byte, error) {
	if k, _, err := r.layers(ctx); err == nil && !k.plain() {
		if b, ok := k.top().ByteBefore(size); ok {
			return b, nil
		}
	}
	var last [1]byte
	_, err := readInto(ctx, r, last[:], size-1)
	return last[0], err
}

// header returns the line of names that starts the text, if any.
func (r *fileReader) header(ctx context.Context) ([]byte, error) {
	k, _, err := r.layers(ctx)
	if err != nil || k.plan == nil || !k.plan.Rows() {
		return nil, err
	}
	table, err := k.table(r.session)
	if errors.Is(err, seek.ErrTransient) {
		return nil, err
	} else if err != nil {
		return nil, nil //nolint:nilerr // damage shows when the text is read
	}
	return table.Header(), nil
}
