package text

import (
	"context"
	"errors"

	"allfs/fs/seek"
	"allfs/fs/source"
)

// prepare returns the file's layers, building them if need be.
func (f *File) prepare(ctx context.Context, s *session, shallow bool) (*stack, error) {
	if k, err := f.currentStack(); k != nil || err != nil {
		return k, err
	}
	if shallow && f.planning.held() {
		return nil, errNoIndex // a lister does not wait for another's work
	}
	if err := f.planning.lock(ctx); err != nil {
		return nil, err
	}
	defer f.planning.unlock()
	if k, err := f.currentStack(); k != nil || err != nil {
		return k, err
	}

	st, head, err := newStored(s)
	if err != nil {
		return nil, err
	}
	known := f.stored != nil && !f.shape.plain // so a node may have shown this text
	if known {
		st = f.stored
		if err := f.retireIfChanged(st.follow(s, true)); err != nil {
			return nil, err
		}
	}
	k, err := f.buildStack(ctx, s, st, head, shallow)
	if err != nil {
		return nil, err
	}
	if f.stored != nil && k.digest() != f.shape.digest {
		k.discard()
		return nil, f.retireIfChanged(source.ErrChanged)
	}
	f.adopt(k, known)
	return k, nil
}

func (f *File) currentStack() (*stack, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.gone {
		return nil, source.ErrChanged
	}
	return f.stack, nil
}

// adopt puts a new stack in place. If continued, the verdict on the old one
// stands until the next.
func (f *File) adopt(k *stack, continued bool) {
	info, _ := k.stored.snapshot()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.stack.discard()
	f.stack, f.stored, f.seen = k, k.stored, info
	f.shape = shape{digest: k.digest(), size: info.Size, plain: k.plain(), tentative: k.tentative, siblings: k.siblings}
	if !continued {
		f.verdict = nil
	}
}

func (f *File) retireIfChanged(err error) error {
	if errors.Is(err, source.ErrChanged) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.gone = true
	}
	return err
}

// refresh looks at the stored file: the one that is open, or else the one at the path.
func (f *File) refresh(ctx context.Context) error {
	f.mu.Lock()
	s := f.session
	if s != nil {
		s.users++
		defer f.release(s)
	}
	f.mu.Unlock()
	var now source.Info
	var err error
	if s != nil && !f.lib.tree.Remote() {
		now, err = s.file.Stat()
	} else {
		now, err = f.lib.tree.Stat(f.ref.Info)
	}
	if err != nil {
		return err
	}
	return f.reconcile(ctx, now)
}

// reconcile takes in the present state of the stored file.
func (f *File) reconcile(ctx context.Context, now source.Info) error {
	f.mu.Lock()
	st, k, open, planned := f.stored, f.stack, f.session != nil, f.shape
	f.gone = f.gone || now.ID != f.ref.Info.ID || now.Tag != f.ref.Info.Tag
	gone := f.gone
	f.mu.Unlock()
	if gone {
		return source.ErrChanged
	}
	// Another caller may have taken in the new size, but not yet made the plan for it.
	if st != nil && (!st.current(now) || planned.outgrown(now.Size)) {
		return f.retireIfChanged(f.takeChange(ctx, open))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.stack == k { // else a newer look has overtaken this one, and a size must not go back
		f.seen = now
	}
	return nil
}

// assumed reports whether the text rests on a guess that the file is unchanged.
func (f *File) assumed() bool {
	f.mu.Lock()
	st := f.stored
	f.mu.Unlock()
	return st != nil && st.assumed.Load()
}

// takeChange follows a change to the stored file, or fails with
// source.ErrChanged if what was shown so far is no longer the start of the text.
// Only for a file that is open is it worth much reading to tell.
func (f *File) takeChange(ctx context.Context, open bool) error {
	s, err := f.acquire()
	if err != nil {
		return errors.Join(source.ErrChanged, err) // it cannot be checked, so it starts afresh
	}
	defer f.release(s)
	if err := f.planning.lock(ctx); err != nil {
		return err
	}
	defer f.planning.unlock()

	before := f.State()
	followed := source.ErrChanged
	if !f.shape.plain || f.shape.tentative {
		followed = f.stored.follow(s, open)
	}
	if followed != nil && !errors.Is(followed, source.ErrChanged) {
		return followed
	}
	if now, _ := f.stored.snapshot(); followed == nil && !f.shape.outgrown(now.Size) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.seen = now
		return nil
	}
	blank := f.shape.size == 0 || before.Measured && before.Size == 0
	if followed != nil && !f.shape.plain && !blank {
		return followed
	}
	return f.replan(ctx, s, followed == nil, blank)
}

// replan makes the plan again, for a file whose head may have changed.
func (f *File) replan(ctx context.Context, s *session, appended, blank bool) error {
	st, head, err := newStored(s)
	if err != nil {
		return err
	}
	if appended {
		st = f.stored
	}
	k, err := f.buildStack(ctx, s, st, head, false)
	if err != nil {
		return err
	}
	continued, stillPlain := appended && k.digest() == f.shape.digest, k.plain() && f.shape.plain
	if !blank && !stillPlain && !continued {
		k.discard()
		return source.ErrChanged
	}
	f.adopt(k, continued)
	return nil
}

// conclude takes in the end of the text. It returns nil if that end no longer
// holds, because its last bytes were waiting for a writer that has gone.
func (f *File) conclude(s *session, k *stack, end seek.End, epoch int64) *verdict {
	if errors.Is(end.Damage, errHeldBack) && !k.stored.beingWritten(s) {
		k.stored.epoch.CompareAndSwap(epoch, epoch+1)
		return nil
	}
	v := f.judge(s, k, end, epoch)
	k.save(s, true)
	return v
}
