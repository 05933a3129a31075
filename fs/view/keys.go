package view

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"

	"allfs/fs/source"
	"allfs/partition"
)

// effort is how many directories a search for keys may list.
type effort struct{ local, remote int }

var (
	quickLook    = effort{local: 256, remote: 16}
	thoroughLook = effort{local: 100_000, remote: 1000}
	endlessLook  = effort{local: math.MaxInt, remote: math.MaxInt}
)

// Check warns if a quick look at the tree does not find every key of the
// filter, because a misspelt key hides everything.
func (d *Dir) Check() {
	s, err := d.searchKeys(d.filter.Keys(), quickLook)
	switch {
	case err != nil:
		d.log.Warn("cannot check the keys of the filter", "error", err)
	case len(s.missing) > 0:
		d.log.Warn("filter: " + s.failure().Error())
	}
}

// keySet holds keys in the spelling and order in which they were first met.
type keySet []string

func (s keySet) has(key string) bool {
	return slices.ContainsFunc(s, func(k string) bool { return strings.EqualFold(k, key) })
}

func (s *keySet) add(pairs []partition.Pair) {
	for _, p := range pairs {
		if !s.has(p.Key) {
			*s = append(*s, p.Key)
		}
	}
}

// keySearch looks for keys below a directory, and ends as soon as it has them
// all. It dives to the bottom of one branch after another, shallow forks first,
// so that a regular tree takes one listing for each level and no large branch
// uses up the effort. It never lists what the mount's filter excludes.
type keySearch struct {
	missing []string
	found   keySet

	listed     int
	gaveUp     bool
	excluded   bool // the mount's filter kept it out of some directory
	restricted bool // it met a directory that some user of the mount may not read

	// Directories yet to list: those that the filter at hand admits, and the rest.
	likely, unlikely []branch
}

type branch struct {
	parent *Dir
	entry  source.Entry
}

func (d *Dir) searchKeys(keys []string, e effort) (*keySearch, error) {
	limit := e.local
	if d.tree.Remote() {
		limit = e.remote
	}
	s := &keySearch{missing: keys}
	s.note(d.pairs)
	if len(s.missing) == 0 {
		return s, nil
	}
	next, err := s.list(d)
	for len(s.missing) > 0 {
		if err != nil && !vanished(err) && !errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
		if next == nil {
			next = s.nextFork()
		}
		if s.gaveUp = next != nil && s.listed >= limit; next == nil || s.gaveUp {
			break
		}
		next, err = s.enter(next)
	}
	return s, nil
}

func (s *keySearch) note(pairs []partition.Pair) {
	s.found.add(pairs)
	s.missing = slices.DeleteFunc(s.missing, s.found.has)
}

func (s *keySearch) nextFork() *branch {
	for _, queue := range []*[]branch{&s.likely, &s.unlikely} {
		if len(*queue) > 0 {
			next := &(*queue)[0]
			*queue = (*queue)[1:]
			return next
		}
	}
	return nil
}

func (s *keySearch) enter(b *branch) (*branch, error) {
	e, err := b.parent.open(b.entry)
	if err != nil {
		return nil, err
	}
	return s.list(e.Dir)
}

// list notes the keys of the subdirectories of d. It returns the one to dive into, if any, and queues the rest.
func (s *keySearch) list(d *Dir) (*branch, error) {
	s.listed++
	s.restricted = s.restricted || d.closedToSome(d.info, read|search)
	subdirs, err := d.subdirs()
	if err != nil {
		return nil, err
	}
	var dive *branch
	for _, e := range subdirs {
		pairs := d.pairsOf(e.Name)
		s.note(pairs)
		switch b := (branch{d, e}); {
		case !d.cfg.Filter.MayMatch(pairs):
			s.excluded = true
		case !d.filter.MayMatch(pairs):
			s.unlikely = append(s.unlikely, b)
		case dive == nil:
			dive = &b
		default:
			s.likely = append(s.likely, b)
		}
	}
	return dive, nil
}

func (s *keySearch) failure() error {
	where := "any directory"
	switch {
	case s.gaveUp:
		where = fmt.Sprintf("the first %d directories", s.listed)
	case s.excluded:
		where = "any directory that the mount's filter admits"
	}
	found := "keys found: " + strings.Join(s.found, ", ")
	if len(s.found) == 0 {
		found = "no key was found: if the directories are not named key=value, name their levels with -o partitions=a/b/c"
	}
	return fmt.Errorf("no partition key %s in %s; %s", strings.Join(s.missing, " or "), where, found)
}

// subdirs returns the real subdirectories that are not hidden, whatever the filter, in natural order.
func (d *Dir) subdirs() ([]source.Entry, error) {
	stored, err := d.tree.List(d.info)
	if err != nil {
		return nil, err
	}
	var subdirs []source.Entry
	for _, e := range stored {
		if e.Type.IsDir() {
			subdirs = append(subdirs, e)
		}
	}
	subdirs = d.unhidden(subdirs)
	sortNaturally(subdirs)
	return subdirs, nil
}

// The rights to a directory, for all three classes of users.
const (
	read   fs.FileMode = 0o444
	search fs.FileMode = 0o111
)

// closedToSome reports whether some user of the mount may lack rights to a directory.
func (v *view) closedToSome(dir source.Info, rights fs.FileMode) bool {
	if !v.cfg.AllowOther {
		return false
	}
	acl, err := v.tree.ACL(dir)
	return err != nil || acl != nil || dir.Mode&rights != rights
}
