package fs

import (
	"context"
	"slices"
	"time"

	"allfs/fs/text"
)

// announce gives the kernel the size of a text that has grown, ahead of any
// answer that holds it. An answer alone is not safe for a node that uses the
// page cache:
//
//   - The kernel raises the size first and then drops the old last page, whose
//     padding a reader in between would get as text.
//   - It ignores an answer if another came in since the request, such as the old
//     size for a lister. Sendfile would then stop there.
//
// Storing the last byte raises the size too, and makes the kernel ignore every
// answer that is under way.
func (n *fileNode) announce(ctx context.Context, state text.State) error {
	if n.flavor != exact || !sized(state) {
		return nil
	}
	n.announcing.Lock()
	defer n.announcing.Unlock()
	// The notification fails if the kernel has forgotten the node.
	if state.Size > n.announced && n.NotifyContent(n.announced, 0) == 0 && state.Damage == nil {
		n.letReadersLeave()
		if err := n.storeByte(ctx, state.Size-1); err != nil && !state.Plain { // which may be shorter again
			return err
		}
	}
	n.announced = state.Size
	return nil
}

// letReadersLeave gives way to a reader that has waited for the old last page.
// It still holds that page after the kernel has dropped it, and looks at the size
// only once it runs again. The kernel does not tell when that is, so this makes
// the race rare and cannot rule it out.
func (n *fileNode) letReadersLeave() {
	const recent, grace = 250 * time.Millisecond, 50 * time.Millisecond
	if at := n.padded.Load(); at != nil && time.Since(*at) < recent {
		time.Sleep(grace)
	}
}

func (n *fileNode) storeByte(ctx context.Context, offset int64) error {
	reader, err := n.text.Open()
	if err != nil {
		return err
	}
	defer reader.Close()
	wait := patiently(ctx)
	defer wait.end()
	loan, err := reader.Borrow(wait, make([]byte, 1), offset)
	defer loan.Return()
	if loan.Len == 0 {
		return err
	}
	if errno := n.WriteCache(offset, slices.Concat(loan.Slices...)); errno != 0 {
		return errno
	}
	return nil
}
