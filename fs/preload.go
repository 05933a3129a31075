package fs

import (
	"context"
	"sync"

	"allfs/fs/text"
)

// maxPreload is the longest text that the kernel gets before it asks.
const maxPreload = 256 << 10

var preloadBuffers = sync.Pool{New: func() any { return new([maxPreload]byte) }}

// preload puts the text of a small file, which its lookup has decoded, into the
// page cache at the first open. That spares the reader one request in three.
// After any failure, the request is made after all.
func (n *fileNode) preload(ctx context.Context, reader text.Reader, state text.State) {
	if !n.small(state) || state.Plain || !state.Measured || state.Size == 0 || state.Size > maxPreload {
		return
	}
	n.announcing.Lock()
	defer n.announcing.Unlock()
	if n.preloaded || n.announced != state.Size {
		return
	}
	n.preloaded = true
	buf := preloadBuffers.Get().(*[maxPreload]byte)
	defer preloadBuffers.Put(buf)
	wait := patiently(ctx)
	defer wait.end()
	loan, err := reader.Borrow(wait, buf[:state.Size], 0)
	defer loan.Return()
	if err == nil && len(loan.Slices) == 1 && n.WriteCache(0, loan.Slices[0]) == 0 {
		n.server.served.Add(state.Size)
	}
}
