package fs

import (
	"context"
	"errors"
	iofs "io/fs"
	"syscall"
	"time"

	gofs "github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	"allfs/fs/source"
	"allfs/fs/text"
	"allfs/fs/view"
)

// The size of a text is known only once it is decoded, and no guess is safe:
// programs stop at the stated size, pad up to it, or seek back from it. So every
// program waits for the exact size, except the listers and streamers that
// [callers] knows not to need it.
//
// The kernel keeps one size for each node, whoever asked. A provisional answer
// to one program could therefore cut short the read of another, and so a file is
// a different node before and after it is measured. docs/semantics.md has the
// rules as users see them.

// flavor is the way a node presents its text. It never changes.
type flavor uint8

const (
	// provisional stands in until the text is measured. The kernel caches
	// nothing of it, and only streamers can open it.
	provisional flavor = iota

	// exact has the true size and uses the page cache.
	exact

	// damaged claims more than its good part, so that every reader meets the
	// error, and bypasses the page cache, which takes a short read for the end.
	damaged

	// passthrough lets the kernel read the stored file itself. An inode cannot
	// mix that with cached reads.
	passthrough
)

const (
	pageSize = 4096

	// unknownSize is what a streamer is told, as in sysfs. It is not 0, because
	// splice stops at the stated size without asking.
	unknownSize = 4096

	// minPassthrough is the size from which passthrough repays its setup.
	minPassthrough = 64 << 10
)

func (s *Server) flavorFor(state text.State) flavor {
	switch {
	case !sized(state):
		return provisional
	case state.Damage != nil:
		return damaged
	case state.Plain && state.Size >= minPassthrough && !s.Tree.Remote():
		return passthrough
	}
	return exact
}

// sized reports whether there is a size to tell. An append keeps the node of a
// sound text, whose old size is then still that of a part of it.
func sized(state text.State) bool { return state.Measured || state.Outgrown && state.Damage == nil }

// tell fills in the attributes for a caller, and returns how long the kernel may
// give them to others.
func (n *fileNode) tell(out *fuse.Attr, state text.State, caller need) time.Duration {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.size = n.sizeFor(state, caller)
	n.fill(out, state.Stored, n.size)
	// Reads that pass through are not bound by the size. One that was kept could
	// lie behind what a follower has read, which would look like a truncation.
	if !state.Measured || n.flavor == provisional || n.flavor == passthrough {
		return 0
	}
	return timeout
}

func (n *fileNode) sizeFor(state text.State, caller need) int64 {
	switch guess := n.flavor == provisional && !state.Measured; {
	case guess && caller == lister && n.entry.Kind == view.File:
		return state.Stored.Size
	case guess:
		return unknownSize
	case !sized(state):
		return n.size
	case state.Damage == nil:
		return state.Size
	case n.flavor == exact && state.Size <= n.size:
		return n.size // were it to shrink, a reader further on would see a clean end
	}
	return (state.Size/pageSize + 1) * pageSize
}

// small reports whether the file is cheap enough to decode for any caller.
func (n *fileNode) small(state text.State) bool {
	return n.entry.Kind == view.File && state.Stored.Size <= text.SmallFile && !n.server.Tree.Remote()
}

// settle returns the state of the text, measured unless the caller can do without.
func (n *fileNode) settle(ctx context.Context, opening bool) (text.State, need, error) {
	wait := patiently(ctx)
	defer wait.end()
	state, err := n.text.Glance(wait)
	if err == nil && state.Measured {
		return state, exactSize, n.announce(ctx, state)
	}
	caller := n.server.callers.need(ctx)
	content := caller == lister && !opening && n.flavor != damaged || caller == streamer && n.flavor == provisional
	if err == nil && (n.small(state) || !content) {
		stored := state.Stored
		if state, err = n.text.Measure(wait); errors.Is(err, iofs.ErrPermission) && !opening && n.entry.Kind == view.File {
			return text.State{Stored: stored}, lister, nil // stat needs no right to read
		}
	}
	if n.entry.Kind == view.File && (errors.Is(err, source.ErrChanged) || errors.Is(err, iofs.ErrNotExist)) &&
		!throughHandle(ctx) && caller != streamer && (opening || caller != lister) {
		n.measureSuccessor(wait)
	}
	if err == nil {
		err = n.announce(ctx, state)
	}
	return state, caller, err
}

// measureSuccessor measures the file that now has this node's name. The kernel
// retries an open only once, so after a stale node it must find an exact one.
func (n *fileNode) measureSuccessor(ctx context.Context) {
	entry, err := n.parent.entry.Dir.Lookup(n.name)
	if err != nil || entry.Kind != view.File {
		return
	}
	if t, _, err := entry.Text(ctx, n.server.library); err == nil {
		_, _ = t.Measure(ctx) // the retry meets any error again
	}
}

func (n *fileNode) Getattr(ctx context.Context, _ gofs.FileHandle, out *fuse.AttrOut) syscall.Errno {
	if n.flavor == provisional && throughHandle(ctx) {
		return syscall.ESPIPE // SEEK_END, which would use whatever size was told last
	}
	state, caller, err := n.settle(ctx, false)
	if err != nil {
		return n.errno(err)
	}
	if n.flavor == passthrough && !state.Plain {
		return syscall.ESTALE
	}
	out.SetTimeout(n.tell(&out.Attr, state, caller))
	return 0
}

func (n *fileNode) Open(ctx context.Context, flags uint32) (gofs.FileHandle, uint32, syscall.Errno) {
	if flags&syscall.O_ACCMODE != syscall.O_RDONLY {
		return nil, 0, syscall.EROFS
	}
	state, _, err := n.settle(ctx, true)
	switch {
	case err != nil:
		return nil, 0, n.errno(err)
	case n.flavor == provisional && state.Measured:
		if all, ok := n.text.(*text.Concat); ok {
			n.parent.promise(all, callerOf(ctx).Pid)
		}
		return nil, 0, syscall.ESTALE // the kernel tries again, and finds the exact node
	case n.flavor == exact && state.Damage != nil, n.flavor == damaged && state.Damage == nil, n.flavor == passthrough && !state.Plain:
		return nil, 0, syscall.ESTALE
	}
	return n.open(ctx, state)
}
