package source

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"syscall"
)

const (
	// minSpan costs hardly more time than one byte, and holds most small files.
	minSpan = 128 << 10

	// A request to S3 waits tens of milliseconds for its first byte and then
	// gives under 100 MB/s, so a scan needs several large ones at once.
	maxSpan   = 2 << 20
	maxWindow = 12 << 20

	// maxScans is how many readers of one file are told apart. A columnar
	// format has one for each column.
	maxScans = 64
)

// remoteFile reads one version of a remote file, and reads ahead of its scans.
type remoteFile struct {
	tree   *remote
	info   Info
	ctx    context.Context
	cancel context.CancelFunc

	scans []*scan // least recently used first; guarded by the lock of the tree's buffers
}

// scan is a run of reads, each near the end of the last. It earns its read-ahead
// by what it has read, so no reader fetches much more than it uses.
type scan struct {
	end       int64 // of the furthest read
	read      int64 // bytes so far
	requested int64 // where its read-ahead goes on
}

func (s *scan) spanSize() int64 { return min(max(s.read, minSpan), maxSpan) }

func (s *scan) window() int64 {
	if s.read < minSpan/2 {
		return 0
	}
	return min(2*s.read, maxWindow)
}

// near is generous to a long scan, because decoders that share one work on
// several ranges at once.
func (s *scan) near(offset int64) bool {
	return max(offset-s.end, s.end-offset) <= max(s.window()/2, minSpan/2)
}

func (f *remoteFile) Stat() (Info, error)     { return f.info, nil }
func (f *remoteFile) Writing() bool           { return false }
func (f *remoteFile) Descriptor() (int, bool) { return -1, false }

func (f *remoteFile) Close() error {
	f.cancel()
	b := &f.tree.buffers
	b.mu.Lock()
	defer b.mu.Unlock()
	b.drop(func(s *span) bool { return s.file == f })
	return nil
}

func (f *remoteFile) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, f.tree.fail("read", f.info, syscall.EINVAL)
	}
	done := 0
	for done < len(p) {
		rest := f.info.Size - offset
		if rest <= 0 {
			return done, io.EOF
		}
		n, err := f.readSome(p[done:][:min(int64(len(p)-done), rest, maxSpan)], offset)
		if err != nil {
			if f.ctx.Err() != nil {
				err = fs.ErrClosed
			}
			return done, f.tree.fail("read", f.info, err)
		}
		done, offset = done+n, offset+int64(n)
	}
	return done, nil
}

func (f *remoteFile) readSome(p []byte, offset int64) (int, error) {
	s, err := f.plan(offset, int64(len(p)))
	if err != nil {
		return 0, err
	} else if s == nil {
		return len(p), f.fetch(p, offset)
	}
	defer f.tree.buffers.release(s)
	if <-s.done; s.err != nil {
		return 0, s.err
	}
	return copy(p, s.data[offset-s.start:]), nil
}

// plan starts the requests that a read calls for. It returns the span with the
// first byte, for the caller to release, or nil if there is no room for one.
func (f *remoteFile) plan(offset, size int64) (*span, error) {
	b := &f.tree.buffers
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := f.ctx.Err(); err != nil {
		return nil, err
	}
	scan := f.scanAt(offset)
	s := b.find(f, offset)
	if s == nil {
		s = f.request(offset, max(size, scan.spanSize()), maxBuffered)
	}
	if s != nil {
		size = min(size, s.end-offset)
		s.use(size)
		scan.requested = max(scan.requested, s.end)
	}
	scan.end = max(scan.end, offset+size)
	scan.requested = max(scan.requested, scan.end)
	f.readAhead(scan)
	scan.read += size
	return s, nil
}

func (f *remoteFile) scanAt(offset int64) *scan {
	var best *scan
	for _, s := range f.scans {
		if s.near(offset) && (best == nil || s.read > best.read) {
			best = s
		}
	}
	if best == nil {
		best = &scan{}
	}
	f.scans = append(slices.DeleteFunc(f.scans, func(s *scan) bool { return s == best }), best)
	f.scans = f.scans[max(len(f.scans)-maxScans, 0):]
	return best
}

func (f *remoteFile) readAhead(scan *scan) {
	for scan.requested < min(scan.end+scan.window(), f.info.Size) {
		s := f.tree.buffers.find(f, scan.requested)
		if s == nil {
			if s = f.request(scan.requested, scan.spanSize(), maxAhead); s == nil {
				return
			}
		}
		scan.requested = s.end
	}
}

// request starts to fetch a span, unless more than limit bytes would then be
// waiting for their readers.
func (f *remoteFile) request(start, size, limit int64) *span {
	end := start + size
	if f.info.Size-end < minSpan { // which is not worth a request of its own
		end = f.info.Size
	}
	b := &f.tree.buffers
	s := b.add(f, start, end, limit)
	if s == nil {
		return nil
	}
	var before *span
	if f.tree.service.streams() {
		before = b.find(f, start-1)
	}
	go func() {
		if before != nil {
			<-before.done
			s.err = before.err
		}
		if s.err == nil {
			s.data = make([]byte, s.end-s.start)
			s.err = f.fetch(s.data, s.start)
		}
		b.finish(s)
	}()
	return s
}

func (f *remoteFile) fetch(p []byte, offset int64) error {
	t := f.tree
	err := t.requests.do(f.ctx, t.Location(f.info), func(ctx context.Context) error {
		return t.service.read(ctx, f.info, p, offset)
	})
	if errors.Is(err, ErrChanged) { // so that the next lookup finds its successor
		t.attributes.expire(question{parentOf(f.info).key, path.Base(f.info.Path)})
	}
	return err
}
