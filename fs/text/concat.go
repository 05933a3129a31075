package text

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"sort"
	"sync"
	"time"

	"allfs/fs/source"
	"allfs/partition"
)

// concatHold is how long a Concat is taken as current before its members are
// looked at again.
const concatHold = 400 * time.Millisecond

// Members starts a walk over the files of a [Concat]. The function that it
// returns yields them in order, and then io.EOF.
type Members func() func() (Ref, error)

// Concat is many files as one text, with a newline added to each that lacks
// one. It finds and measures its members only as far as it is read, and holds
// none open. Each keeps the size that it had when it was measured, so a Concat
// does not follow changes; [Concat.Current] tells when to make another.
type Concat struct {
	lib     *Library
	dir     source.Info
	members Members

	// extending is held while the fields up to mu are used.
	extending gate
	next      func() (Ref, error)
	names     []byte // the line that starts the text, if any
	namesOf   string

	mu       sync.Mutex
	measured []member
	frontier *member // comes after those, and is not measured
	size     int64   // of those
	ended    bool
	damage   error
	cut      error
	checked  time.Time
	outdated bool
}

// member is kept small, as there may be a million.
type member struct {
	folder  *folder
	name    string
	id      source.ID
	stored  int64  // its stored size
	changed int64  // and ctime, when it was found
	content uint64 // a hash of its ends, or of its tag

	start   int64 // in the Concat
	header  int64 // the length of its BOM and its line of names
	skip    int64 // how much of that is left out
	size    int64 // without that and the added newline
	newline bool
}

// folder is what neighbouring members share.
type folder struct {
	info       source.Info
	partitions []partition.Pair
	siblings   []sibling // that shaped their text
}

// reshaped reports whether the members would now have another text, although
// their own bytes may be the same.
func (f *folder) reshaped(tree source.Tree) bool {
	return slices.ContainsFunc(f.siblings, func(was sibling) bool {
		now, _ := tree.Lookup(f.info, was.name) // zero if there is none
		return !sameState(was.info, now)
	})
}

func (m *member) end() int64 {
	if m.newline {
		return m.start + m.size + 1
	}
	return m.start + m.size
}

func (m *member) is(info source.Info) bool {
	return m.id == info.ID && m.stored == info.Size && m.changed == info.Changed.UnixNano() &&
		info.Path == path.Join(m.folder.info.Path, m.name) && (info.Tag == "" || m.content == hashTag(info))
}

// Concat returns the text of the members of a directory.
func (l *Library) Concat(dir source.Info, members Members) *Concat {
	return &Concat{lib: l, dir: dir, members: members, next: members(), extending: newGate(), checked: time.Now()}
}

// Current reports whether a new Concat would have the same text as far as this
// one has been read. Once it reports false, it always does.
func (c *Concat) Current() bool {
	c.mu.Lock()
	seen, frontier, whole := c.measured, c.frontier, c.ended && c.damage == nil
	if c.outdated || time.Since(c.checked) < concatHold {
		defer c.mu.Unlock()
		return !c.outdated
	}
	// Damage may have been a passing state of a member, so it is found afresh.
	same := c.damage == nil && c.cut == nil
	c.mu.Unlock()

	next := c.members()
	var last *folder
	is := func(m *member) bool {
		if m.folder != last && m.folder.reshaped(c.lib.tree) {
			return false
		}
		last = m.folder
		ref, err := next()
		return err == nil && m.is(ref.Info)
	}
	for i := 0; same && i < len(seen); i++ {
		same = is(&seen[i])
	}
	switch {
	case !same:
	case frontier != nil:
		same = is(frontier)
	case whole:
		_, err := next()
		same = atEnd(err)
	case len(seen) == 0:
		same = false // nothing is lost, and the walk may have listed the directory
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.outdated, c.checked = c.outdated || !same, time.Now()
	return !c.outdated
}

// Glance implements [Text].
func (c *Concat) Glance(context.Context) (State, error) { return c.State(), nil }

// State implements [Text].
func (c *Concat) State() State {
	c.mu.Lock()
	defer c.mu.Unlock()
	return State{Stored: c.dir, Measured: c.ended, Size: c.size, Damage: c.damage, Cut: c.cut}
}

// Measure implements [Text].
func (c *Concat) Measure(ctx context.Context) (State, error) {
	r := &concatReader{concat: c}
	defer r.Close()
	for {
		if state := c.State(); state.Measured {
			return state, nil
		}
		m, err := c.frontierMember(ctx, r)
		if err == nil && m != nil {
			err = c.measureFrontier(ctx, r, m)
		}
		if err != nil {
			return State{}, err
		}
	}
}

// locate returns the measured member that holds an offset, or else nil and how
// much text those members have.
func (c *Concat) locate(offset int64) (*member, int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := sort.Search(len(c.measured), func(i int) bool { return c.measured[i].end() > offset })
	if i == len(c.measured) {
		return nil, c.size
	}
	return &c.measured[i], c.size
}

// frontierMember returns the first member that is not measured, or nil at the end.
func (c *Concat) frontierMember(ctx context.Context, r *concatReader) (*member, error) {
	if err := c.extending.lock(ctx); err != nil {
		return nil, err
	}
	defer c.extending.unlock()
	if c.frontier != nil || c.ended { // which change only under both locks
		return c.frontier, nil
	}
	ref, err := c.next()
	if atEnd(err) {
		c.finish(nil)
		return nil, nil
	}
	var m *member
	if err == nil {
		m, err = c.admit(ctx, r, ref)
	}
	if damage, ok := errors.AsType[*DamageError](err); ok {
		c.lib.log.Error("cannot join the files", "path", damage.Location, "cause", damage.Err)
		c.finish(damage)
		return nil, nil
	} else if err != nil {
		// The walk has moved on, so this Concat can never be whole.
		c.next = func() (Ref, error) { return Ref{}, err }
		c.mu.Lock()
		defer c.mu.Unlock()
		c.outdated = true
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.frontier = m
	return m, nil
}

// admit makes a file the next member, and leaves it open in r. It runs to its
// end even if the caller stops waiting.
func (c *Concat) admit(ctx context.Context, r *concatReader, ref Ref) (*member, error) {
	ctx = context.WithoutCancel(ctx)
	m := &member{name: path.Base(ref.Info.Path), id: ref.Info.ID, stored: ref.Info.Size, changed: ref.Info.Changed.UnixNano(), start: c.size}
	file, err := r.openRef(ctx, ref)
	if err != nil {
		return nil, err
	}
	if m.content, err = contentOf(file.session, ref.Info); err != nil {
		return nil, err
	}
	header, err := file.header(ctx)
	if err != nil {
		return nil, err
	}
	m.folder = c.folderOf(ref, file.file)
	r.folder, r.name = m.folder, m.name
	if err := c.mergeHeader(m, header, file.file.location()); err != nil {
		return nil, &DamageError{Location: file.file.location(), Err: err}
	}
	return m, nil
}

// folderOf returns that of the last member, if it fits a planned file too.
func (c *Concat) folderOf(ref Ref, f *File) *folder {
	f.mu.Lock()
	siblings := f.shape.siblings
	f.mu.Unlock()
	if n := len(c.measured); n > 0 {
		last := c.measured[n-1].folder
		same := slices.EqualFunc(last.siblings, siblings, func(a, b sibling) bool { return a.name == b.name && sameState(a.info, b.info) })
		if last.info.Path == ref.Parent.Path && (same || len(siblings) == 0) {
			return last
		}
	}
	return &folder{ref.Parent, ref.Partitions, siblings}
}

// mergeHeader leaves a BOM and a line of names only at the start of the text.
func (c *Concat) mergeHeader(m *member, header []byte, location string) error {
	names := bytes.TrimPrefix(header, []byte("\uFEFF"))
	bom := int64(len(header) - len(names))
	if m.header = int64(len(header)); c.size > 0 {
		m.skip = bom
	}
	switch {
	case len(names) == 0:
	case c.names == nil && c.size > bom:
		return errors.New("it has a header, but the files before it have none; give them all one shape, as with -o output=tsv")
	case c.names == nil:
		c.names, c.namesOf = names, location
	case bytes.Equal(names, c.names):
		m.skip = m.header
	default:
		return fmt.Errorf("its columns %q differ from %q of %s; pick common ones with -o columns=",
			bytes.TrimSpace(names), bytes.TrimSpace(c.names), c.namesOf)
	}
	return nil
}

// measureFrontier moves m to the measured members, unless another has.
func (c *Concat) measureFrontier(ctx context.Context, r *concatReader, m *member) error {
	file, err := r.open(ctx, m)
	if err != nil {
		return err
	}
	state, err := file.file.Measure(ctx)
	if err != nil {
		return err
	}
	done := *m
	if done.size = max(state.Size-m.skip, 0); state.Size > m.header && state.Damage == nil {
		last, err := file.lastByte(ctx, state.Size)
		if err != nil {
			return err
		}
		done.newline = last != '\n'
	}

	if err := c.extending.lock(ctx); err != nil {
		return err
	}
	defer c.extending.unlock()
	if c.frontier != m {
		return nil
	}
	c.mu.Lock()
	c.measured, c.frontier, c.size = append(c.measured, done), nil, done.end()
	if state.Cut != nil {
		c.cut = errors.Join(c.cut, state.Cut)
	}
	c.mu.Unlock()
	if state.Damage != nil {
		c.finish(state.Damage)
	}
	return nil
}

func (c *Concat) finish(damage error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ended, c.damage = true, damage
}

// atEnd tells a clean end from a lost connection, whose error wraps io.EOF.
func atEnd(err error) bool { return err == io.EOF } //nolint:errorlint // that is the point
