package text

import (
	"context"
	"errors"
	"io/fs"
	"sync"

	"allfs/formats/render"
	"allfs/fs/source"
)

// A session lasts while a file has users. It holds all that an idle file must
// not: the descriptor, the parsed header, and the right to decode.
type session struct {
	ctx    context.Context
	cancel context.CancelFunc
	tree   source.Tree
	file   source.File
	users  int // guarded by the File's lock

	mu       sync.Mutex
	failures int
	failure  error // the last

	tableMu sync.Mutex
	table   *render.Text
	tableOf tableKey
}

// tableKey tells which input a table was opened on.
type tableKey struct {
	stack *stack
	epoch int64
}

// fail notes an error that says nothing about the text. A decoder may take it
// for damage, so what a decoder reports after one is not believed.
func (s *session) fail(err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures++
	s.failure = err
	return err
}

// watch returns a function that gives the last failure since this call, or nil.
func (s *session) watch() func() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.failures
	return func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.failures == before {
			return nil
		}
		return s.failure
	}
}

// moved reports whether the file has left the path at which it was opened.
func (s *session) moved(info source.Info) bool {
	_, err := s.tree.Stat(info)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, source.ErrChanged)
}

// acquire returns the file's session, which the caller must release.
func (f *File) acquire() (*session, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.session == nil {
		file, err := f.lib.tree.Open(f.ref.Info)
		if err != nil {
			return nil, err
		}
		ctx, cancel := context.WithCancel(context.Background())
		f.session = &session{ctx: ctx, cancel: cancel, tree: f.lib.tree, file: file}
		f.lib.activate(f)
	}
	f.session.users++
	return f.session, nil
}

// release ends a use. The last one stops all decoding, so that a wait that
// nobody wants any more costs nothing more.
func (f *File) release(s *session) {
	f.mu.Lock()
	if k := f.stack; s.users == 1 && k != nil {
		f.mu.Unlock()
		k.save(s, false)
		f.mu.Lock()
	}
	if s.users--; s.users > 0 {
		f.mu.Unlock()
		return
	}
	f.session = nil
	s.cancel()
	if f.gone {
		f.stack.discard()
		f.stack = nil
	}
	f.lib.deactivate(f, f.stack.rest())
	f.mu.Unlock()
	s.file.Close()
	f.lib.trim()
}

// currentSession is for decoders, which run only while there is one.
func (f *File) currentSession() (*session, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.session == nil {
		return nil, context.Canceled
	}
	return f.session, nil
}
