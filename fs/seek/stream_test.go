package seek

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"allfs/formats"
)

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// trial is one draw of all that must never change a byte.
type trial struct {
	fake   *fake
	stream *Stream
	size   atomic.Int64 // the text has at least this many bytes
	final  int64
}

func TestNothingChangesAByte(t *testing.T) {
	for seed := range uint64(32) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			tr := newTrial(t, random)
			var readers sync.WaitGroup
			for i := range 1 + random.Uint64N(5) {
				readers.Go(func() { tr.readAround(t, rand.New(rand.NewPCG(seed, i+1))) })
			}
			for size := tr.size.Load(); size < tr.final; {
				_, _ = tr.stream.Measure(t.Context()) // so that there is an end to outgrow
				size = min(tr.final, size+pick[int64](random, 1, blockSize, blockSize-size%blockSize, span+7))
				tr.fake.grow(size)
				tr.size.Store(size)
			}
			readers.Wait()
			end, err := tr.stream.Measure(t.Context())
			for errors.Is(err, ErrTransient) {
				end, err = tr.stream.Measure(t.Context())
			}
			if want := (End{tr.final, tr.fake.ending}); err != nil || end != want {
				t.Errorf("measured %+v, %v; want %+v", end, err, want)
			}
		})
	}
}

func newTrial(t *testing.T, random *rand.Rand) *trial {
	f := &fake{every: pick[int64](random, 0, 65_537, blockSize, span+span/3)}
	tr := &trial{fake: f, final: pick[int64](random, 0, 1, blockSize, 3*blockSize+5, 2*span, 5*span, 5*span+12_345)}
	f.size = pick(random, tr.final, tr.final/2)
	tr.size.Store(f.size)
	if f.ending = pick(random, nil, nil, formats.Truncatedf("here")); f.ending == nil {
		f.headers = pick(random, false, true)
	}
	if pick(random, false, true) {
		var reads atomic.Int64
		f.before = func(int64) error {
			if reads.Add(1)%997 == 3 {
				return fmt.Errorf("%w for now", ErrTransient)
			}
			return nil
		}
	}
	store := pick(random, nil, newTestStore(t, 4*mib), newTestStore(t, 256*mib))
	tr.stream = newStream(t, NewCache(pick[int64](random, 0, blockSize+1, 3*mib, 256*mib), store), f)
	tr.stream.decoder.Concurrent = pick(random, false, true)
	return tr
}

func (tr *trial) readAround(t *testing.T, random *rand.Rand) {
	r := tr.stream.NewReader()
	var offset int64
	for range 30 {
		size := pick(random, 1, 4096, step, blockSize, mib+1)
		known := tr.size.Load()
		offset = max(0, pick(random, offset, offset, offset, offset-2*int64(size), known-int64(size)/2, random.Int64N(known+blockSize)))

		ctx, cancel := context.WithCancel(t.Context())
		disturbed := random.IntN(8) == 0
		if disturbed {
			go cancel()
		}
		n, err := read(ctx, r, offset, size)
		cancel()
		switch atEnd := errors.Is(err, End{Damage: tr.fake.ending}.err()); {
		case err == nil, atEnd && offset+int64(n) >= known:
		case errors.Is(err, context.Canceled) && disturbed:
		case errors.Is(err, ErrTransient) && tr.fake.before != nil:
		default:
			t.Errorf("read %d of %d bytes at %d of at least %d: %v", n, size, offset, known, err)
			return
		}
		offset += int64(n)
		if used := tr.stream.cache.Usage().Memory; used > tr.stream.cache.budget {
			t.Errorf("the cache holds %d bytes, and may hold %d", used, tr.stream.cache.budget)
		}
	}
}

// A cursor looks one byte past a known end. If the text has just grown, that
// byte must not go missing.
func TestGrowthWhileTheLastBlockIsDecodedAgain(t *testing.T) {
	f := &fake{size: 2 * blockSize}
	var armed atomic.Bool
	f.before = func(at int64) error {
		if at == 2*blockSize && armed.CompareAndSwap(true, false) {
			f.grow(4 * blockSize)
		}
		return nil
	}
	s := newStream(t, NewCache(0, nil), f)
	mustMeasure(t, s, 2*blockSize)
	eventually(t, "the blocks are gone", func() bool { return s.cache.Usage().Decoders == 0 })
	armed.Store(true)
	scan(t, s, blockSize, 4*blockSize)
	mustMeasure(t, s, 4*blockSize)
}

func TestGrowthAfterDamageInTheMiddle(t *testing.T) {
	const size = 3*span + 100
	f := &fake{size: size, every: blockSize, headers: true, before: damageAt(span+blockSize, formats.Corruptf("here"))}
	s := newStream(t, NewCache(256*mib, nil), f)
	mustMeasure(t, s, size)
	mustRead(t, s.NewReader(), size-50, 50)
	if _, err := read(t.Context(), s.NewReader(), span+blockSize, 1); !errors.Is(err, formats.ErrCorrupt) {
		t.Fatalf("got %v at the damage", err)
	}
	f.grow(size + 100)
	if s.End(); s.cache.has(blockKey{s.id, size / blockSize}) {
		t.Fatal("the old last block, which is now too short, is still cached")
	}
	mustRead(t, s.NewReader(), size-50, 150)
}

func damageAt(offset int64, damage error) func(int64) error {
	return func(at int64) error {
		if at == offset {
			return damage
		}
		return nil
	}
}

func TestDamageFollowsEveryGoodByte(t *testing.T) {
	for _, size := range []int64{0, 1, blockSize, blockSize + 1} {
		for _, damage := range []error{formats.Corruptf("here"), fmt.Errorf("a header: %w", io.EOF)} {
			s := newStream(t, NewCache(mib, nil), &fake{size: size, ending: damage})
			n, err := read(t.Context(), s.NewReader(), 0, mib)
			if int64(n) != size || err == nil || errors.Is(err, io.EOF) {
				t.Errorf("%q after %d bytes: got %d and %v", damage, size, n, err)
			}
		}
	}
}

// Whoever trusts the size never reads past the last byte.
func TestBadTrailerIsKnownWithTheLastByte(t *testing.T) {
	for _, size := range []int64{2 * blockSize, 2*blockSize + 1} {
		s := newStream(t, NewCache(mib, nil), &fake{size: size, headers: true, ending: formats.Corruptf("checksum")})
		mustMeasure(t, s, size)
		mustRead(t, s.NewReader(), size-1, 1)
		if end, _ := s.End(); end.Size != size || end.Damage == nil {
			t.Errorf("the text of %d bytes ends with %+v", size, end)
		}
	}
}

func TestHeadersThatLieAreDamage(t *testing.T) {
	const claimed = 2*span + 2*blockSize
	for _, size := range []int64{claimed - 1, claimed + 1} {
		f := &fake{size: claimed, every: blockSize, headers: true}
		s := newStream(t, NewCache(mib, nil), f)
		mustMeasure(t, s, claimed)
		f.size = size
		scan(t, s, 2*span, claimed-blockSize)
		_, _ = read(t.Context(), s.NewReader(), claimed-1, 1) // the verdict is in End
		if end, _ := s.End(); !errors.Is(end.Damage, formats.ErrCorrupt) || end.Size < claimed-blockSize {
			t.Errorf("a text of %d bytes that claims %d ends with %+v", size, claimed, end)
		}
	}
}

func TestTransientFailureIsForgotten(t *testing.T) {
	var down atomic.Bool
	down.Store(true)
	s := newStream(t, NewCache(mib, nil), &fake{size: mib, before: func(at int64) error {
		if at > blockSize && down.Load() {
			return ErrTransient
		}
		return nil
	}})
	if _, err := s.Measure(t.Context()); !errors.Is(err, ErrTransient) {
		t.Fatalf("got %v", err)
	}
	down.Store(false)
	scan(t, s, 0, mib)
	mustMeasure(t, s, mib)
}

type panicsOnClose struct{ io.Reader }

func (panicsOnClose) Close() error { panic("in Close") }

func TestPanicCostsOneStream(t *testing.T) {
	cache := NewCache(mib, nil)
	sound := newStream(t, cache, &fake{size: 2 * mib})
	scan(t, sound, 0, mib)

	inRead := newStream(t, cache, &fake{size: mib, before: func(at int64) error {
		if at == blockSize {
			panic("in Read")
		}
		return nil
	}})
	if n, err := read(t.Context(), inRead.NewReader(), 0, mib); n != blockSize || !errors.Is(err, formats.ErrPanic) {
		t.Errorf("a panic in Read: got %d bytes and %v", n, err)
	}

	inOpen := newStream(t, cache, &fake{})
	inOpen.decoder.Open = func(formats.Checkpoint, formats.Observer) (io.ReadCloser, error) { panic("in Open") }
	if end, _ := inOpen.Measure(t.Context()); !errors.Is(end.Damage, formats.ErrPanic) {
		t.Errorf("a panic in Open: got %+v", end)
	}

	harmless := newStream(t, cache, &fake{})
	harmless.decoder.Measure = func(formats.Observer) (int64, bool) { panic("in Measure") }
	harmless.decoder.Open = func(formats.Checkpoint, formats.Observer) (io.ReadCloser, error) {
		return panicsOnClose{bytes.NewReader(noise()[:100])}, nil
	}
	mustMeasure(t, harmless, 100)

	scan(t, sound, 0, 2*mib)
}

func TestAbandonedMeasureStopsAndResumes(t *testing.T) {
	const size = 8 * span
	ctx, cancel := context.WithCancel(t.Context())
	gone := make(chan struct{})
	s := newStream(t, NewCache(mib, nil), &fake{size: size, every: blockSize, before: func(at int64) error {
		if at == 3*span {
			cancel()
			<-gone
		}
		return nil
	}})
	_, err := s.Measure(ctx)
	if close(gone); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	eventually(t, "the decoder ends", func() bool { return s.cache.Usage().Decoders == 0 })
	if decoded := s.cache.Usage().Decoded; decoded > 3*span+blockSize {
		t.Errorf("decoded %d bytes, though the wait ended at %d", decoded, 3*span)
	}
	wantDecoded(t, s.cache, size-2*span, func() { mustMeasure(t, s, size) })
}

func TestVolatileTextNeverMixesTwoRuns(t *testing.T) {
	const size = (recentBlocks + 4) * blockSize
	reruns := map[string][]byte{"other bytes": noise()[1 : size+1], "fewer bytes": noise()[:blockSize]}
	for name, rerun := range reruns {
		d := (&fake{}).decoder()
		runs := [][]byte{noise()[:size], rerun}
		d.Volatile, d.Open = true, func(formats.Checkpoint, formats.Observer) (io.ReadCloser, error) {
			text := runs[0]
			runs = runs[1:]
			return io.NopCloser(bytes.NewReader(text)), nil
		}
		s := NewCache(0, nil).NewStream(d)
		mustRead(t, s.NewReader(), size-1, 1)
		s.Rest()
		eventually(t, "the blocks are gone", func() bool { return s.cache.Usage().Decoders == 0 })
		if _, err := read(t.Context(), s.NewReader(), blockSize, 1); !errors.Is(err, formats.ErrCorrupt) {
			t.Errorf("%s the second time: got %v", name, err)
		}
		s.Discard()
	}
}

func TestCheckpointsStayWithinTheirBound(t *testing.T) {
	var points checkpoints
	state := make([]byte, 32<<10)
	const size = 100 << 30
	for text := int64(0); text < size; text += mib {
		if points.due(text) {
			points.add(checkpoint{text: text, state: state})
		}
	}
	if points.bytes > maxCheckpointBytes || points.bytes < maxCheckpointBytes/3 {
		t.Errorf("the checkpoints take %d bytes", points.bytes)
	}
	for text := int64(0); text < size; text += span {
		if gap := text - points.before(text).text; gap > 2*points.span() {
			t.Fatalf("%d is %d past a checkpoint, with a span of %d", text, gap, points.span())
		}
	}
}
