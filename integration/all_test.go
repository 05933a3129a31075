package integration

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"allfs/integration/internal/harness"
)

// allMembers writes gzipped files of numbered lines in partitions of 100, and
// returns their directory and their text in order.
func allMembers(t *testing.T, files, lines int) (dir string, text []byte) {
	dir = harness.Dir(t)
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	for file := range files {
		start := len(text)
		for line := range lines {
			text = fmt.Appendf(text, "file %d, line %d\n", file, line)
		}
		packed.Reset()
		w.Reset(&packed)
		// Every other file lacks its last newline.
		if _, err := w.Write(text[start : len(text)-file%2]); err != nil || w.Close() != nil {
			t.Fatal("cannot compress", err)
		}
		harness.WriteFile(t, filepath.Join(dir, fmt.Sprintf("n=%d/%d.gz", file/100, file)), packed.Bytes())
	}
	return dir, text
}

func TestAllStreamsAndSeeksByItsMembers(t *testing.T) {
	t.Parallel()
	const files, lines, member = 12, 100_000, 2 << 20
	dir, text := allMembers(t, files, lines)
	cache := "cache_dir=" + harness.Dir(t)

	m := harness.Mount(t, dir, cache)
	if got := harness.Shell(t, `head -1 "$1"`, m.Path(".all")).OK(t); got != "file 0, line 0\n" {
		t.Errorf("the first line is %q", got)
	}
	if decoded := m.Idle().DecodedBytes; decoded > member {
		t.Errorf("the first line cost %d bytes", decoded)
	}
	if got := harness.Shell(t, `cat "$1"`, m.Path(".all")).OK(t); got != string(text) {
		t.Errorf(".all has %d bytes that differ from the %d of its members", len(got), len(text))
	}
	if got := harness.Allfs(t, "cat", dir).OK(t); got != string(text) {
		t.Errorf("allfs cat prints %d bytes that differ from the %d of the members", len(got), len(text))
	}
	m.Unmount()

	m = harness.Mount(t, dir, cache)
	if got := harness.Shell(t, `tail -1 "$1"`, m.Path(".all")).OK(t); got != "file 11, line 99999\n" {
		t.Errorf("the last line is %q", got)
	}
	if decoded := m.Idle().DecodedBytes; decoded > 2*member {
		t.Errorf("after a remount, the last line cost %d of %d bytes", decoded, len(text))
	}
}

func TestAllOverManyFiles(t *testing.T) {
	t.Parallel()
	files := 3000
	if harness.Race() {
		files = 500
	}
	dir, text := allMembers(t, files, 20)
	m := harness.MountWith(t, dir, func(cmd *exec.Cmd) {
		// Far fewer descriptors than files.
		cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -n 64 && exec "$@"`, "sh"}, cmd.Args...)
	}, "cache_mem=1M")

	// Streamers race those who wait for the size and then read anywhere.
	var readers sync.WaitGroup
	for seed := range uint64(3) {
		cat := harness.Command(t, "cat", m.Path(".all"))
		readers.Go(func() {
			if got, err := cat.Output(); err != nil || !bytes.Equal(got, text) {
				t.Errorf("cat got %d bytes, want the %d of the members: %v", len(got), len(text), err)
			}
		})
		readers.Go(func() {
			if err := readAllAtRandom(m.Path(".all"), text, seed); err != nil {
				t.Error(err)
			}
		})
	}
	readers.Wait()
}

func readAllAtRandom(path string, text []byte, seed uint64) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	if size, err := f.Seek(0, io.SeekEnd); err != nil || size != int64(len(text)) {
		return fmt.Errorf("the size is %d, want %d: %w", size, len(text), err)
	}
	r := rand.New(rand.NewPCG(seed, 0))
	for range 50 {
		offset := r.IntN(len(text))
		got := make([]byte, min(r.IntN(5000), len(text)-offset))
		if _, err := f.ReadAt(got, int64(offset)); err != nil || !bytes.HasPrefix(text[offset:], got) {
			return fmt.Errorf("wrong text at %d: %w", offset, err)
		}
	}
	return nil
}
