package fs

import (
	"context"
	"sync"

	"github.com/hanwen/go-fuse/v2/fuse"
)

// wire passes on two facts of a request that go-fuse's nodes do not get to see,
// and turns off operations whose defaults would be wrong here.
type wire struct{ fuse.RawFileSystem }

// marked holds the requests in flight that have such a fact. A request is known
// by its cancel channel, the one thing of its own that reaches the node.
var marked sync.Map

func mark(cancel <-chan struct{}) (unmark func()) {
	marked.Store(cancel, nil)
	return func() { marked.Delete(cancel) }
}

func isMarked(ctx context.Context) bool {
	_, ok := marked.Load(ctx.Done())
	return ok
}

// throughHandle reports whether a GETATTR is for a seek or a read, not a stat.
func throughHandle(ctx context.Context) bool { return isMarked(ctx) }

func (w wire) GetAttr(cancel <-chan struct{}, in *fuse.GetAttrIn, out *fuse.AttrOut) fuse.Status {
	if in.Flags()&fuse.FUSE_GETATTR_FH != 0 {
		defer mark(cancel)()
	}
	return w.RawFileSystem.GetAttr(cancel, in, out)
}

// forPageCache reports whether a READ fills the page cache rather than a
// program's buffer.
func forPageCache(ctx context.Context) bool { return isMarked(ctx) }

func (w wire) Read(cancel <-chan struct{}, in *fuse.ReadIn, buf []byte) (fuse.ReadResult, fuse.Status) {
	if in.ReadFlags&fuse.READ_LOCKOWNER == 0 {
		defer mark(cancel)()
	}
	return w.RawFileSystem.Read(cancel, in, buf)
}

// Lseek leaves SEEK_HOLE and SEEK_DATA to the kernel, which asks for the size
// through the handle.
func (wire) Lseek(<-chan struct{}, *fuse.LseekIn, *fuse.LseekOut) fuse.Status { return fuse.ENOSYS }

// Statx makes the kernel use GETATTR, so that sizes have one way out.
func (wire) Statx(<-chan struct{}, *fuse.StatxIn, *fuse.StatxOut) fuse.Status { return fuse.ENOSYS }

// Flush spares each close a request.
func (wire) Flush(<-chan struct{}, *fuse.FlushIn) fuse.Status { return fuse.ENOSYS }

// Fsync makes the kernel report success: there is nothing to write.
func (wire) Fsync(<-chan struct{}, *fuse.FsyncIn) fuse.Status { return fuse.ENOSYS }
