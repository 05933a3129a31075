package view

import (
	"fmt"
	"io/fs"
	"strings"

	"allfs/fs/source"
	"allfs/partition"
)

// The unlisted names that every directory answers to.
const (
	whereName = ".where"
	byName    = ".by"
	allName   = ".all"
)

func isVirtual(name string) bool { return name == whereName || name == byName || name == allName }

// virtualDir gives a directory entries that are not in the source.
type virtualDir interface {
	lookup(d *Dir, name string) (Entry, error)
	list(d *Dir) ([]source.Entry, error)
	private() bool
}

func (d *Dir) lookupVirtual(name string) (Entry, error) {
	switch name {
	case whereName:
		return d.derive(name, whereDir{}, nil)
	case byName:
		return d.derive(name, keysDir{}, nil)
	}
	e, err := d.derive(name, nil, nil)
	e.Kind, e.Private = All, true
	return e, err
}

// derive returns an entry of d that is another view of the same real directory.
func (d *Dir) derive(name string, virtual virtualDir, narrower *partition.Filter) (Entry, error) {
	info, err := d.Stat()
	if err != nil {
		return Entry{}, err
	}
	sub := *d
	sub.parent, sub.info, sub.virtual, sub.filter = d, info, virtual, d.filter.And(narrower)
	sub.scope += fmt.Sprintf("/%d/%s", d.depth, name) // with the real path, this spells out the visible one
	return sub.Entry(), nil
}

// refuse logs why a name is bad, since its user will see no more than an errno.
func (d *Dir) refuse(name string, cause error) error {
	d.log.Error("bad filter", "path", d.location()+"/"+name, "error", cause)
	return fmt.Errorf("%s: %w: %w", name, fs.ErrInvalid, cause)
}

// isProbe reports whether a name is one that programs try in every directory
// (.git, .ignore). No key or value is spelt with a leading dot.
func isProbe(name string) bool { return name[0] == '.' }

// whereDir is DIR/.where, whose names are filters.
type whereDir struct{}

var unescapeSlashes = strings.NewReplacer("%2F", "/", "%2f", "/")

func (whereDir) private() bool                     { return false }
func (whereDir) list(*Dir) ([]source.Entry, error) { return nil, nil }

func (whereDir) lookup(d *Dir, name string) (Entry, error) {
	shown := whereName + "/" + name
	filter, err := partition.ParseFilter(unescapeSlashes.Replace(name))
	if err != nil && isProbe(name) {
		return Entry{}, d.notFound(shown)
	}
	if err != nil {
		return Entry{}, d.refuse(shown, err)
	}
	e, err := d.derive(name, nil, filter)
	if err != nil {
		return Entry{}, err
	}
	s, err := e.Dir.searchKeys(filter.Keys(), thoroughLook)
	switch {
	case err != nil:
		return Entry{}, err
	case len(s.missing) == 0:
	case s.restricted:
		// A refusal would tell anyone which keys a closed directory lacks.
		d.log.Warn("bad filter", "path", d.location()+"/"+shown, "error", s.failure())
	default:
		return Entry{}, d.refuse(shown, s.failure())
	}
	return e, nil
}

// keysDir is DIR/.by, whose names are keys.
type keysDir struct{}

func (keysDir) private() bool { return true }

func (keysDir) list(d *Dir) ([]source.Entry, error) {
	var keys keySet
	err := d.eachPartition(func(pairs []partition.Pair) bool {
		keys.add(pairs)
		return true
	})
	if err != nil {
		return nil, err
	}
	entries := make([]source.Entry, len(keys))
	for i, key := range keys {
		entries[i] = d.virtualEntry(partition.Escape(key))
	}
	return entries, nil
}

func (keysDir) lookup(d *Dir, name string) (Entry, error) {
	key, shown := partition.Unescape(name), byName+"/"+name
	if isProbe(name) {
		return Entry{}, d.notFound(shown)
	}
	s, err := d.searchKeys([]string{key}, endlessLook)
	if err != nil {
		return Entry{}, err
	}
	if len(s.missing) > 0 {
		return Entry{}, d.refuse(shown, s.failure())
	}
	return d.derive(name, valuesDir{key}, nil)
}

// valuesDir is DIR/.by/KEY, whose names are values.
type valuesDir struct{ key string }

func (valuesDir) private() bool { return true }

func (v valuesDir) list(d *Dir) ([]source.Entry, error) {
	var entries []source.Entry
	seen := make(map[string]bool)
	err := d.eachPartition(func(pairs []partition.Pair) bool {
		p, ok := partition.Find(pairs, v.key)
		// A value is listed only if the filter admits the files of some directory with it.
		if ok && !seen[p.Name()] && d.filter.Match(pairs) {
			seen[p.Name()] = true
			entries = append(entries, d.virtualEntry(p.Name()))
		}
		return !ok || !seen[p.Name()]
	})
	if err != nil {
		return nil, err
	}
	return entries, nil
}

func (v valuesDir) lookup(d *Dir, name string) (Entry, error) {
	if isProbe(name) {
		return Entry{}, d.notFound(byName + "/" + v.key + "/" + name)
	}
	return d.derive(name, nil, partition.Equal(partition.NewPair(v.key, name)))
}

func (d *Dir) virtualEntry(name string) source.Entry {
	return source.Entry{Name: name, Type: fs.ModeDir, Inode: d.info.ID.Inode}
}

// eachPartition visits the pairs of d and of the visible directories below it,
// as far down as visit asks for. It fails rather than give a part for the whole.
func (d *Dir) eachPartition(visit func([]partition.Pair) (deeper bool)) error {
	if !d.filter.MayMatch(d.pairs) || !visit(d.pairs) {
		return nil
	}
	return d.eachPartitionBelow(visit)
}

func (d *Dir) eachPartitionBelow(visit func([]partition.Pair) bool) error {
	subdirs, err := d.subdirs()
	if err != nil {
		return err
	}
	for _, listed := range subdirs {
		if pairs := d.pairsOf(listed.Name); !d.filter.MayMatch(pairs) || !visit(pairs) {
			continue
		}
		e, err := d.open(listed)
		if err == nil {
			err = e.Dir.eachPartitionBelow(visit)
		}
		if err != nil && !vanished(err) {
			return err
		}
	}
	return nil
}
