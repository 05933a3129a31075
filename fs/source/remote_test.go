package source

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// oneFile is a service that holds one file, and loses so many connections.
type oneFile struct {
	service
	data          []byte
	losses, reads atomic.Int64
}

func (s *oneFile) top(context.Context, string) (object, error) { return object{mode: fs.ModeDir}, nil }
func (s *oneFile) streams() bool                               { return false }
func (s *oneFile) close()                                      {}

func (s *oneFile) find(_ context.Context, _, name string) ([]object, error) {
	return []object{{name: name, tag: "1", size: int64(len(s.data))}}, nil
}

func (s *oneFile) read(_ context.Context, _ Info, p []byte, offset int64) error {
	if s.reads.Add(1); s.losses.Add(-1) >= 0 {
		return transientf("lost: %s", networkCause(io.EOF))
	}
	copy(p, s.data[offset:])
	return nil
}

func openOneFile(t *testing.T, size int) (*oneFile, File) {
	s := &oneFile{data: make([]byte, size)}
	_, _ = rand.NewChaCha8([32]byte{}).Read(s.data) // never fails
	tree, err := openRemote(t.Context(), s, newRequests(patience{pauses: []time.Duration{0, 0}, retries: time.Hour}, nil), "x://", "", time.Hour)
	must(t, err)
	t.Cleanup(func() { tree.Close() })
	info, err := tree.Lookup(tree.Root(), "file")
	must(t, err)
	file, err := tree.Open(info)
	must(t, err)
	return s, file
}

func TestRemoteReadsInAnyOrder(t *testing.T) {
	s, file := openOneFile(t, maxBuffered+maxWindow)
	random, offset := rand.New(rand.NewPCG(1, 1)), 0
	for range 1000 {
		if random.IntN(20) == 0 {
			offset = random.IntN(len(s.data))
		}
		p := make([]byte, 1+random.IntN(1<<random.IntN(22)))
		n, err := file.ReadAt(p, int64(offset))
		if !bytes.Equal(p[:n], s.data[offset:min(offset+len(p), len(s.data))]) || (err != nil) != (n < len(p)) {
			t.Fatalf("got %d of %d bytes at %d, and %v", n, len(p), offset, err)
		}
		offset += n
	}
}

func TestLostConnectionIsRetriedAndIsNoEnd(t *testing.T) {
	s, file := openOneFile(t, 100)
	p := make([]byte, 100)
	s.losses.Store(5)
	if _, err := file.ReadAt(p, 0); err == nil || errors.Is(err, io.EOF) || s.reads.Load() != 3 {
		t.Errorf("got %v after %d attempts, want a failure after 3", err, s.reads.Load())
	}
	if _, err := file.ReadAt(p, 0); err != nil || !bytes.Equal(p, s.data) {
		t.Errorf("the next read, with two losses, gave %v", err)
	}
}

func TestEveryKeyGetsALegalNameOfItsOwn(t *testing.T) {
	long := strings.Repeat("é", 200)
	objects := []object{{name: "both", mode: fs.ModeDir}}
	for _, name := range []string{"both", "%+both", "", "%%", ".", "%%.", "..", "a\x00", "%%a%00", long + "1" + long, long + "2" + long, "dt=a%2Fb"} {
		objects = append(objects, object{name: name})
	}
	want := len(objects)
	if objects = giveNames(objects); len(objects) != want {
		t.Errorf("%d keys have %d names", want, len(objects))
	}
	for _, o := range objects {
		if !legalName(o.shown) || strings.HasPrefix(o.name, "dt=") && o.shown != o.name {
			t.Errorf("%q shows as %q", o.name, o.shown)
		}
	}
}
