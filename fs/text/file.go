package text

import (
	"container/list"
	"context"
	"errors"
	"slices"
	"sync"

	"allfs/fs/source"
)

// glanceLimit bounds the text that Glance decodes from a small file.
const glanceLimit = 8 << 20

// File is the text of one stored file, for as long as that is only appended to.
// A plain file stays the same File through any change that leaves it plain.
type File struct {
	lib *Library
	ref Ref

	// planning is held while the plan is made or checked against the stored file.
	planning gate

	mu       sync.Mutex
	seen     source.Info // at the last look
	gone     bool
	session  *session
	stored   *stored // nil until there is a plan
	shape    shape
	stack    *stack // nil again after a time of rest
	verdict  *verdict
	warnings []string

	idle   *list.Element // these two are guarded by the library's lock
	weight int64
}

// shape is what outlives a stack.
type shape struct {
	digest           [32]byte
	size             int64 // of the stored file when the plan was made
	plain, tentative bool
	siblings         []sibling
}

// outgrown reports whether a stored file of this size needs a new plan.
func (s shape) outgrown(size int64) bool { return s.tentative && size != s.size }

func (f *File) location() string { return f.lib.tree.Location(f.ref.Info) }

func (f *File) lastSeen() source.Info {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.seen
}

// maxWarnings bounds what one file adds to the log.
const maxWarnings = 8

func (f *File) warn(message string) {
	f.mu.Lock()
	fresh := len(f.warnings) < maxWarnings && !slices.Contains(f.warnings, message)
	if fresh {
		f.warnings = append(f.warnings, message)
	}
	f.mu.Unlock()
	if fresh {
		f.lib.log.Warn(message, "path", f.location())
	}
}

// State implements [Text].
func (f *File) State() State {
	state, _ := f.state()
	return state
}

// Consumed returns how many stored bytes have been read.
func (f *File) Consumed() int64 {
	f.mu.Lock()
	st := f.stored
	f.mu.Unlock()
	if st == nil {
		return 0
	}
	return st.consumed.Load()
}

// state also reports whether the state holds for as long as the stored file does not change.
func (f *File) state() (_ State, settled bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	state := State{Stored: f.seen}
	switch v := f.verdict; {
	case f.stored == nil:
		state.Measured = f.seen.Size == 0 && f.lib.tree.Remote()
	case f.shape.plain:
		state.Plain, state.Measured, state.Size = true, true, f.seen.Size
	case v != nil:
		state.Size, state.Damage, state.Cut = v.end.Size, v.damage, v.cut
		state.Measured = v.epoch == f.stored.epoch.Load()
		state.Outgrown = !state.Measured
		return state, state.Measured && !v.unfinished
	}
	return state, state.Measured
}

// Glance implements [Text].
func (f *File) Glance(ctx context.Context) (State, error) {
	if err := f.refresh(ctx); err != nil {
		return State{}, err
	}
	return f.glance(ctx)
}

func (f *File) glance(ctx context.Context) (State, error) {
	state, settled := f.state()
	if settled || f.lib.tree.Remote() {
		return state, nil
	}
	small := state.Stored.Size <= SmallFile
	err := f.use(ctx, !small, func(s *session, k *stack) error {
		if k.plain() {
			return nil
		}
		epoch := k.stored.epoch.Load()
		end, ok := k.top().End()
		if !ok && small && !k.volatile() {
			end, ok = k.top().MeasureUpTo(ctx, glanceLimit)
		}
		if ok {
			f.conclude(s, k, end, epoch)
		}
		return nil
	})
	if errors.Is(err, source.ErrChanged) {
		return State{}, err
	}
	return f.State(), nil // any other failure shows when the file is read
}

// Measure implements [Text].
func (f *File) Measure(ctx context.Context) (State, error) {
	if err := f.refresh(ctx); err != nil {
		return State{}, err
	}
	state, settled := f.state()
	if settled {
		return state, nil
	}
	f.lib.measuring(f, 1)
	defer f.lib.measuring(f, -1)
	err := f.use(ctx, false, func(s *session, k *stack) (err error) {
		state, err = f.measure(ctx, s, k)
		return err
	})
	return state, err
}

// measure answers for the file as it was at the call or later, so it returns
// even if the file grows faster than it can be decoded.
func (f *File) measure(ctx context.Context, s *session, k *stack) (State, error) {
	if k.plain() {
		return f.State(), nil
	}
	for {
		epoch := k.stored.epoch.Load()
		end, err := k.top().Measure(ctx)
		if err != nil {
			return State{}, err
		}
		if v := f.conclude(s, k, end, epoch); v != nil {
			return State{Stored: f.lastSeen(), Measured: true, Size: end.Size, Damage: v.damage, Cut: v.cut}, nil
		}
	}
}

// use calls do with the file open and its layers in place.
func (f *File) use(ctx context.Context, shallow bool, do func(*session, *stack) error) error {
	s, err := f.acquire()
	if err != nil {
		return err
	}
	defer f.release(s)
	k, err := f.prepare(ctx, s, shallow)
	if err != nil {
		return err
	}
	return do(s, k)
}

// Describe tells how the text is made. Of a damaged file it tells what it can.
func (f *File) Describe(ctx context.Context) (d Description, err error) {
	d.Source = f.location()
	err = f.use(ctx, false, func(s *session, k *stack) (err error) {
		if k.plan == nil {
			end, err := k.top().Measure(ctx)
			return errors.Join(err, end.Damage)
		}
		for _, codec := range k.plan.Codecs {
			d.Codecs = append(d.Codecs, codec.Name)
		}
		d.Loader, d.Reason, d.Passed, d.KeyClass = k.plan.Loader, k.plan.Reason, k.plan.Passed, k.plan.KeyClass
		defer recoverInto(&err)
		d.Schema, err = k.plan.Schema(k.rowInput(s))
		return err
	})
	return d, err
}
