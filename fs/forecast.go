package fs

import (
	"context"
	"slices"
	"strings"
	"sync"

	"allfs/fs/source"
	"allfs/fs/text"
	"allfs/fs/view"
)

const (
	// maxWalks is how many listed directories are watched at once.
	maxWalks = 8

	// maxLead is how many files are prepared ahead of a program.
	maxLead = 32

	// maxStride is how far apart two opens of one walk may be, as a program may
	// skip files or open them from several threads.
	maxStride = 8
)

// forecast prepares the files that a program is about to open. One that lists
// a directory and opens its files in order, as grep -r and a shell's glob do,
// would otherwise wait for each small file to be decoded while a core is idle.
type forecast struct {
	library *text.Library

	mu      sync.Mutex
	walks   []*walk // least recently used first
	working bool
}

// A walk is the progress through one listing.
type walk struct {
	dir     *view.Dir
	entries []source.Entry // sorted by name
	opened  int            // the place of the last open
	run     int            // opens in order, up to that one

	next, limit int // the entries that are still to be prepared
}

func newWalk(dir *view.Dir, entries []source.Entry) *walk {
	return &walk{dir: dir, entries: entries, opened: -maxStride - 1}
}

// prepare does what a lookup of the name will ask for.
func (f *forecast) prepare(dir *view.Dir, name string) {
	defer func() { _ = recover() }() // the lookup meets any error or panic again
	if entry, err := dir.Lookup(name); err == nil && entry.Kind == view.File {
		_, _, _ = entry.Text(context.Background(), f.library)
	}
}

// take removes the walk of a directory from the list, if it has one.
func (f *forecast) take(dir *view.Dir) *walk {
	i := slices.IndexFunc(f.walks, func(w *walk) bool { return w.dir == dir })
	if i < 0 {
		return nil
	}
	w := f.walks[i]
	f.walks = slices.Delete(f.walks, i, i+1)
	return w
}

func (f *forecast) listed(dir *view.Dir, entries []source.Entry) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.take(dir); len(f.walks) == maxWalks {
		f.take(f.walks[0].dir)
	}
	f.walks = append(f.walks, newWalk(dir, entries))
}

func (f *forecast) opened(dir *view.Dir, name string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	w := f.take(dir)
	if w == nil {
		return
	}
	f.walks = append(f.walks, w)
	if w.advance(name) && !f.working {
		f.working = true
		go f.work()
	}
}

// advance notes an open, and reports whether there is more to prepare. The lead
// grows with the run, and is made up in batches, which saves waking a core for each file.
func (w *walk) advance(name string) bool {
	at, _ := slices.BinarySearchFunc(w.entries, name, func(e source.Entry, name string) int { return strings.Compare(e.Name, name) })
	switch step := at - w.opened; {
	case step > maxStride || step < -maxStride:
		w.run, w.next, w.limit = 0, 0, 0
	case step <= 0:
		return false
	default:
		w.run++
	}
	w.opened, w.next = at, max(w.next, at+1)
	if lead := min(2*(w.run-1), maxLead); w.limit <= at+1+lead/2 {
		w.limit = min(at+1+lead, len(w.entries))
	}
	return w.next < w.limit
}

func (f *forecast) work() {
	for dir, entry, ok := f.nextEntry(); ok; dir, entry, ok = f.nextEntry() {
		if entry.Type.IsRegular() {
			f.prepare(dir, entry.Name)
		}
	}
}

func (f *forecast) nextEntry() (*view.Dir, source.Entry, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, w := range slices.Backward(f.walks) {
		if w.next < w.limit {
			w.next++
			return w.dir, w.entries[w.next-1], true
		}
	}
	f.working = false
	return nil, source.Entry{}, false
}
