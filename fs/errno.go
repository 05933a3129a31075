package fs

import (
	"context"
	"errors"
	iofs "io/fs"
	"syscall"

	"allfs/fs/source"
	"allfs/fs/text"
)

// errno is for an operation on a node. One whose file has left its path is
// stale, which makes the kernel look the path up again.
func (n *node) errno(err error) syscall.Errno {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, source.ErrChanged), errors.Is(err, iofs.ErrNotExist):
		return syscall.ESTALE
	case errors.Is(err, iofs.ErrPermission):
		return syscall.EACCES
	case errors.Is(err, iofs.ErrInvalid): // a bad virtual name, which the view has logged
		return syscall.EINVAL
	}
	return n.readErrno(err)
}

// readErrno is EIO for all but an interrupt, and logs the cause that EIO cannot tell.
func (n *node) readErrno(err error) syscall.Errno {
	if errors.Is(err, context.Canceled) {
		return syscall.EINTR
	}
	if _, logged := errors.AsType[*text.DamageError](err); !logged {
		n.server.Log.Error("cannot read", "path", n.server.Tree.Location(n.entry.Info), "cause", err)
	}
	return syscall.EIO
}
