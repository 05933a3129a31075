package fs

import (
	"context"
	"errors"
	iofs "io/fs"
	"maps"
	"math"
	"sync"
	"syscall"
	"time"

	gofs "github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	"allfs/fs/source"
	"allfs/fs/text"
	"allfs/fs/view"
)

type dirNode struct {
	node

	mu       sync.Mutex
	all      *text.Concat       // the present .all
	promised map[uint32]promise // by process
}

// A promise keeps a .all that a process has waited for, so that the kernel's
// one retry of its open finds it, however busy the directory is.
type promise struct {
	all   *text.Concat
	until time.Time
}

var (
	_ gofs.NodeGetattrer      = (*dirNode)(nil)
	_ gofs.NodeLookuper       = (*dirNode)(nil)
	_ gofs.NodeOpendirHandler = (*dirNode)(nil)
	_ gofs.FileReaddirenter   = (*listing)(nil)
	_ gofs.FileSeekdirer      = (*listing)(nil)
)

func (d *dirNode) Getattr(_ context.Context, _ gofs.FileHandle, out *fuse.AttrOut) syscall.Errno {
	info, err := d.entry.Dir.Stat()
	d.fill(&out.Attr, info, info.Size)
	out.SetTimeout(timeout)
	return d.errno(err)
}

func (d *dirNode) Lookup(ctx context.Context, name string, out *fuse.EntryOut) (*gofs.Inode, syscall.Errno) {
	c, err := d.lookup(ctx, name, out)
	// A file that is replaced in this very moment deserves another look.
	for try := 0; try < 3 && errors.Is(err, source.ErrChanged); try++ {
		c, err = d.lookup(ctx, name, out)
	}
	if errors.Is(err, iofs.ErrNotExist) {
		return nil, syscall.ENOENT
	} else if err != nil {
		return nil, d.errno(err)
	}
	n := c.common()
	if n.StableAttr().Gen == 0 {
		// go-fuse merges nodes whose StableAttr are equal, so each has its own Gen.
		mode := typeBits(n.entry.Info.Mode)
		if n.entry.Kind == view.All {
			mode = syscall.S_IFREG
		}
		d.NewInode(ctx, c, gofs.StableAttr{Mode: mode, Ino: d.server.inode(n.entry), Gen: d.server.generation.Add(1)})
	}
	d.server.nodes.touch(n)
	return &n.Inode, 0
}

// lookup returns the node that the name has had so far, if it still fits.
func (d *dirNode) lookup(ctx context.Context, name string, out *fuse.EntryOut) (child, error) {
	entry, err := d.entry.Dir.Lookup(name)
	if err != nil {
		return nil, err
	}
	if entry.Private && !mounter(callerOf(ctx)) {
		return nil, iofs.ErrPermission // stat needs no right to read, and a size would tell too much
	}
	var old gofs.InodeEmbedder
	if inode := d.GetChild(name); inode != nil {
		if n := inode.Operations().(child).common(); n.entry.Info.ID == entry.Info.ID && n.entry.Scope == entry.Scope {
			old = inode.Operations()
		}
	}
	if !entry.Private || !d.server.Config.AllowOther { // all users share the kernel's names
		out.SetEntryTimeout(timeout)
	}
	out.SetAttrTimeout(timeout)

	switch entry.Kind {
	case view.Directory:
		dir, ok := old.(*dirNode)
		if !ok {
			dir = &dirNode{node: node{server: d.server, entry: entry}}
		}
		dir.fill(&out.Attr, entry.Info, entry.Info.Size)
		return dir, nil

	case view.Symlink:
		target, err := d.entry.Dir.Readlink(entry)
		link, ok := old.(*linkNode)
		if !ok || link.target != target {
			link = &linkNode{node: node{server: d.server, entry: entry}, target: target}
		}
		link.fill(&out.Attr, entry.Info, int64(len(target)))
		return link, err
	}

	t, state, err := d.textOf(ctx, entry)
	if err != nil {
		return nil, err
	}
	file, ok := old.(*fileNode)
	flavor := d.server.flavorFor(state)
	// While a file grows, the kernel ignores most answers, even one with a new mode.
	if !ok || file.text != t || file.flavor != flavor || !sameRights(file.entry.Info, entry.Info) {
		file = &fileNode{node: node{server: d.server, entry: entry}, parent: d, name: name, text: t, flavor: flavor, announced: state.Size}
	} else if err := file.announce(ctx, state); err != nil {
		return nil, err
	}
	out.SetAttrTimeout(file.tell(&out.Attr, state, lister))
	if flavor == provisional {
		out.SetEntryTimeout(0)
	}
	return file, nil
}

func sameRights(a, b source.Info) bool { return a.Mode == b.Mode && a.UID == b.UID && a.GID == b.GID }

func (d *dirNode) textOf(ctx context.Context, entry view.Entry) (text.Text, text.State, error) {
	if entry.Kind == view.File {
		// A glance is short, so it runs to its end whatever signal comes.
		return entry.Text(context.Background(), d.server.library)
	}
	all := d.concat(entry, callerOf(ctx).Pid)
	return all, all.State(), nil
}

func (d *dirNode) concat(entry view.Entry, pid uint32) *text.Concat {
	d.mu.Lock()
	maps.DeleteFunc(d.promised, func(_ uint32, p promise) bool { return time.Now().After(p.until) })
	all, promised := d.all, d.promised[pid].all
	d.mu.Unlock()
	if promised != nil {
		return promised
	} else if all != nil && all.Current() {
		return all
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.all == all {
		d.all = entry.Concat(d.server.library)
	}
	return d.all
}

func (d *dirNode) promise(all *text.Concat, pid uint32) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.promised == nil {
		d.promised = map[uint32]promise{}
	}
	d.promised[pid] = promise{all, time.Now().Add(timeout)}
}

func (d *dirNode) OpendirHandle(context.Context, uint32) (gofs.FileHandle, uint32, syscall.Errno) {
	return &listing{dir: d}, 0, 0
}

// listing is an open directory. It lists when it is first read, and again after a rewind.
type listing struct {
	dir     *dirNode
	entries []source.Entry
	next    int
}

func (l *listing) Readdirent(context.Context) (*fuse.DirEntry, syscall.Errno) {
	d := l.dir
	if l.entries == nil {
		entries, err := d.entry.Dir.List()
		if err != nil {
			return nil, d.errno(err)
		}
		l.entries = append([]source.Entry{{Name: ".", Type: iofs.ModeDir}, {Name: "..", Type: iofs.ModeDir}}, entries...)
		if !d.server.Tree.Remote() { // where a lookup decodes nothing
			d.server.forecast.listed(d.entry.Dir, l.entries[2:])
		}
	}
	if l.next >= len(l.entries) {
		return nil, 0
	}
	e := l.entries[l.next]
	l.next++
	return &fuse.DirEntry{Name: e.Name, Mode: typeBits(e.Type), Ino: d.inodeOf(e), Off: uint64(l.next)}, 0
}

// inodeOf is what stat will say, except for a mountpoint or a virtual directory.
func (d *dirNode) inodeOf(e source.Entry) uint64 {
	if _, parent := d.Parent(); e.Name == ".." && parent != nil {
		return parent.StableAttr().Ino
	} else if e.Name == "." || e.Name == ".." {
		return d.StableAttr().Ino
	}
	return d.server.inode(view.Entry{Info: source.Info{ID: source.ID{Device: d.entry.Info.ID.Device, Inode: e.Inode}}})
}

func (l *listing) Seekdir(_ context.Context, offset uint64) syscall.Errno {
	if offset > math.MaxInt32 {
		return syscall.EINVAL
	}
	if l.next = int(offset); offset == 0 {
		l.entries = nil
	}
	return 0
}
