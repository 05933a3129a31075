package fs

import (
	"container/list"
	"context"
	"encoding/binary"
	iofs "io/fs"
	"os"
	"syscall"

	"github.com/cespare/xxhash/v2"
	gofs "github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	"allfs/fs/source"
	"allfs/fs/view"
)

// node is what files, directories and symlinks have in common.
type node struct {
	gofs.Inode
	server *Server
	entry  view.Entry
	place  *list.Element // in server.nodes, which guards it
}

var (
	_ gofs.NodeOnForgetter = (*node)(nil)
	_ gofs.NodeStatfser    = (*node)(nil)
	_ gofs.NodeReadlinker  = (*linkNode)(nil)
	_ gofs.NodeGetattrer   = (*linkNode)(nil)
)

// child is any kind of node.
type child interface {
	gofs.InodeEmbedder
	common() *node
}

func (n *node) common() *node { return n }

func (n *node) OnForget() { n.server.nodes.remove(n) }

func (n *node) Statfs(_ context.Context, out *fuse.StatfsOut) syscall.Errno {
	*out = fuse.StatfsOut{Bsize: pageSize, Frsize: pageSize, NameLen: syscall.NAME_MAX}
	return 0
}

// inode returns a number that is the same in every mount of the source. A
// directory has another in each virtual place, or find would see a loop.
func (s *Server) inode(e view.Entry) uint64 {
	scope := e.Scope
	switch e.Kind {
	case view.File, view.Symlink:
		scope = ""
	case view.All:
		scope += "/.all"
	}
	id := e.Info.ID
	if scope == "" && id.Device == s.Tree.Root().ID.Device && id.Inode != 0 {
		return id.Inode
	}
	key := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64([]byte(scope), id.Device), id.Inode)
	return 1<<62 | xxhash.Sum64(key)>>2
}

// fill sets the attributes of a node that has this stored state and size.
func (n *node) fill(out *fuse.Attr, info source.Info, size int64) {
	*out = fuse.Attr{
		Size:    uint64(size),
		Blocks:  uint64(size+511) / 512, // fewer would make cp and tar look for holes
		Blksize: maxRead,
		Mode:    permissions(info.Mode),
		Owner:   fuse.Owner{Uid: info.UID, Gid: info.GID},

		// Two names of one file may read differently, and a filter hides
		// subdirectories. Programs take 1 for "draw no conclusion".
		Nlink: 1,
	}
	if n.entry.Private {
		out.Owner = fuse.Owner{Uid: uint32(os.Geteuid()), Gid: uint32(os.Getegid())}
		if out.Mode = 0o400; n.entry.Kind == view.Directory {
			out.Mode = 0o500
		}
	}
	out.SetTimes(&info.Accessed, &info.Modified, &info.Changed)
}

func permissions(mode iofs.FileMode) uint32 {
	if mode.Type() == iofs.ModeSymlink {
		return 0o777
	}
	bits := uint32(mode.Perm() &^ 0o222)
	if mode&0o070 == 0o020 {
		bits |= 0o020 // without any group bit, the kernel would skip the ACL and its denials
	}
	if mode&iofs.ModeSetuid != 0 {
		bits |= syscall.S_ISUID
	}
	if mode&iofs.ModeSetgid != 0 {
		bits |= syscall.S_ISGID
	}
	if mode&iofs.ModeSticky != 0 {
		bits |= syscall.S_ISVTX
	}
	return bits
}

func typeBits(mode iofs.FileMode) uint32 {
	switch mode.Type() {
	case iofs.ModeDir:
		return syscall.S_IFDIR
	case iofs.ModeSymlink:
		return syscall.S_IFLNK
	}
	return syscall.S_IFREG
}

// linkNode is a symlink, whose target never changes.
type linkNode struct {
	node
	target string
}

func (n *linkNode) Readlink(context.Context) ([]byte, syscall.Errno) { return []byte(n.target), 0 }

func (n *linkNode) Getattr(_ context.Context, _ gofs.FileHandle, out *fuse.AttrOut) syscall.Errno {
	info, err := n.server.Tree.Stat(n.entry.Info)
	n.fill(&out.Attr, info, int64(len(n.target)))
	out.SetTimeout(timeout)
	return n.errno(err)
}
