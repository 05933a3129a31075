package view

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"allfs/fs/source"
)

// Walker yields the files below a directory in the natural order of their paths
// in the source. It lists a directory when it gets there, and holds no
// descriptor. It is not safe for concurrent use.
type Walker struct {
	dataOnly bool // skip what Hadoop skips
	stack    []level
}

// level is a directory on the way to the next file.
type level struct {
	dir    *Dir
	listed bool
	rest   []source.Entry
}

// Walk returns the members of the directory's .all: its visible files, less
// symlinks and whatever has a name that starts with _ or a dot.
func (d *Dir) Walk() *Walker { return &Walker{dataOnly: true, stack: []level{{dir: d}}} }

// Files yields every visible file below the directory. Unlike a [Walker], it
// goes on after an error, with the next file or directory.
func (d *Dir) Files() iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		w := Walker{stack: []level{{dir: d}}}
		for {
			e, err := w.Next()
			if len(w.stack) == 0 || !yield(e, err) {
				return
			}
			if err != nil {
				w.skip()
			}
		}
	}
}

// Next returns the next file, or io.EOF. It never moves past an error: the next
// call tries again. A listed file that is gone is an error too, since it may
// have been renamed to a place that the walk has passed.
func (w *Walker) Next() (Entry, error) {
	for len(w.stack) > 0 {
		top := &w.stack[len(w.stack)-1]
		if !top.listed {
			if err := w.list(top); err != nil {
				return Entry{}, err
			}
		}
		if len(top.rest) == 0 {
			w.skip()
			continue
		}
		e, err := top.dir.open(top.rest[0])
		if vanished(err) {
			return Entry{}, fmt.Errorf("%s/%s: %w", top.dir.location(), top.rest[0].Name, source.ErrChanged)
		}
		if err != nil {
			return Entry{}, err
		}
		w.skip()
		if e.Kind == File {
			return e, nil
		}
		w.stack = append(w.stack, level{dir: e.Dir})
	}
	return Entry{}, io.EOF
}

// skip moves past the current entry, or out of a directory that has none.
func (w *Walker) skip() {
	if top := &w.stack[len(w.stack)-1]; len(top.rest) > 0 {
		top.rest = top.rest[1:]
	} else {
		w.stack = w.stack[:len(w.stack)-1]
	}
}

func (w *Walker) list(l *level) error {
	if l.dir.virtual != nil {
		return fmt.Errorf("%s: .where, .by and .by/KEY hold no files: name a filter or a value below them", l.dir.location())
	}
	stored, err := l.dir.tree.List(l.dir.info)
	if err != nil {
		return err
	}
	l.rest = slices.DeleteFunc(l.dir.visible(stored), func(e source.Entry) bool {
		return !e.Type.IsRegular() && !e.Type.IsDir() || w.dataOnly && hadoopSkips(e.Name)
	})
	sortNaturally(l.rest)
	l.listed = true
	return nil
}

func sortNaturally(entries []source.Entry) {
	slices.SortFunc(entries, func(a, b source.Entry) int { return compareNaturally(a.Name, b.Name) })
}

// compareNaturally orders by bytes, except that runs of digits compare as
// numbers. Leading zeros only break ties.
func compareNaturally(a, b string) int {
	x, y := a, b
	for x != "" && y != "" {
		m, n := leadingDigits(x), leadingDigits(y)
		var order int
		if m == 0 || n == 0 {
			m, n, order = 1, 1, cmp.Compare(x[0], y[0])
		} else {
			p, q := strings.TrimLeft(x[:m], "0"), strings.TrimLeft(y[:n], "0")
			order = cmp.Or(cmp.Compare(len(p), len(q)), strings.Compare(p, q))
		}
		if order != 0 {
			return order
		}
		x, y = x[m:], y[n:]
	}
	return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(a, b))
}

func leadingDigits(s string) int {
	n := 0
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return n
}
