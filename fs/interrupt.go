package fs

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	signalPoll = 50 * time.Millisecond

	fatalSignals = 1<<(syscall.SIGHUP-1) | 1<<(syscall.SIGINT-1) | 1<<(syscall.SIGQUIT-1) |
		1<<(syscall.SIGKILL-1) | 1<<(syscall.SIGTERM-1)
)

// patience is the context of a request that may wait. The kernel interrupts a
// request for any signal that its process handles, but few programs try again
// after EINTR: a SIGCHLD would make `[ -f file ]` false. So only a signal that
// asks the process to end cancels it.
type patience struct {
	context.Context // never done

	pid         uint32
	interrupted <-chan struct{}
	watching    sync.Once
	done, ended chan struct{}
}

// patiently returns a context that must be ended before the request is answered.
func patiently(request context.Context) *patience {
	return &patience{
		Context: context.Background(), pid: callerOf(request).Pid, interrupted: request.Done(),
		done: make(chan struct{}), ended: make(chan struct{}),
	}
}

func (p *patience) end() { close(p.ended) }

// Done starts the watch, so a request that never waits pays for none.
func (p *patience) Done() <-chan struct{} {
	p.watching.Do(func() { go p.watch() })
	return p.done
}

func (p *patience) Err() error {
	select {
	case <-p.done:
		return context.Canceled
	default:
		return nil
	}
}

func (p *patience) watch() {
	select {
	case <-p.interrupted:
	case <-p.ended:
		return
	}
	for {
		if status, _ := procFile(p.pid, "status"); dying(status) {
			close(p.done)
			return
		}
		select {
		case <-time.After(signalPoll):
		case <-p.ended:
			return
		}
	}
}

// dying reports whether /proc/PID/status shows a fatal signal pending and not blocked.
func dying(status string) bool {
	set := func(name string) uint64 {
		_, rest, _ := strings.Cut(status, "\n"+name+":\t")
		digits, _, _ := strings.Cut(rest, "\n")
		bits, _ := strconv.ParseUint(digits, 16, 64) // an empty set if there is no such line
		return bits
	}
	return (set("SigPnd")|set("ShdPnd"))&^set("SigBlk")&fatalSignals != 0
}
