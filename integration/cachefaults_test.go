package integration

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"allfs/formats/formatstest"
	"allfs/integration/internal/harness"
)

func TestKillInMidIndex(t *testing.T) {
	t.Parallel()
	const members = 12
	f := longFiles(t, "log.gz")["log.gz"]
	source := harness.Tree(t, map[string][]byte{"log.gz": bytes.Repeat(f.stored, members)})
	cache := harness.Dir(t)
	m := harness.Mount(t, source, "cache_dir="+cache)
	harness.Shell(t, `head -c 80M "$1" >/dev/null`, m.Path("log.gz")).OK(t)
	before := m.Idle().DecodedBytes
	unfinished := formatstest.ReadFile(t, storedIndexes(t, cache)[0])

	var measuring sync.WaitGroup
	measuring.Go(func() { _, _ = os.Stat(m.Path("log.gz")) }) // it fails unless it is quicker than the kill
	harness.Eventually(t, func() error {
		if m.Status().DecodedBytes == before {
			return errors.New("nothing more is decoded")
		}
		return nil
	})
	_ = m.Stop(unix.SIGKILL) // which is how it ends
	measuring.Wait()
	harness.WriteFile(t, filepath.Join(cache, "index", "torn.tmp"), unfinished[:len(unfinished)/2])

	m = harness.Mount(t, source, "cache_dir="+cache)
	text := bytes.Repeat(f.text, members)
	checkTail(t, m, "log.gz", text, int64(len(text))-64<<20) // what head found is not decoded again
	checkRandomReads(t, m.Path("log.gz"), text)
}

func TestBrokenCacheDiskCostsSpeedOnly(t *testing.T) {
	t.Parallel()
	tmpfs := func(flags uintptr) func(*testing.T) string {
		return func(t *testing.T) string {
			if os.Geteuid() != 0 && os.Getenv("CI") == "" {
				t.Skip("only root can mount a tmpfs")
			}
			dir := harness.Dir(t)
			succeed(t, unix.Mount("tmpfs", dir, "tmpfs", flags, "size=8k"))
			t.Cleanup(func() { succeed(t, unix.Unmount(dir, unix.MNT_DETACH)) })
			return dir
		}
	}
	files := longFiles(t, "log.gz")
	text := sparseLog()
	files["log.zst"] = longFile{stored: harness.Pipe(t, text, "zstd", "-1")}
	source := longTree(t, files)
	for name, cacheDir := range map[string]func(*testing.T) string{
		"full":         tmpfs(0),
		"read-only":    tmpfs(unix.MS_RDONLY),
		"no directory": func(*testing.T) string { return os.DevNull },
	} {
		t.Run(name, func(t *testing.T) {
			dir := cacheDir(t)
			m := harness.Mount(t, source, tinyCache, "cache_dir="+dir)
			checkText(t, m.Path("log.gz"), longLog())
			checkText(t, m.Path("log.zst"), text)
			m.Unmount()
			if strings.Count(m.Log(), "the disk cache is not working") != 1 {
				t.Errorf("want one warning in the log:\n%s", m.Log())
			}
			if left, _ := filepath.Glob(dir + "/index/*.tmp"); left != nil {
				t.Errorf("%q is left behind", left)
			}
		})
	}
}

func TestCorruptedIndexIsMadeAgain(t *testing.T) {
	t.Parallel()
	source, cache := longTree(t, longFiles(t, "log.gz")), harness.Dir(t)
	harness.Allfs(t, "index", "-o", "cache_dir="+cache, source).OK(t)
	path := storedIndexes(t, cache)[0]
	sound := formatstest.ReadFile(t, path)
	for _, corrupted := range [][]byte{nil, sound[:len(sound)/2], flipByte(sound, len(sound)/2), make([]byte, len(sound))} {
		harness.WriteFile(t, path, corrupted)
		m := harness.Mount(t, source, tinyCache, "cache_dir="+cache)
		checkRandomReads(t, m.Path("log.gz"), longLog())
		m.Unmount()
	}
	checkTail(t, harness.Mount(t, source, "cache_dir="+cache), "log.gz", longLog(), 2*checkpointSpan)
}

// The mounts make other texts of the same files, and the cache is cleared under them.
func TestTwoMountsShareACache(t *testing.T) {
	t.Parallel()
	source, cache := longTree(t, longFiles(t, "log.gz", "log.lzo")), "cache_dir="+harness.Dir(t)
	texts := map[string][]byte{"output=native": longLog()}
	texts["output=jsonl"] = []byte(harness.Allfs(t, "cat", "-o", "output=jsonl", filepath.Join(source, "log.gz")).OK(t))
	for round := range 2 {
		var readers sync.WaitGroup
		for output, text := range texts {
			m := harness.Mount(t, source, tinyCache, cache, output)
			readers.Go(func() {
				checkRandomReads(t, m.Path("log.gz"), text)
				checkRandomReads(t, m.Path("log.lzo"), text)
			})
		}
		if round > 0 {
			harness.Allfs(t, "cache", "clear", "-o", cache).OK(t)
		}
		readers.Wait()
	}
}
