package integration

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"allfs/integration/internal/harness"
)

var soakTime = flag.Duration("soak", 10*time.Second, "how long TestSoak runs")

const (
	soakReaders = 32

	// soakLine is the length of each line of a file that changes.
	soakLine = 32
)

// soakText returns lines that tell their generation and place, and that
// compress about as well as a log.
func soakText(generation, from, to int) (text []byte) {
	for n := from / soakLine; n*soakLine < to; n++ {
		text = fmt.Appendf(text, "%06d %015d %08x\n", generation, n, uint32(n+generation)*2654435761)
	}
	return text[from%soakLine:][:to-from]
}

// version is a state of a file. An append keeps the generation.
type version struct {
	generation, size int
	written          time.Time // zero while it is being written
}

// soakFile is a stored file and the model of its text.
type soakFile struct {
	name       string
	compressor string // whose outputs may be concatenated
	fixed      []byte // the text of one that never changes

	mu      sync.Mutex
	history []version
}

func (f *soakFile) text(generation, from, to int) []byte {
	if f.fixed != nil {
		return f.fixed[from:to]
	}
	return soakText(generation, from, to)
}

// asOf returns the last version that was whole at a time, and the newest of all.
func (f *soakFile) asOf(when time.Time) (then, newest version) {
	f.mu.Lock()
	defer f.mu.Unlock()
	then = f.history[0]
	for _, v := range f.history {
		if !v.written.IsZero() && v.written.Before(when) {
			then = v
		}
	}
	return then, f.history[len(f.history)-1]
}

// change appends to the file, replaces it or rewrites it in place.
func (f *soakFile) change(dir string, random *rand.Rand) error {
	_, old := f.asOf(time.Now())
	path, flags, from := filepath.Join(dir, f.name), os.O_APPEND, old.size
	next := version{generation: old.generation, size: old.size + soakLine*(1+random.IntN(10_000))}
	target := path
	if old.size == 0 || random.IntN(8) == 0 {
		next, flags, from = version{generation: old.generation + 1, size: soakLine * (1 + random.IntN(200_000))}, os.O_TRUNC, 0
		// A handle on a plain file follows a rewrite in place, as on any filesystem.
		if f.compressor == "cat" || random.IntN(2) == 0 {
			target += ".new"
		}
	}
	compress := exec.Command("sh", "-c", f.compressor)
	compress.Stdin = bytes.NewReader(f.text(next.generation, from, next.size))
	stored, err := compress.Output()
	if err != nil {
		return err
	}

	f.mu.Lock()
	f.history = append(f.history, next)
	f.mu.Unlock()
	w, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|flags, 0o644)
	if err != nil {
		return err
	}
	_, err = w.Write(stored)
	err = errors.Join(err, w.Close(), os.Rename(target, path))
	f.mu.Lock()
	defer f.mu.Unlock()
	f.history[len(f.history)-1].written = time.Now()
	return err
}

type soakCounts struct{ reads, bytes, refused, changes atomic.Int64 }

// visit opens the file and reads at random. Whatever happens, one handle gets
// bytes of one generation. Unless the file is replaced, it also gets no error
// and no early end.
func (f *soakFile) visit(m *harness.Mounted, random *rand.Rand, counts *soakCounts) error {
	start := time.Now().Add(-2 * staleness) // the machine is overloaded on purpose
	excused := func(err error) error {
		if then, newest := f.asOf(start); then.generation == newest.generation {
			return err
		}
		counts.refused.Add(1)
		return nil
	}
	h, err := os.Open(m.Path(f.name))
	if err != nil {
		return excused(err)
	}
	defer h.Close()
	generation := -1
	for range 1 + random.IntN(8) {
		_, newest := f.asOf(start)
		offset, buf := random.IntN(newest.size+1), make([]byte, 2*soakLine+random.IntN(1<<random.IntN(19)))
		offset -= offset % soakLine
		n, err := h.ReadAt(buf, int64(offset))
		then, newest := f.asOf(start)
		if n >= soakLine && generation < 0 {
			if generation = 0; f.fixed == nil {
				_, _ = fmt.Sscanf(string(buf[:6]), "%d", &generation) // the comparison shows a failure
			}
		}
		if generation >= 0 && (generation < then.generation || !bytes.Equal(buf[:n], f.text(generation, offset, offset+n))) {
			return fmt.Errorf("%d bytes at %d are not of generation %d, which may be %d to %d: %.64q",
				n, offset, generation, then.generation, newest.generation, buf[:n])
		}
		if errors.Is(err, io.EOF) && offset+n < then.size {
			return excused(fmt.Errorf("it ends at %d, but has had %d bytes", offset+n, then.size))
		} else if err != nil && !errors.Is(err, io.EOF) {
			return excused(err)
		}
		counts.reads.Add(1)
		counts.bytes.Add(int64(n))
	}
	return nil
}

func soakTree(t *testing.T, random *rand.Rand) (dir string, fixed, changing []*soakFile) {
	long := longFiles(t, "frame.zst", "block.seq", "rows.rc", "rows.avro", "rows.parquet", "rows.orc")
	dir = longTree(t, long)
	for name, f := range long {
		fixed = append(fixed, &soakFile{name: name, fixed: f.text, history: []version{{size: len(f.text)}}})
	}
	for name, compressor := range map[string]string{"a.log": "cat", "b.gz": "gzip -1", "c.gz": "gzip -1", "d.zst": "zstd -1", "e.lz4": "lz4", "f.lzo": "lzop"} {
		f := &soakFile{name: name, compressor: compressor, history: []version{{}}}
		succeed(t, f.change(dir, random))
		f.history = f.history[1:]
		changing = append(changing, f)
	}
	return dir, fixed, changing
}

func descriptors(m *harness.Mounted) int {
	links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", m.Process.Pid)) // the pattern is sound
	return len(links)
}

func TestSoak(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	dir, files, changing := soakTree(t, random)
	files = append(files, changing...)
	m := harness.Mount(t, dir, tinyCache)
	before, descriptorsBefore := m.Status(), descriptors(m)

	ctx, stop := context.WithTimeout(t.Context(), *soakTime)
	defer stop()
	var counts soakCounts
	var readers sync.WaitGroup
	for seed := range uint64(soakReaders) {
		readers.Go(func() {
			for random := rand.New(rand.NewPCG(seed, 2)); ctx.Err() == nil; {
				f := files[random.IntN(len(files))]
				if err := f.visit(m, random, &counts); err != nil {
					t.Errorf("%s: %v", f.name, err)
					stop()
				}
			}
		})
	}
	for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if err := changing[random.IntN(len(changing))].change(dir, random); err != nil {
			t.Error(err)
		}
		counts.changes.Add(1)
	}
	readers.Wait()

	for _, f := range files {
		_, last := f.asOf(time.Now())
		awaitText(t, m.Path(f.name), f.text(last.generation, 0, last.size))
	}
	after := m.Idle()
	t.Logf("%d reads of %d bytes checked, over %d changes; %d handles on replaced files failed or ended early",
		counts.reads.Load(), counts.bytes.Load(), counts.changes.Load(), counts.refused.Load())
	t.Logf("descriptors %d to %d, goroutines %d to %d, %d nodes, live heap %d MiB, peak memory %d MiB",
		descriptorsBefore, descriptors(m), before.Goroutines, after.Goroutines, after.Nodes, after.HeapBytes>>20, m.PeakMemory()>>20)
	// One descriptor may be the spill file's, and go-fuse keeps some goroutines waiting for requests.
	if counts.reads.Load() == 0 || descriptors(m) > descriptorsBefore+1 || after.Goroutines > before.Goroutines+20 || after.HeapBytes > 96<<20 {
		t.Error("something leaked, or nothing was read")
	}
}
