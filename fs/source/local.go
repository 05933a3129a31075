package source

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// local is a directory on this machine. It reaches everything from one held
// descriptor, so it keeps working when the directory is renamed.
type local struct {
	fd      int
	dir     string // absolute, without symlinks
	root    Info
	writers writers
}

func openLocal(dir string) (Tree, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	fd, err := retry(func() (int, error) { return unix.Open(dir, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0) })
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: dir, Err: err}
	}
	root, err := statAt(fd, "", ".")
	if err != nil {
		unix.Close(fd)
		return nil, &fs.PathError{Op: "stat", Path: dir, Err: err}
	}
	return &local{fd: fd, dir: dir, root: root}, nil
}

func (t *local) Root() Info                { return t.root }
func (t *local) Location(info Info) string { return filepath.Join(t.dir, info.Path) }
func (t *local) Remote() bool              { return false }
func (t *local) Traffic() Traffic          { return Traffic{} }
func (t *local) Close() error              { return unix.Close(t.fd) }

func (t *local) fail(op string, info Info, err error) error {
	return &fs.PathError{Op: op, Path: t.Location(info), Err: err}
}

// open opens what info describes and nothing else, and returns its present state.
func (t *local) open(info Info, flags int) (int, Info, error) {
	fd, err := openBeneath(t.fd, info.Path, flags)
	if errors.Is(err, unix.ELOOP) || errors.Is(err, unix.ENOTDIR) {
		err = ErrChanged
	}
	if err != nil {
		return -1, Info{}, t.fail("open", info, err)
	}
	now, err := statAt(fd, "", info.Path)
	if err == nil && (now.ID != info.ID || now.Mode.Type() != info.Mode.Type()) {
		err = ErrChanged
	}
	if err != nil {
		unix.Close(fd)
		return -1, Info{}, t.fail("open", info, err)
	}
	return fd, now, nil
}

// openBeneath opens a path below a directory without following any symlink.
func openBeneath(dir int, name string, flags int) (int, error) {
	flags |= unix.O_NOFOLLOW | unix.O_CLOEXEC
	how := unix.OpenHow{Flags: uint64(flags), Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS}
	fd, err := retry(func() (int, error) { return unix.Openat2(dir, name, &how) })
	// Linux before 5.6 lacks openat2, and some seccomp filters deny it.
	if errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENAMETOOLONG) {
		return openByComponent(dir, name, flags)
	}
	return fd, err
}

func openByComponent(dir int, name string, flags int) (int, error) {
	first, rest, deeper := strings.Cut(name, "/")
	if !deeper {
		return retry(func() (int, error) { return unix.Openat(dir, name, flags, 0) })
	}
	sub, err := openByComponent(dir, first, unix.O_PATH|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC)
	if err != nil {
		return -1, err
	}
	defer unix.Close(sub)
	return openByComponent(sub, rest, flags)
}

func (t *local) Lookup(dir Info, name string) (Info, error) {
	child := Info{Path: path.Join(dir.Path, name)}
	if name == "" || name == "." || name == ".." || strings.ContainsAny(name, "/\x00") {
		return Info{}, t.fail("look up", dir, unix.ENOENT)
	}
	fd, _, err := t.open(dir, unix.O_PATH)
	if err != nil {
		return Info{}, err
	}
	defer unix.Close(fd)
	info, err := statAt(fd, name, child.Path)
	if errors.Is(err, unix.ENAMETOOLONG) || err == nil && !shown(info.Mode) {
		err = unix.ENOENT
	}
	if err != nil {
		return Info{}, t.fail("look up", child, err)
	}
	return info, nil
}

func shown(mode fs.FileMode) bool { return mode.Type()&fs.ModeIrregular == 0 }

func (t *local) Stat(info Info) (Info, error) {
	fd, now, err := t.open(info, unix.O_PATH)
	if err != nil {
		return Info{}, err
	}
	return now, unix.Close(fd)
}

func (t *local) List(dir Info) ([]Entry, error) {
	fd, _, err := t.open(dir, unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	// Package os drops the inode numbers, which readdir must pass on.
	var entries []Entry
	buf := make([]byte, 16<<10)
	for {
		n, err := retry(func() (int, error) { return unix.Getdents(fd, buf) })
		if err != nil {
			return nil, t.fail("list", dir, err)
		}
		if n == 0 {
			return entries, nil
		}
		if entries, err = appendEntries(entries, fd, buf[:n]); err != nil {
			return nil, t.fail("list", dir, err)
		}
	}
}

// appendEntries parses records of type linux_dirent64; see getdents(2).
func appendEntries(entries []Entry, dir int, records []byte) ([]Entry, error) {
	for len(records) > 0 {
		record := records[:binary.NativeEndian.Uint16(records[16:])]
		records = records[len(record):]
		name, _, _ := bytes.Cut(record[19:], []byte{0})
		entry := Entry{Name: string(name), Inode: binary.NativeEndian.Uint64(record), Type: fileType(uint32(record[18]) << 12)}
		if record[18] == unix.DT_UNKNOWN {
			info, err := statAt(dir, entry.Name, "")
			if errors.Is(err, fs.ErrNotExist) {
				continue
			} else if err != nil {
				return nil, err
			}
			entry.Type = info.Mode.Type()
		}
		if entry.Name != "." && entry.Name != ".." && shown(entry.Type) {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func (t *local) Readlink(info Info) (string, error) {
	fd, _, err := t.open(info, unix.O_PATH)
	if err != nil {
		return "", err
	}
	defer unix.Close(fd)
	buf := make([]byte, unix.PathMax)
	n, err := retry(func() (int, error) { return unix.Readlinkat(fd, "", buf) })
	if err != nil {
		return "", t.fail("readlink", info, err)
	}
	return string(buf[:n]), nil
}

func (t *local) ACL(info Info) ([]byte, error) {
	if info.Mode.Type() == fs.ModeSymlink {
		return nil, nil
	}
	fd, _, err := t.open(info, unix.O_PATH)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	// fgetxattr refuses a descriptor of O_PATH, the one kind that needs no
	// right to read.
	link := "/proc/self/fd/" + strconv.Itoa(fd)
	get := func(buf []byte) (int, error) {
		return retry(func() (int, error) { return unix.Getxattr(link, "system.posix_acl_access", buf) })
	}
	var acl []byte
	n, err := get(nil)
	if err == nil {
		acl = make([]byte, n+1)
		n, err = get(acl)
	}
	switch {
	case errors.Is(err, unix.ENODATA), errors.Is(err, unix.EOPNOTSUPP):
		return nil, nil
	case err != nil:
		return nil, t.fail("read the ACL of", info, err)
	}
	return acl[:n], nil
}

func (t *local) Open(info Info) (File, error) {
	// O_NONBLOCK, in case a FIFO has taken the name.
	fd, _, err := t.open(info, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY)
	if err != nil {
		return nil, err
	}
	// Cleared again, or package os would try to poll the file.
	if _, err := unix.FcntlInt(uintptr(fd), unix.F_SETFL, 0); err != nil {
		unix.Close(fd)
		return nil, t.fail("open", info, err)
	}
	return &localFile{File: os.NewFile(uintptr(fd), t.Location(info)), tree: t, path: info.Path, fd: fd}, nil
}

type localFile struct {
	*os.File
	tree *local
	path string
	fd   int
}

func (f *localFile) Descriptor() (int, bool) { return f.fd, true }

func (f *localFile) Stat() (info Info, err error) {
	var conn syscall.RawConn
	if conn, err = f.SyscallConn(); err != nil {
		return Info{}, err
	}
	if closed := conn.Control(func(fd uintptr) { info, err = statAt(int(fd), "", f.path) }); closed != nil {
		return Info{}, closed
	}
	return info, err
}

func (f *localFile) Writing() bool {
	info, err := f.Stat()
	return err == nil && f.tree.writers.has(info)
}

// retry repeats a call that a signal interrupted, as network filesystems allow.
func retry(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}
