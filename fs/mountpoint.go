package fs

import (
	"bytes"
	"errors"
	"fmt"
	iofs "io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
)

const (
	device  = "/dev/fuse"
	subtype = "allfs"
)

// Resolve returns the absolute path without symlinks of something that need not
// exist, or that is the mountpoint of a daemon that died.
func Resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, iofs.ErrNotExist) || errors.Is(err, unix.ENOTCONN) {
		if resolved, err = Resolve(filepath.Dir(path)); err == nil {
			resolved = filepath.Join(resolved, filepath.Base(path))
		}
	}
	return resolved, err
}

// Within reports whether a resolved path is dir or lies below it.
func Within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// mounted returns the device of the top mount at a resolved path, as
// MAJOR:MINOR, or nothing if that mount is not of allfs.
func mounted(path string) (string, error) {
	mounts, err := mountinfo.GetMounts(func(m *mountinfo.Info) (skip, stop bool) { return m.Mountpoint != path, false })
	if len(mounts) == 0 || mounts[len(mounts)-1].FSType != "fuse."+subtype {
		return "", err
	}
	top := mounts[len(mounts)-1]
	return fmt.Sprintf("%d:%d", top.Major, top.Minor), err
}

// ClearStale makes sure that allfs is not mounted at a resolved path. It reports
// whether it removed a mount whose daemon had died.
func ClearStale(path string) (bool, error) {
	if dev, err := mounted(path); err != nil || dev == "" {
		return false, err
	}
	// Unlike stat, statfs is never answered from the kernel's cache.
	if err := unix.Statfs(path, new(unix.Statfs_t)); !errors.Is(err, unix.ENOTCONN) && !errors.Is(err, unix.ECONNABORTED) {
		return false, fmt.Errorf("allfs is already mounted on %s; run `allfs unmount` on it first", path)
	}
	return true, Unmount(path, true)
}

// Unmount unmounts allfs from a resolved path. If lazy, it does so even while
// files are open.
func Unmount(path string, lazy bool) error {
	if dev, err := mounted(path); err != nil {
		return err
	} else if dev == "" {
		return fmt.Errorf("allfs is not mounted on %s", path)
	}
	flags, options := 0, "-u"
	if lazy {
		flags, options = unix.MNT_DETACH, "-uz"
	}
	if os.Geteuid() == 0 {
		err := unix.Unmount(path, flags)
		if errors.Is(err, unix.EBUSY) {
			return fmt.Errorf("%s is in use; see by whom with `fuser -vm`, or add --lazy", path)
		} else if err != nil {
			return &iofs.PathError{Op: "unmount", Path: path, Err: err}
		}
		return nil
	}
	if out, err := exec.Command("fusermount3", options, "--", path).CombinedOutput(); err != nil {
		return fmt.Errorf("cannot unmount %s: %w: %s", path, err, bytes.TrimSpace(out))
	}
	return nil
}

// explainMountError adds the likely cause and its cure.
func explainMountError(err error, allowOther bool) error {
	deviceErr := unix.Access(device, unix.R_OK|unix.W_OK)
	_, noHelper := errors.AsType[*exec.Error](err)
	var cure string
	switch {
	case errors.Is(deviceErr, iofs.ErrNotExist), errors.Is(err, unix.ENODEV):
		cure = "this machine has no FUSE: run `modprobe fuse`, or start the container with --device /dev/fuse --cap-add SYS_ADMIN"
	case deviceErr != nil:
		cure = "this user may not open " + device + ": it should have mode 0666"
	case noHelper:
		cure = "fusermount3 is missing: install the package fuse3"
	case errors.Is(err, unix.EPERM):
		cure = "mounting is not permitted here: start the container with --device /dev/fuse --cap-add SYS_ADMIN"
	case allowOther && os.Geteuid() != 0:
		cure = "allow_other needs the line user_allow_other in /etc/fuse.conf"
	default:
		cure = "check that you own the mountpoint and may write to it"
	}
	return fmt.Errorf("cannot mount (%s): %s; `allfs cat` works without FUSE", strings.TrimSpace(err.Error()), cure)
}
