package seek

import (
	"cmp"
	"errors"
	"hash/crc32"
	"io"
	"runtime"
	"slices"
	"time"

	"allfs/formats"
)

const (
	// recentBlocks is how many of its last blocks a cursor holds, whatever the
	// cache evicts. The kernel's read-ahead arrives up to 2 MiB out of order.
	recentBlocks = 8

	// maxPaused bounds a stream's cursors that have nothing to do.
	maxPaused = 2

	// pauseLimit ends a paused cursor that a checkpoint can replace cheaply.
	pauseLimit = time.Second

	// farSpans is how many spans from a checkpoint make a seek too costly to repeat.
	farSpans = 4
)

// A cursor is a goroutine that decodes forward from a checkpoint, for as long as
// someone waits for it or it has blocks to read ahead. The stream's lock guards
// its fields.
type cursor struct {
	next    int64 // the block that it yields next
	ahead   int64 // it reads ahead up to this block
	epoch   int64
	retired bool
	signal  chan struct{}
}

func (c *cursor) wake() {
	select {
	case c.signal <- struct{}{}:
	default:
	}
}

// nearer reports whether c has less added work than another to get to block n
// or, if that is the same, is further on.
func (c *cursor) nearer(other *cursor, n int64) bool {
	bound := func(c *cursor) int64 { return min(max(c.next, c.ahead), n+1) }
	return cmp.Or(cmp.Compare(bound(c), bound(other)), cmp.Compare(c.next, other.next)) > 0
}

// cursorFor returns the cursor that is nearest to block n, starting one if a
// checkpoint is nearer than any.
func (s *Stream) cursorFor(n int64) *cursor {
	from := s.points.before(n * blockSize)
	first := (from.text + blockSize - 1) / blockSize
	alone := s.decoder.Concurrent || s.busyCursors() >= runtime.GOMAXPROCS(0)
	var best *cursor
	for _, c := range s.cursors {
		// One that is bound for this span anyway is taken too, or it would be decoded twice.
		near := c.next >= first-1 || c.ahead > first || n == c.ahead && alone
		if c.next <= n && near && (best == nil || c.nearer(best, n)) {
			best = c
		}
	}
	if best != nil {
		return best
	}
	if n != lastBlock && min(n*blockSize, s.reached)-from.text > farSpans*s.points.span() {
		s.startSpilling()
	}
	s.retirePaused()
	c := &cursor{next: first, epoch: s.epoch, signal: make(chan struct{}, 1)}
	s.cursors = append(s.cursors, c)
	s.cache.cursors.Add(1)
	go s.run(c, from)
	return c
}

func (s *Stream) busy(c *cursor) bool {
	return c.next < c.ahead || slices.ContainsFunc(s.waiters, func(w *waiter) bool { return w.cursor == c })
}

func (s *Stream) busyCursors() (n int) {
	for _, c := range s.cursors {
		if s.busy(c) {
			n++
		}
	}
	return n
}

// retirePaused ends the oldest of the paused cursors, if there are too many.
func (s *Stream) retirePaused() {
	for len(s.cursors)-s.busyCursors() > maxPaused {
		s.retire(s.cursors[slices.IndexFunc(s.cursors, func(c *cursor) bool { return !s.busy(c) })], nil)
	}
}

// retire ends a cursor. Those that wait for it fail with err or, if that is nil,
// go on to another cursor.
func (s *Stream) retire(c *cursor, err error) {
	c.retired = true
	c.wake()
	s.cursors = slices.DeleteFunc(s.cursors, func(other *cursor) bool { return other == c })
	s.answer(func(w *waiter) bool {
		if w.cursor == c {
			w.err = err
		}
		return w.err != nil
	})
	for _, w := range s.waiters {
		if w.cursor == c {
			w.cursor = s.cursorFor(w.n)
			w.cursor.wake()
		}
	}
}

// run is the life of a cursor.
func (s *Stream) run(c *cursor, from checkpoint) {
	defer s.cache.cursors.Add(-1)
	d := &decoding{stream: s, from: from, text: from.text}
	defer d.close()
	var recent [recentBlocks]*block
	defer func() {
		for _, b := range recent {
			if b != nil {
				s.cache.release(b)
			}
		}
	}()
	for i := 0; s.awaitWork(c); i = (i + 1) % recentBlocks {
		data, err := d.nextBlock()
		b := s.publish(c, data, d.text, err)
		if recent[i] != nil {
			s.cache.release(recent[i])
		}
		if recent[i] = b; b != nil {
			s.spillBlock(b)
		}
	}
}

// awaitWork reports false once the cursor is retired.
func (s *Stream) awaitWork(c *cursor) bool {
	s.lock()
	defer s.mu.Unlock()
	for !c.retired && !s.busy(c) {
		var limit <-chan time.Time
		if at := c.next * blockSize; at-s.points.before(at).text <= farSpans*s.points.span() && !s.decoder.Volatile {
			limit = time.After(pauseLimit)
		}
		s.mu.Unlock()
		select {
		case <-c.signal:
			s.lock()
		case <-limit:
			if s.lock(); !s.busy(c) {
				s.retire(c, nil)
			}
		}
	}
	return !c.retired
}

// publish takes in what a cursor decoded, which ends at text. It returns the
// block, held, if there is one.
func (s *Stream) publish(c *cursor, data []byte, text int64, err error) (b *block) {
	s.lock()
	defer s.mu.Unlock()
	if errors.Is(err, ErrTransient) {
		recycle(data)
		s.retire(c, err)
		return nil
	}
	if c.retired || err != nil && c.epoch != s.epoch { // the input has grown since
		recycle(data)
		s.retire(c, nil)
		return nil
	}
	if mismatch := s.contradiction(c.next, data, text, err); mismatch != nil {
		recycle(data)
		data, text, err = nil, text-int64(len(data)), mismatch
	}
	if len(data) > 0 && text >= s.reached {
		s.reached, s.last = text, []byte{data[len(data)-1]}
	} else if text > s.reached {
		s.reached, s.last = text, nil
	}
	if len(data) > 0 {
		b = s.addBlock(c, data)
	}
	if err != nil {
		end := End{Size: text}
		if !errors.Is(err, io.EOF) {
			end.Damage = err
		}
		if s.end == nil || s.end.Damage == nil || end.Size < s.end.Size {
			s.setEnd(end)
		}
		s.retire(c, nil)
	}
	return b
}

func (s *Stream) addBlock(c *cursor, data []byte) *block {
	n := c.next
	c.next++
	if n == 0 && len(data) == blockSize {
		s.head = slices.Clone(data[:formats.HeadSize])
	}
	b := s.cache.add(blockKey{s.id, n}, data, n < c.ahead)
	s.answer(func(w *waiter) bool {
		if w.n == n {
			w.block = s.cache.hold(b.key)
		}
		return w.n == n
	})
	return b
}

var errOtherSize = formats.Corruptf("the text does not have the size that was found earlier")

// contradiction checks a block against what is already known of the text.
func (s *Stream) contradiction(n int64, data []byte, text int64, err error) error {
	sound := s.end != nil && s.end.Damage == nil
	if sound && text > s.end.Size || errors.Is(err, io.EOF) && (text < s.reached || sound && text < s.end.Size) {
		return errOtherSize
	}
	if !s.decoder.Volatile || len(data) == 0 {
		return nil
	}
	sum := crc32.ChecksumIEEE(data)
	if n == int64(len(s.sums)) {
		s.sums = append(s.sums, sum)
	} else if s.sums[n] != sum {
		return formats.Corruptf("the program printed something else when it ran again")
	}
	return nil
}

// spillBlock writes a whole block to disk, if the stream spills. A volatile
// stream's last block goes too, as it never grows.
func (s *Stream) spillBlock(b *block) {
	s.lock()
	skip := s.spilled == nil || s.isSpilled(b.key.n) || len(b.data) < blockSize && !s.decoder.Volatile
	s.mu.Unlock()
	if skip {
		return
	}
	ref, ok := s.cache.spill.write(b.data)
	s.lock()
	defer s.mu.Unlock()
	if ok && s.spilled != nil {
		s.spilled[b.key.n] = ref
	}
}
