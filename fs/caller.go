package fs

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/hanwen/go-fuse/v2/fuse"

	"allfs/conf"
)

// need is what a program needs to know of the size of a file.
type need uint8

const (
	exactSize need = iota
	lister         // shows or ignores the size, and reads nothing
	streamer       // reads from the start until it gets no more
)

// callers tells the few programs that are known not to need the exact size.
type callers struct {
	listers, streamers []string
}

func newCallers(cfg *conf.Config) callers {
	if cfg.ExactSizes {
		return callers{}
	}
	return callers{cfg.Listers, cfg.Streamers}
}

func callerOf(ctx context.Context) fuse.Caller {
	if caller, ok := fuse.FromContext(ctx); ok {
		return *caller
	}
	return fuse.Caller{}
}

// mounter reports whether a caller is the user who mounted, or root.
func mounter(caller fuse.Caller) bool { return caller.Uid == 0 || int(caller.Uid) == os.Geteuid() }

func procFile(pid uint32, name string) (string, error) {
	b, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(b), err
}

// need is exactSize for any process that cannot be identified.
func (c callers) need(ctx context.Context) need {
	pid := callerOf(ctx).Pid
	comm, err := procFile(pid, "comm")
	if err != nil {
		return exactSize
	}
	return c.needOf(strings.TrimSuffix(comm, "\n"), func() (string, error) { return procFile(pid, "cmdline") })
}

// sizeArguments match the command lines, with NUL between the words, with which
// a listed program does need the size.
var sizeArguments = map[string]*regexp.Regexp{
	"find": regexp.MustCompile(`(?s)\x00-(size|empty|f?ls)\x00|\x00-f?printf\x00.*%[-+ #.0-9]*[skbS]`),
	"rg":   regexp.MustCompile(`\x00--max-filesize`),
	"head": regexp.MustCompile(`\x00(-[qvz]*[nc]\x00?|--[lb][a-z]*[=\x00])-`),
}

func (c callers) needOf(program string, commandLine func() (string, error)) need {
	is := func(name string) bool { return program == name[:min(len(name), 15)] } // as the kernel cuts it
	var n need
	switch {
	case slices.ContainsFunc(c.streamers, is):
		n = streamer
	case slices.ContainsFunc(c.listers, is):
		n = lister
	}
	if asksForSize := sizeArguments[program]; asksForSize != nil && n != exactSize {
		if line, err := commandLine(); err != nil || asksForSize.MatchString(line) {
			return exactSize
		}
	}
	return n
}
