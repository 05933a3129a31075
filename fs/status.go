package fs

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/metrics"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"
)

const (
	// statusAttribute, of the root, carries the status as JSON. It is not listed.
	statusAttribute = "user.allfs.status"

	// maxAttribute is the kernel's limit on a value.
	maxAttribute = 64 << 10
)

// Status is the state of a mount.
type Status struct {
	Source     string            `json:"source"`
	Mountpoint string            `json:"mountpoint"`
	Version    string            `json:"version"`
	PID        int               `json:"pid"`
	Started    time.Time         `json:"started"`
	Options    map[string]string `json:"options"`

	CacheBytes   int64 `json:"cache_bytes"`
	CacheLimit   int64 `json:"cache_limit"`
	SpilledBytes int64 `json:"spilled_bytes"`
	DecodedBytes int64 `json:"decoded_bytes"`
	ServedBytes  int64 `json:"served_bytes"`
	Requests     int64 `json:"remote_requests"`
	FetchedBytes int64 `json:"remote_bytes"`

	OpenFiles  int    `json:"open_files"`
	Decoders   int64  `json:"decoders"`
	Nodes      int    `json:"nodes"`
	Goroutines int    `json:"goroutines"`
	HeapBytes  uint64 `json:"heap_bytes"` // live at the last garbage collection

	Measuring []Measuring `json:"measuring"`
	Problems  []Problem   `json:"errors"`
}

// Measuring is a file whose size someone waits for.
type Measuring struct {
	Path      string `json:"path"`
	TextBytes int64  `json:"text_bytes"` // so far
}

// Problem is a warning or an error from the log.
type Problem struct {
	Time    time.Time `json:"time"`
	Message string    `json:"message"`
}

func (s *Server) status() Status {
	usage, traffic := s.library.Usage(), s.Tree.Traffic()
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	status := Status{
		Source: s.Tree.Location(s.Tree.Root()), Mountpoint: s.mountpoint, Version: s.Version,
		PID: os.Getpid(), Started: s.started, Options: map[string]string{},
		CacheBytes: usage.Memory, CacheLimit: s.Config.CacheMem, SpilledBytes: usage.Spilled,
		DecodedBytes: usage.Decoded, ServedBytes: s.served.Load(),
		Requests: traffic.Requests, FetchedBytes: traffic.Bytes,
		OpenFiles: usage.Open, Decoders: usage.Decoders, Nodes: s.nodes.len(),
		Goroutines: runtime.NumGoroutine(), HeapBytes: heap[0].Value.Uint64(),
		Measuring: []Measuring{}, Problems: append([]Problem{}, s.Problems()...),
	}
	for _, setting := range s.Config.Settings() {
		status.Options[setting.Name] = setting.Value
	}
	for _, m := range usage.Measuring {
		status.Measuring = append(status.Measuring, Measuring{m.Location, m.Text})
	}
	return status
}

// statusFor refuses other users, because the status names files.
func (s *Server) statusFor(caller fuse.Caller) (string, syscall.Errno) {
	if !mounter(caller) {
		return "", syscall.EACCES
	}
	status := s.status()
	for {
		encoded, err := json.Marshal(status)
		if err != nil {
			return "", syscall.EIO
		}
		if len(encoded) <= maxAttribute || len(status.Problems)+len(status.Measuring) == 0 {
			return string(encoded), 0
		}
		status.Problems = status.Problems[(len(status.Problems)+1)/2:]
		status.Measuring = status.Measuring[:len(status.Measuring)/2]
	}
}

// ReadStatus asks the daemon of a mount, at a resolved path, for its state.
func ReadStatus(mountpoint string) (status Status, _ error) {
	buf := make([]byte, maxAttribute)
	n, err := unix.Getxattr(mountpoint, statusAttribute, buf)
	switch {
	case errors.Is(err, unix.ENODATA), errors.Is(err, unix.EOPNOTSUPP):
		return status, fmt.Errorf("allfs is not mounted on %s", mountpoint)
	case errors.Is(err, unix.ENOTCONN):
		return status, fmt.Errorf("the daemon of %s has died; mount it again", mountpoint)
	case errors.Is(err, unix.EACCES):
		return status, fmt.Errorf("only the user who mounted %s may see its status", mountpoint)
	case err != nil:
		return status, fmt.Errorf("%s: %w", mountpoint, err)
	}
	return status, json.Unmarshal(buf[:n], &status)
}
