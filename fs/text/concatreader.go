package text

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/cespare/xxhash/v2"

	"allfs/fs/source"
)

// concatReader reads a [Concat], keeping open the member that it read last.
type concatReader struct {
	concat *Concat

	mu     sync.Mutex
	folder *folder
	name   string
	file   *fileReader
}

// Open implements [Text].
func (c *Concat) Open() (Reader, error) { return &concatReader{concat: c}, nil }

func (r *concatReader) Descriptor() (int, bool) { return 0, false }

func (r *concatReader) Close() {
	if r.file != nil {
		r.file.Close()
		r.folder, r.file = nil, nil
	}
}

func (r *concatReader) Borrow(ctx context.Context, buf []byte, offset int64) (Loan, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var n int
	var err error
	for n < len(buf) && err == nil {
		var got int
		got, err = r.readSome(ctx, buf[n:], offset+int64(n))
		n += got
	}
	if n == len(buf) && atEnd(err) {
		err = nil
	}
	return Loan{Slices: [][]byte{buf[:n]}, Len: n}, err
}

// readSome reads from one member, or else gets one step nearer to the offset.
func (r *concatReader) readSome(ctx context.Context, p []byte, offset int64) (int, error) {
	c := r.concat
	m, measured := c.locate(offset)
	if m != nil {
		return r.readMeasured(ctx, m, p, offset-m.start)
	}
	m, err := c.frontierMember(ctx, r)
	switch state := c.State(); {
	case err != nil:
		return 0, err
	case state.Size != measured: // another reader got further meanwhile
		return 0, nil
	case m == nil && state.Damage != nil:
		return 0, state.Damage
	case m == nil:
		return 0, io.EOF
	}
	file, err := r.open(ctx, m)
	if err != nil {
		return 0, err
	}
	n, err := readInto(ctx, file, p, offset-m.start+m.skip)
	if _, damaged := errors.AsType[*DamageError](err); damaged || atEnd(err) {
		err = c.measureFrontier(ctx, r, m)
	}
	// A growing member may have been measured, by another reader, as shorter.
	if done, _ := c.locate(offset); done != nil {
		if done.start != m.start {
			return 0, err
		}
		n = int(max(min(int64(n), done.start+done.size-offset), 0))
	} else if !c.atFrontier(m) {
		return 0, err
	}
	return n, err
}

func (c *Concat) atFrontier(m *member) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.frontier == m
}

func (r *concatReader) readMeasured(ctx context.Context, m *member, p []byte, offset int64) (int, error) {
	if offset == m.size {
		p[0] = '\n'
		return 1, nil
	}
	file, err := r.open(ctx, m)
	if err != nil {
		return 0, err
	}
	p = p[:min(int64(len(p)), m.size-offset)]
	n, err := readInto(ctx, file, p, offset+m.skip)
	if atEnd(err) {
		if n == len(p) {
			return n, nil
		}
		err = changed(file.file.location())
	}
	return n, err
}

// changed does not wrap source.ErrChanged: the Concat itself is still there.
func changed(location string) error {
	return fmt.Errorf("%s was replaced or cut while it was read as part of a directory; read that again", location)
}

// open returns a reader of a member, provided that its bytes are still there.
func (r *concatReader) open(ctx context.Context, m *member) (*fileReader, error) {
	if r.folder == m.folder && r.name == m.name {
		return r.file, nil
	}
	tree := r.concat.lib.tree
	info, err := tree.Lookup(m.folder.info, m.name)
	if err != nil {
		return nil, err
	}
	if info.ID != m.id || info.Size < m.stored {
		return nil, changed(tree.Location(info))
	}
	file, err := r.openRef(ctx, Ref{Info: info, Parent: m.folder.info, Partitions: m.folder.partitions})
	if err != nil {
		return nil, err
	}
	if _, _, err := file.layers(ctx); err != nil { // so that the plan is older than the check
		return nil, err
	} else if m.folder.reshaped(tree) {
		return nil, changed("the schema of " + tree.Location(info))
	}
	if !m.is(info) {
		info.Size = m.stored
		if content, err := contentOf(file.session, info); err != nil || content != m.content {
			return nil, errors.Join(changed(tree.Location(info)), err)
		}
	}
	r.folder, r.name = m.folder, m.name
	return file, nil
}

// openRef opens a file in place of the last. The caller says which member it is.
func (r *concatReader) openRef(ctx context.Context, ref Ref) (*fileReader, error) {
	r.Close()
	f, err := r.concat.lib.file(ctx, ref)
	if err != nil {
		return nil, err
	}
	s, err := f.acquire()
	if err != nil {
		return nil, err
	}
	r.file = &fileReader{file: f, session: s}
	return r.file, nil
}

// contentOf returns a hash that an append to the file leaves as it is.
func contentOf(s *session, info source.Info) (uint64, error) {
	if info.Tag != "" {
		return hashTag(info), nil
	}
	_, ends, err := readEnds(s.file, info)
	if atEnd(err) {
		err = changed(s.tree.Location(info))
	}
	return ends, err
}

func hashTag(info source.Info) uint64 { return xxhash.Sum64String(info.Tag) }

// readInto is Borrow for a caller that wants the bytes in its own buffer.
func readInto(ctx context.Context, r Reader, p []byte, offset int64) (n int, err error) {
	loan, err := r.Borrow(ctx, p, offset)
	defer loan.Return()
	for _, part := range loan.Slices {
		n += copy(p[n:], part)
	}
	return n, err
}
