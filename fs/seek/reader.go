package seek

import (
	"context"
	"runtime"
	"sync"
)

const (
	// disorder is how far from its last read a reader still counts as
	// sequential, since the kernel's read-ahead arrives out of order.
	disorder = 4 << 20

	// minAhead is the read-ahead that even the smallest cache allows, because
	// the cursor holds those blocks.
	minAhead = recentBlocks / 2 * blockSize

	// maxParallel bounds the spans that one reader has decoded at once.
	maxParallel = 8
)

// Reader reads a stream for one consumer, and reads ahead while that one goes
// forward. It is safe for concurrent use, and needs no closing.
type Reader struct {
	stream *Stream

	mu      sync.Mutex
	next    int64 // where the last read ended
	run     int64 // bytes read since the last seek
	planned int64 // read-ahead was asked for up to this block
}

// NewReader returns a reader of the stream.
func (s *Stream) NewReader() *Reader { return &Reader{stream: s} }

// Loan is text that still lies in the cache, so that it need not be copied. The
// zero Loan is empty.
type Loan struct {
	Slices [][]byte
	Len    int

	cache  *Cache
	blocks []*block
}

// Return ends the loan; the slices are then invalid.
func (l *Loan) Return() {
	for _, b := range l.blocks {
		l.cache.release(b)
	}
	*l = Loan{}
}

// Borrow returns size bytes from an offset. As with io.ReaderAt, it returns
// fewer only with an error, which is io.EOF at a sound end.
func (r *Reader) Borrow(ctx context.Context, offset int64, size int) (Loan, error) {
	s := r.stream
	scanning := r.advance(offset, size)
	loan := Loan{cache: s.cache}
	for loan.Len < size {
		at := offset + int64(loan.Len)
		b, end, err := s.fetch(ctx, at/blockSize)
		if err != nil {
			return loan, err
		} else if b == nil {
			return loan, end.err()
		}
		loan.blocks = append(loan.blocks, b)
		rest := b.data[min(int(at%blockSize), len(b.data)):]
		part := rest[:min(len(rest), size-loan.Len)]
		loan.Slices = append(loan.Slices, part)
		loan.Len += len(part)
		s.cache.touch(b, !scanning || len(part) < len(rest))
		if len(b.data) == blockSize || loan.Len == size {
			continue
		}
		// A short block is the last, unless the text has grown since.
		if _, end, err = s.fetch(ctx, lastBlock); err != nil {
			return loan, err
		} else if end.Size <= offset+int64(loan.Len) {
			return loan, end.err()
		}
	}
	return loan, nil
}

// ReadAt is Borrow into a buffer of the caller.
func (r *Reader) ReadAt(ctx context.Context, p []byte, offset int64) (n int, err error) {
	loan, err := r.Borrow(ctx, offset, len(p))
	defer loan.Return()
	for _, part := range loan.Slices {
		n += copy(p[n:], part)
	}
	return n, err
}

// advance notes a read, asks for what should follow it, and reports whether
// the reader is scanning. The window grows with what the reader has consumed.
func (r *Reader) advance(offset int64, size int) (scanning bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if offset < r.next-disorder || offset > r.next+disorder {
		r.next, r.run, r.planned = offset, 0, 0
	}
	end := offset + int64(size)
	scanning = r.run > 0 || offset == 0
	if end > r.next { // one that reads backward, as tac does, earns no read-ahead
		r.run += min(int64(size), end-r.next)
		r.next = end
	}
	first, limit := max(r.planned, offset/blockSize), (r.next+r.stream.window(r.run-int64(size)))/blockSize
	if r.run > int64(size) && first < limit {
		r.stream.readAhead(first, limit)
		r.planned = limit
	}
	return scanning
}

// window returns how far to read ahead of a reader that has read run bytes.
func (s *Stream) window(run int64) int64 {
	most := int64(span)
	if !s.decoder.Concurrent {
		most *= int64(min(runtime.GOMAXPROCS(0), maxParallel) + 1)
	}
	// Reads out of order can leave as many blocks wanted behind as lie ahead.
	share := s.cache.budget / 3 / max(s.cache.cursors.Load(), 1)
	return min(2*run, most, max(share, minAhead))
}

// readAhead has the blocks from first up to limit decoded. Where checkpoints
// are known, several cursors share them.
func (s *Stream) readAhead(first, limit int64) {
	s.lock()
	defer s.mu.Unlock()
	for n := first; n < limit && !s.endsBefore(n); n++ {
		if s.isSpilled(n) || s.cache.has(blockKey{s.id, n}) {
			continue
		}
		c := s.cursorFor(n)
		c.ahead = max(c.ahead, n+1)
		c.wake()
	}
}
