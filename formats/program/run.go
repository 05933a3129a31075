package program

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"allfs/formats"
)

const (
	feedSize   = 128 << 10
	stderrKept = 512

	// stderrDelay bounds the wait for a process that left the group and still
	// holds standard error.
	stderrDelay = time.Second
)

// run is one process, and the reader of its output.
type run struct {
	*Command
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout *os.File
	stderr prefix

	exited   chan struct{} // closed when the process has ended, before it is reaped
	fed      chan struct{} // closed when nothing reads the input any more
	inputErr error         // set before fed is closed

	waited time.Duration
	size   int64
	err    error // once set, the process is gone
}

func (c *Command) start(in formats.Input) (io.ReadCloser, error) {
	// A pipe of our own can have a deadline.
	stdout, writeEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer writeEnd.Close()
	r := &run{Command: c, stdout: stdout, exited: make(chan struct{}), fed: make(chan struct{})}
	r.cmd = &exec.Cmd{
		Path: c.path, Args: c.args, Stdout: writeEnd, Stderr: &r.stderr, WaitDelay: stderrDelay,
		// The text must not depend on where and by whom allfs was started.
		Dir: "/", Env: append(os.Environ(), "TZ=UTC", "LC_ALL=C.UTF-8"),
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	if r.stdin, err = r.cmd.StdinPipe(); err == nil {
		err = r.cmd.Start()
	}
	if err != nil {
		stdout.Close()
		return nil, fmt.Errorf("starting %s: %w", c.args[0], err)
	}
	go r.feed(in)
	go r.awaitExit()
	return r, nil
}

func (r *run) feed(in formats.Input) {
	defer close(r.fed)
	defer r.stdin.Close()
	defer func() {
		if cause := recover(); cause != nil {
			r.inputErr = fmt.Errorf("%w: %v", formats.ErrPanic, cause)
		}
	}()
	buffer := make([]byte, feedSize)
	for offset := int64(0); ; {
		n, err := in.ReadAt(buffer, offset)
		offset += int64(n)
		if err != nil && !errors.Is(err, io.EOF) {
			r.inputErr = err
		}
		// A program is free not to read all of its input.
		if _, refused := r.stdin.Write(buffer[:n]); refused != nil || err != nil {
			return
		}
	}
}

// awaitExit leaves the process unreaped, so that the ID of its group cannot pass
// to another before stop has used it.
func (r *run) awaitExit() {
	defer close(r.exited)
	var info unix.Siginfo
	for errors.Is(unix.Waitid(unix.P_PID, r.cmd.Process.Pid, &info, unix.WEXITED|unix.WNOWAIT, nil), unix.EINTR) {
		continue
	}
}

func (r *run) Read(p []byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	began := time.Now()
	var deadline time.Time
	if r.limits.Time > 0 {
		deadline = began.Add(r.limits.Time - r.waited)
	}
	_ = r.stdout.SetReadDeadline(deadline) // cannot fail on an open pipe
	n, err := r.stdout.Read(p)
	r.waited += time.Since(began)
	r.size += int64(n)
	if errors.Is(err, io.EOF) && !r.exitsBy(deadline) {
		err = os.ErrDeadlineExceeded
	}
	if over := r.size - r.limits.Size; r.limits.Size > 0 && over > 0 {
		n, err = n-int(over), formats.Limitf("%s wrote more than %d bytes (exec_max)", r.args[0], r.limits.Size)
	}
	if err != nil {
		r.err = r.outcome(err, r.stop())
	}
	return n, r.err
}

func (r *run) exitsBy(deadline time.Time) bool {
	var late <-chan time.Time
	if !deadline.IsZero() {
		late = time.After(time.Until(deadline))
	}
	select {
	case <-r.exited:
		return true
	case <-late:
		return false
	}
}

// outcome picks the first cause: a program may well fail on a damaged input.
func (r *run) outcome(readErr, exitErr error) error {
	switch {
	case errors.Is(readErr, os.ErrDeadlineExceeded):
		return formats.Limitf("%s took more than %v (exec_timeout)", r.args[0], r.limits.Time)
	case !errors.Is(readErr, io.EOF):
		return readErr
	case r.inputErr != nil:
		return fmt.Errorf("the input of %s: %w", r.args[0], r.inputErr)
	case exitErr == nil || errors.Is(exitErr, exec.ErrWaitDelay):
		return io.EOF
	}
	if message := bytes.TrimSpace(r.stderr); len(message) > 0 {
		return formats.Corruptf("%s failed (%w): %q", r.args[0], exitErr, message)
	}
	return formats.Corruptf("%s failed (%w)", r.args[0], exitErr)
}

// stop kills the process group and returns how the process ended.
func (r *run) stop() error {
	_ = syscall.Kill(-r.cmd.Process.Pid, syscall.SIGKILL) // the group may be gone
	_ = r.cmd.Process.Kill()                              // in case it left the group
	r.stdout.Close()
	<-r.exited
	err := r.cmd.Wait() // closes stdin, which ends a blocked feed
	<-r.fed
	return err
}

func (r *run) Close() error {
	if r.err == nil {
		r.err = os.ErrClosed
		_ = r.stop() // it was killed
	}
	return nil
}

// prefix keeps the start of what is written to it.
type prefix []byte

func (p *prefix) Write(b []byte) (int, error) {
	*p = append(*p, b[:min(len(b), stderrKept-len(*p))]...)
	return len(b), nil
}
