// Package view is the tree that users see: a source with its names decoded, its
// sidecars hidden and its partitions filtered, and with the virtual entries
// .where, .by and .all in every directory.
//
// The view is live, and safe for concurrent use. It checks no permissions: it
// tells the owner and mode of everything, and its caller enforces them.
package view

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"
	"strings"

	"allfs/conf"
	"allfs/fs/source"
	"allfs/partition"
)

// Kind says what an [Entry] is.
type Kind uint8

const (
	File Kind = iota
	Directory
	Symlink
	All // every file below a directory, as one
)

// Entry is something in the visible tree.
type Entry struct {
	Kind Kind

	// Info is the stored file. For a virtual entry it is the real directory
	// that the entry is a view of.
	Info source.Info

	// Parent is the real directory that holds the entry, as it was when it was
	// looked up.
	Parent source.Info

	// Dir is the directory itself, or for All the one to [Dir.Walk].
	Dir *Dir

	// Partitions are the keys of the entry, outermost first. They are shared
	// and must not be changed.
	Partitions []partition.Pair

	// Scope is empty in the plain tree. Elsewhere it tells apart the places
	// where the same Info appears.
	Scope string

	// Private marks an entry that draws on files whatever their permissions,
	// and is therefore for the mounting user alone.
	Private bool

	in *Dir // where it was found
}

// view is what all directories of one tree share.
type view struct {
	tree    source.Tree
	cfg     *conf.Config
	log     *slog.Logger
	renames renameCache
}

// Dir is a visible directory. It is immutable and holds no descriptor.
type Dir struct {
	*view
	parent  *Dir // what ".." leads to; nil for the root
	info    source.Info
	depth   int // real directories below the root
	pairs   []partition.Pair
	filter  *partition.Filter // the mount's, narrowed by each .where and .by on the way
	scope   string
	virtual virtualDir // nil if it shows the entries of info
}

// New returns the root of the visible tree.
func New(tree source.Tree, cfg *conf.Config, log *slog.Logger) *Dir {
	root := tree.Root()
	return &Dir{
		view:   &view{tree: tree, cfg: cfg, log: log},
		info:   root,
		pairs:  partition.FromPath(tree.Location(root)),
		filter: cfg.Filter,
	}
}

// Entry returns the directory as an entry, which is how to get that of the root.
func (d *Dir) Entry() Entry {
	e := Entry{Kind: Directory, Info: d.info, Parent: d.info, Dir: d, Partitions: d.pairs, Scope: d.scope, in: d.parent}
	if d.parent != nil {
		e.Parent = d.parent.info
	}
	e.Private = d.virtual != nil && d.virtual.private()
	return e
}

// Stat returns the present state of the real directory.
func (d *Dir) Stat() (source.Info, error) { return d.tree.Stat(d.info) }

// Lookup finds a visible name, or fails with fs.ErrNotExist. A bad expression or
// an unknown key is logged, and fails with fs.ErrInvalid.
func (d *Dir) Lookup(name string) (Entry, error) {
	if !isName(name) {
		return Entry{}, d.notFound(name)
	}
	if d.virtual != nil {
		return d.virtual.lookup(d, name)
	}
	e, err := d.lookupReal(name)
	if errors.Is(err, fs.ErrNotExist) && isVirtual(name) {
		return d.lookupVirtual(name)
	}
	return e, err
}

func (d *Dir) lookupReal(name string) (Entry, error) {
	// Ask the filter first, so that an excluded partition costs no request.
	if !d.admits(name, fs.ModeDir) && !d.admitsFiles() {
		return Entry{}, d.notFound(name)
	}
	info, err := d.lookupSource(name)
	if err != nil {
		return Entry{}, err
	}
	stored := source.Entry{Name: baseName(info), Type: info.Mode.Type()}
	hidden, err := d.hides(stored, d.exists)
	if err != nil {
		return Entry{}, err
	}
	if hidden || !d.admits(stored.Name, stored.Type) {
		return Entry{}, d.notFound(name)
	}
	return d.child(info), nil
}

// Named returns the entry of a file that the user named, by its name in the
// source and even if it is hidden, and whether the filter admits it.
func (d *Dir) Named(name string) (e Entry, admitted bool, err error) {
	info, err := d.tree.Lookup(d.info, name)
	if err != nil {
		return Entry{}, false, err
	}
	return d.child(info), d.admits(name, info.Mode.Type()), nil
}

// List returns the visible names in byte order, without the virtual entries.
func (d *Dir) List() ([]source.Entry, error) {
	entries, err := d.listUnsorted()
	slices.SortFunc(entries, func(a, b source.Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, err
}

func (d *Dir) listUnsorted() ([]source.Entry, error) {
	if d.virtual != nil {
		return d.virtual.list(d)
	}
	stored, err := d.tree.List(d.info)
	if err != nil {
		return nil, err
	}
	entries := d.visible(stored)
	if d.cfg.DecodedNames {
		renames, err := d.decodeNames(d.info, stored)
		if err != nil {
			return nil, err
		}
		for i := range entries {
			entries[i].Name = renames.shown(entries[i].Name)
		}
	}
	return entries, nil
}

// visible returns a copy of a listing without what is hidden or filtered out.
func (d *Dir) visible(stored []source.Entry) []source.Entry {
	files := d.admitsFiles()
	return slices.DeleteFunc(d.unhidden(stored), func(e source.Entry) bool {
		if e.Type.IsRegular() {
			return !files
		}
		return !d.admits(e.Name, e.Type)
	})
}

func (d *Dir) admitsFiles() bool { return d.filter.Match(d.pairs) }

// admits applies the filter to an entry. A symlink counts as a directory if its
// name gives a key, as when a partition has moved to another disk.
func (d *Dir) admits(name string, kind fs.FileMode) bool {
	if kind.IsRegular() {
		return d.admitsFiles()
	}
	pairs := d.pairsOf(name)
	if !kind.IsDir() && len(pairs) == len(d.pairs) {
		return d.admitsFiles()
	}
	return d.filter.MayMatch(pairs)
}

// pairsOf returns the pairs of a subdirectory.
func (d *Dir) pairsOf(name string) []partition.Pair {
	return d.cfg.Partitions.Enter(d.pairs, d.depth, name)
}

func (d *Dir) child(info source.Info) Entry {
	if info.Mode.IsDir() {
		sub := *d
		sub.parent, sub.info, sub.depth, sub.pairs = d, info, d.depth+1, d.pairsOf(baseName(info))
		return sub.Entry()
	}
	e := Entry{Kind: File, Info: info, Parent: d.info, Partitions: d.pairs, Scope: d.scope, in: d}
	if !info.Mode.IsRegular() {
		e.Kind = Symlink
	}
	return e
}

// open returns the entry for a name that a listing gave a while ago.
func (d *Dir) open(listed source.Entry) (Entry, error) {
	info, err := d.tree.Lookup(d.info, listed.Name)
	if err != nil {
		return Entry{}, err
	}
	if info.Mode.Type() != listed.Type {
		return Entry{}, fmt.Errorf("%s: %w", d.tree.Location(info), source.ErrChanged)
	}
	return d.child(info), nil
}

func (d *Dir) location() string { return d.tree.Location(d.info) }

func (d *Dir) notFound(name string) error {
	return &fs.PathError{Op: "lookup", Path: d.location() + "/" + name, Err: fs.ErrNotExist}
}

func baseName(info source.Info) string {
	return info.Path[strings.LastIndexByte(info.Path, '/')+1:]
}
