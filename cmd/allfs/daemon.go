package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// Go cannot fork, so a daemon is this program run again. It shares standard
// error with its parent until it is ready, and then writes a byte to a pipe.
const (
	daemonVariable = "ALLFS_DAEMON"
	pipeDescriptor = 3
)

// untilSignal ends a context at a request to stop. Under nohup, a hangup is none.
func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{syscall.SIGINT, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(ctx, signals...)
}

// startDaemon returns once the daemon's mount is usable, or with its exit status.
func startDaemon() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	pipe, childEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	daemon := &exec.Cmd{
		Path: self, Args: os.Args, Env: append(os.Environ(), daemonVariable+"=1"),
		Stderr: os.Stderr, ExtraFiles: []*os.File{childEnd},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, syscall.SIGINT, syscall.SIGTERM)
	if err := daemon.Start(); err != nil {
		return err
	}
	childEnd.Close()
	go func() { _ = daemon.Process.Signal(<-interrupted) }() // fails only if it has ended

	if n, _ := pipe.Read(make([]byte, 1)); n == 1 {
		return nil
	}
	if err = daemon.Wait(); daemon.ProcessState.ExitCode() > 0 {
		return exitStatus(daemon.ProcessState.ExitCode())
	}
	return errors.Join(errors.New("the daemon ended before the mount was ready"), err)
}

// parentPipe returns nil unless this process is a daemon.
func parentPipe() *os.File {
	if os.Getenv(daemonVariable) == "" {
		return nil
	}
	os.Unsetenv(daemonVariable)
	syscall.CloseOnExec(pipeDescriptor)
	return os.NewFile(pipeDescriptor, "pipe to the parent")
}

// announceReady tells the parent of a daemon, or else systemd, that the mount is
// usable. It lets go of all that would keep a terminal or a filesystem busy.
func announceReady(parent *os.File) error {
	if parent == nil {
		return notifySystemd()
	}
	defer parent.Close()
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	if err := errors.Join(os.Chdir("/"), unix.Dup3(int(null.Fd()), unix.Stderr, 0)); err != nil {
		return err
	}
	_, err = parent.Write([]byte{1})
	return err
}

// notifySystemd serves a unit of Type=notify; see sd_notify(3).
func notifySystemd() error {
	socket := os.Getenv("NOTIFY_SOCKET")
	if socket == "" {
		return nil
	}
	conn, err := net.Dial("unixgram", socket)
	if err != nil {
		return fmt.Errorf("cannot notify systemd: %w", err)
	}
	defer conn.Close()
	_, err = conn.Write([]byte("READY=1"))
	return err
}
