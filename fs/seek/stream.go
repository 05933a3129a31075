package seek

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"sync"

	"allfs/formats"
)

// ErrTransient marks a failure that says nothing about the text, such as a
// lost connection. It fails the reads that wait, and is not remembered. Any
// other error from a decoder is damage, and ends the text for good.
var ErrTransient = errors.New("cannot read")

// Decoder is the source of a stream's text.
type Decoder struct {
	// Open and Measure are those of a [formats.Codec], bound to an input.
	Open    func(formats.Checkpoint, formats.Observer) (io.ReadCloser, error)
	Measure func(formats.Observer) (size int64, ok bool)

	// Epoch changes whenever the input grows past an end that it had reported.
	// It must not block.
	Epoch func() int64

	Warn func(message string)

	// Concurrent marks a decoder that already uses every core.
	Concurrent bool

	// Volatile marks a decoder whose second run may differ from its first.
	Volatile bool
}

// End is where a text stops, and why.
type End struct {
	Size   int64
	Damage error // nil at a sound end
}

// err is what a read at the end returns.
func (e End) err() error {
	if e.Damage != nil {
		return e.Damage
	}
	return io.EOF
}

// Stream is one seekable text. It is safe for concurrent use.
type Stream struct {
	cache   *Cache
	id      uint64
	decoder Decoder

	mu       sync.Mutex
	epoch    int64
	points   checkpoints
	end      *End
	head     []byte // kept for the index, once the text is longer than a block
	reached  int64  // the furthest that any cursor has come
	last     []byte // the byte before that, if it was seen
	measured bool   // Decoder.Measure has had its turn in this epoch
	skimmed  bool   // some checkpoints come from headers, not from decoding
	cursors  []*cursor
	waiters  []*waiter
	spilled  map[int64]spillRef // nil until the stream spills
	sums     []uint32           // of each block of a volatile text
}

// A waiter wants one block, or to hear that the text ends before it.
type waiter struct {
	n      int64
	cursor *cursor
	done   chan struct{}

	block *block // held
	end   End
	err   error // transient
}

// lastBlock is past the end of every text.
const lastBlock = math.MaxInt64/blockSize - 1

// NewStream returns the text of a decoder.
func (c *Cache) NewStream(d Decoder) *Stream {
	s := &Stream{cache: c, id: c.streams.Add(1), decoder: d, epoch: d.Epoch()}
	if d.Volatile {
		s.startSpilling()
	}
	return s
}

// lock also forgets an end that the input has outgrown.
func (s *Stream) lock() {
	s.mu.Lock()
	if epoch := s.decoder.Epoch(); epoch != s.epoch {
		if s.end != nil {
			// Any of these blocks may be short, as damage can lie before an end found earlier.
			s.cache.drop(s.id, s.end.Size/blockSize, s.reached/blockSize)
		}
		s.epoch, s.end, s.measured = epoch, nil, false
	}
}

// End returns the end of the text, if that is known.
func (s *Stream) End() (End, bool) {
	s.lock()
	defer s.mu.Unlock()
	if s.end == nil {
		return End{}, false
	}
	return *s.end, true
}

// Reached returns how much of the text has been seen.
func (s *Stream) Reached() int64 {
	s.lock()
	defer s.mu.Unlock()
	return s.reached
}

// ByteBefore returns the last byte before an offset, if it is remembered. That
// before the end of a decoded text is, also by its index.
func (s *Stream) ByteBefore(offset int64) (b byte, ok bool) {
	s.lock()
	defer s.mu.Unlock()
	if offset != s.reached || s.last == nil {
		return 0, false
	}
	return s.last[0], true
}

// Measure finds the end of the text. Decoding stops when no caller waits any
// more, and a later call goes on from there.
func (s *Stream) Measure(ctx context.Context) (End, error) {
	s.measureFromHeaders()
	_, end, err := s.fetch(ctx, lastBlock)
	return end, err
}

// MeasureUpTo is Measure for a text of no more than about limit bytes. It
// reports false for a longer one.
func (s *Stream) MeasureUpTo(ctx context.Context, limit int64) (End, bool) {
	if b, _, _ := s.fetch(ctx, limit/blockSize); b != nil {
		s.cache.release(b)
	}
	return s.End()
}

func (s *Stream) measureFromHeaders() {
	s.lock()
	epoch, skip := s.epoch, s.measured || s.end != nil || s.decoder.Measure == nil
	s.mu.Unlock()
	if skip {
		return
	}
	var size int64
	var ok bool
	_ = guard(func() error { // after a panic, decoding measures it
		size, ok = s.decoder.Measure(observer{s: s, skimming: true})
		return nil
	})
	s.lock()
	defer s.mu.Unlock()
	s.skimmed = s.skimmed || ok
	if epoch != s.epoch {
		return
	}
	s.measured = true
	if ok && s.end == nil && size >= s.reached {
		s.setEnd(End{Size: size})
	}
}

// Head returns the first [formats.HeadSize] bytes, or those before the end.
func (s *Stream) Head(ctx context.Context) ([]byte, error) {
	s.lock()
	head := s.head
	s.mu.Unlock()
	if head != nil {
		return head, nil
	}
	b, _, err := s.fetch(ctx, 0)
	if b == nil {
		return nil, err
	}
	defer s.cache.release(b)
	return slices.Clone(b.data[:min(len(b.data), formats.HeadSize)]), nil
}

// fetch returns block n, held, or else the end that comes before it.
func (s *Stream) fetch(ctx context.Context, n int64) (*block, End, error) {
	s.lock()
	if s.endsBefore(n) {
		defer s.mu.Unlock()
		return nil, *s.end, nil
	}
	if b := s.cache.hold(blockKey{s.id, n}); b != nil {
		s.mu.Unlock()
		return b, End{}, nil
	}
	if ref, ok := s.spilled[n]; ok {
		s.mu.Unlock()
		if data, ok := s.cache.spill.read(ref); ok {
			return s.cache.add(blockKey{s.id, n}, data, true), End{}, nil
		}
		s.lock()
		delete(s.spilled, n)
		s.mu.Unlock()
		return s.fetch(ctx, n)
	}
	if err := ctx.Err(); err != nil {
		s.mu.Unlock()
		return nil, End{}, err
	}
	w := &waiter{n: n, cursor: s.cursorFor(n), done: make(chan struct{})}
	s.waiters = append(s.waiters, w)
	w.cursor.wake()
	s.mu.Unlock()

	select {
	case <-w.done:
	case <-ctx.Done():
		s.lock()
		s.answer(func(other *waiter) bool {
			if other == w {
				w.err = ctx.Err()
			}
			return other == w
		})
		s.mu.Unlock()
	}
	return w.block, w.end, w.err
}

func (s *Stream) endsBefore(n int64) bool { return s.end != nil && s.end.Size <= n*blockSize }

// answer lets go the waiters that reply has answered.
func (s *Stream) answer(reply func(*waiter) bool) {
	s.waiters = slices.DeleteFunc(s.waiters, func(w *waiter) bool {
		answered := reply(w)
		if answered {
			close(w.done)
		}
		return answered
	})
}

func (s *Stream) setEnd(end End) {
	s.end = &end
	s.answer(func(w *waiter) bool {
		w.end = end
		return s.endsBefore(w.n)
	})
}

// Rest stops all decoding, for a text that nobody reads any more. The stream
// stays usable.
func (s *Stream) Rest() {
	s.lock()
	defer s.mu.Unlock()
	for len(s.cursors) > 0 {
		s.retire(s.cursors[0], context.Canceled)
	}
}

// Discard frees the blocks of a stream that will not be read again.
func (s *Stream) Discard() {
	s.Rest()
	s.lock()
	defer s.mu.Unlock()
	s.cache.drop(s.id, 0, s.reached/blockSize)
	if s.spilled != nil {
		s.spilled = nil
		s.cache.spill.leave()
	}
}

// Weight is about the memory that the stream holds besides its blocks.
func (s *Stream) Weight() int64 {
	s.lock()
	defer s.mu.Unlock()
	return s.points.bytes + int64(len(s.head)+48*len(s.spilled))
}

func (s *Stream) startSpilling() {
	if s.spilled == nil && s.cache.spill.join() {
		s.spilled = map[int64]spillRef{}
	}
}

func (s *Stream) isSpilled(n int64) bool {
	ref, ok := s.spilled[n]
	return ok && s.cache.spill.holds(ref)
}

// observer takes in what a stream's decoders learn.
type observer struct {
	s        *Stream
	skimming bool // it hears from headers
}

func (o observer) Warn(message string) { o.s.decoder.Warn(message) }

func (o observer) Due(text int64) bool {
	o.s.lock()
	defer o.s.mu.Unlock()
	return o.s.points.due(text)
}

func (o observer) Mark(c formats.Checkpoint) {
	if !o.Due(c.Text) {
		return
	}
	cp := pack(c)
	o.s.lock()
	defer o.s.mu.Unlock()
	if o.s.points.due(c.Text) {
		o.s.points.add(cp)
		o.s.skimmed = o.s.skimmed || o.skimming
	}
}
