package source

import (
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// writersHold is how long one search of /proc answers for all files.
	writersHold = 250 * time.Millisecond

	// clockTick is how far the time in an inode may lag the clock.
	clockTick = 10 * time.Millisecond
)

// writers knows which files are open for writing, in the processes that this
// one may inspect. A lease would tell of all processes, but would stall a writer
// that opens the file at that moment.
type writers struct {
	mu       sync.Mutex
	searched time.Time
	open     map[ID]bool // without Birth
}

func (w *writers) has(file Info) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.searched) > writersHold || w.searched.Before(file.Changed.Add(clockTick)) {
		w.searched, w.open = time.Now(), openForWriting()
	}
	return w.open[ID{Device: file.ID.Device, Inode: file.ID.Inode}]
}

func openForWriting() map[ID]bool {
	open := map[ID]bool{}
	links, _ := filepath.Glob("/proc/[0-9]*/fd/*") // fails only for a bad pattern
	for _, link := range links {
		// The mode of the link is that with which the file was opened.
		if info, err := os.Lstat(link); err != nil || info.Mode()&0o200 == 0 {
			continue
		}
		// DONT_SYNC, so that a dead file server does not hold up the search.
		var st unix.Statx_t
		if unix.Statx(unix.AT_FDCWD, link, unix.AT_STATX_DONT_SYNC, unix.STATX_INO, &st) == nil {
			open[ID{Device: unix.Mkdev(st.Dev_major, st.Dev_minor), Inode: st.Ino}] = true
		}
	}
	return open
}
