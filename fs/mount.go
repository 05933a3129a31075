// Package fs serves a view of a source through FUSE. It alone speaks errno, and
// it holds the policy that keeps sizes true although stat must answer before
// anything is decoded: see sizes.go.
package fs

import (
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	gofs "github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"allfs/conf"
	"allfs/fs/source"
	"allfs/fs/text"
	"allfs/fs/view"
)

const (
	// timeout is how long the kernel may keep a name or attributes. With what
	// the layers below keep, a change shows within a second.
	timeout = 400 * time.Millisecond

	// maxRead is the largest read that the kernel sends, and the size that
	// programs are advised to use.
	maxRead = 1 << 20
)

// Options say what to mount.
type Options struct {
	Tree    source.Tree
	Config  *conf.Config
	Log     *slog.Logger
	Version string

	// Problems returns the last warnings and errors of Log, oldest first.
	Problems func() []Problem
}

// Server is a mounted filesystem.
type Server struct {
	Options
	mountpoint string
	device     string // tells this mount from a later one on the same mountpoint
	started    time.Time
	fuse       *fuse.Server
	library    *text.Library
	callers    callers
	nodes      nodeList
	forecast   forecast
	generation atomic.Uint64
	served     atomic.Int64
}

// Mount returns once the filesystem is usable. The mountpoint must be absolute.
func Mount(mountpoint string, o Options) (*Server, error) {
	library, err := text.NewLibrary(o.Tree, o.Config, o.Log)
	if err != nil {
		return nil, err
	}
	s := &Server{Options: o, mountpoint: mountpoint, started: time.Now(), library: library, callers: newCallers(o.Config)}
	s.forecast.library = library
	top := view.New(o.Tree, o.Config, o.Log)
	top.Check()

	root := &dirNode{node: node{server: s, entry: top.Entry()}}
	s.nodes.root = &root.Inode
	options := &gofs.Options{
		MountOptions:    s.mountOptions(),
		NullPermissions: true,
		RootStableAttr:  &gofs.StableAttr{Ino: s.inode(root.entry)},
		Logger:          slog.NewLogLogger(o.Log.Handler(), slog.LevelWarn),
	}
	if s.fuse, err = fuse.NewServer(wire{gofs.NewNodeFS(root, options)}, mountpoint, &options.MountOptions); err != nil {
		return nil, explainMountError(err, o.Config.AllowOther)
	}
	closeDeviceOnExec()
	go s.fuse.Serve()
	if err = s.fuse.WaitMount(); err == nil {
		s.device, err = mounted(mountpoint)
	}
	if err != nil {
		_ = Unmount(mountpoint, true) // the first error is the one to tell
		return nil, err
	}
	s.widenReadAhead()
	return s, nil
}

func (s *Server) mountOptions() fuse.MountOptions {
	options := []string{"ro", "nosuid", "nodev", "default_permissions"}
	if s.Config.NoExec {
		options = append(options, "noexec")
	}
	return fuse.MountOptions{
		Name:              subtype,
		FsName:            s.Tree.Location(s.Tree.Root()),
		Options:           options,
		AllowOther:        s.Config.AllowOther,
		EnableAcl:         true,
		DirectMountStrict: os.Geteuid() == 0,
		DirectMountFlags:  unix.MS_RDONLY,
		MaxWrite:          maxRead,
		MaxBackground:     64,
		MaxStackDepth:     2, // for a source on overlayfs

		// READDIRPLUS would make plain ls look at every file, and splice helps
		// only with replies that lie in a file.
		DisableReadDirPlus: true,
		DisableSplice:      true,

		Logger: slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
		PanicHandler: func(cause any) fuse.Status {
			s.Log.Error("a request crashed, which is a bug in allfs", "cause", cause, "stack", string(debug.Stack()))
			return fuse.EIO
		},
	}
}

// closeDeviceOnExec mends go-fuse's direct mount. A loader's program that
// inherited the device would keep readers waiting after this process died.
func closeDeviceOnExec() {
	links, _ := filepath.Glob("/proc/self/fd/*") // fails only for a bad pattern
	for _, link := range links {
		if target, _ := os.Readlink(link); target == device {
			fd, _ := strconv.Atoi(filepath.Base(link))
			syscall.CloseOnExec(fd)
		}
	}
}

// widenReadAhead more than doubles the speed of cached reads, but needs root.
func (s *Server) widenReadAhead() {
	_ = os.WriteFile("/sys/class/bdi/"+s.device+"/read_ahead_kb", []byte(strconv.Itoa(maxRead>>10)), 0)
}

// Wait returns once the filesystem is unmounted.
func (s *Server) Wait() { s.fuse.Wait() }

// Unmount takes the filesystem away even if it is in use, unless that has been done.
func (s *Server) Unmount() error {
	if dev, err := mounted(s.mountpoint); err != nil || dev != s.device {
		return err
	}
	return Unmount(s.mountpoint, true)
}

// Close saves what is worth keeping. No request may be expected to succeed after it.
func (s *Server) Close() { s.library.Close() }
