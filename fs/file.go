package fs

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	gofs "github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	"allfs/fs/text"
)

// fileNode is a text in one flavor. Its Getattr and Open are in sizes.go.
type fileNode struct {
	node
	parent *dirNode
	name   string
	text   text.Text
	flavor flavor

	mu     sync.Mutex
	size   int64     // as last told to the kernel
	cached time.Time // the ctime of a plain file when its pages were last dropped

	announcing sync.Mutex // not mu, which a read that the kernel waits for may need
	announced  int64
	preloaded  bool

	padded atomic.Pointer[time.Time] // when the page cache last read up to the end
}

var (
	_ gofs.NodeGetattrer       = (*fileNode)(nil)
	_ gofs.NodeOpener          = (*fileNode)(nil)
	_ gofs.FileReader          = (*handle)(nil)
	_ gofs.FileReleaser        = (*handle)(nil)
	_ gofs.FilePassthroughFder = passthroughHandle{}
)

func (n *fileNode) open(ctx context.Context, state text.State) (gofs.FileHandle, uint32, syscall.Errno) {
	reader, err := n.text.Open()
	if err != nil {
		return nil, 0, n.errno(err)
	}
	n.server.forecast.opened(n.parent.entry.Dir, n.name)
	h := &handle{node: n, reader: reader}
	if n.flavor == provisional || n.flavor == damaged {
		return h, fuse.FOPEN_DIRECT_IO, 0
	}

	// A plain file keeps its node when it is rewritten, as a real one does.
	flags := uint32(fuse.FOPEN_KEEP_CACHE)
	n.mu.Lock()
	if state.Plain && !n.cached.Equal(state.Stored.Changed) {
		flags, n.cached = 0, state.Stored.Changed
	}
	n.mu.Unlock()
	if n.flavor == passthrough {
		return passthroughHandle{h}, flags, 0
	}
	n.preload(ctx, reader, state)
	return h, flags, 0
}

func (n *fileNode) toldSize() int64 {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.size
}

// handle is an open file.
type handle struct {
	node   *fileNode
	reader text.Reader
	next   atomic.Int64 // where its last direct read ended
}

// passthroughHandle is a type of its own because go-fuse gives the node's
// backing file to every handle that has this method.
type passthroughHandle struct{ *handle }

func (h passthroughHandle) PassthroughFd() (int, bool) { return h.reader.Descriptor() }

func (h *handle) Release(context.Context) syscall.Errno {
	h.reader.Close()
	return 0
}

func (h *handle) Read(ctx context.Context, buf []byte, offset int64) (fuse.ReadResult, syscall.Errno) {
	cached := forPageCache(ctx)
	if cached && h.node.flavor == provisional {
		return nil, syscall.EINVAL // splice and sendfile then fall back to read
	}
	wait := patiently(ctx)
	defer wait.end()
	loan, err := h.reader.Borrow(wait, buf, offset)
	end := offset + int64(loan.Len)
	if _, damage := errors.AsType[*text.DamageError](err); damage && loan.Len > 0 {
		switch whole := loan.Len == len(buf); {
		case cached && whole && end < h.node.toldSize():
			err = nil // the next page will fail
		case !cached && (whole || offset == h.next.Load()):
			// One that reads on will get the error. One that has jumped here,
			// as tail does, would take a short read for the end.
			err = nil
		}
	}
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a lost connection
		loan.Return()
		return nil, h.node.readErrno(err)
	}
	if !cached {
		h.next.Store(end)
	} else if loan.Len < len(buf) {
		h.node.padded.Store(new(time.Now()))
	}
	h.node.server.served.Add(int64(loan.Len))
	if loan.Len == 0 {
		loan.Return() // go-fuse does not call Done on an empty result
	}
	return &reply{loan}, 0
}

// reply lets the kernel copy straight from the block cache.
type reply struct{ loan text.Loan }

func (r *reply) Size() int                       { return r.loan.Len }
func (r *reply) Slices() ([][]byte, fuse.Status) { return r.loan.Slices, fuse.OK }
func (r *reply) Done()                           { r.loan.Return() }

func (r *reply) Bytes(buf []byte) ([]byte, fuse.Status) {
	return fuse.ReadResultVector(r.loan.Slices).Bytes(buf)
}
