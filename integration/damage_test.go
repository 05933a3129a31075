package integration

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"allfs/integration/internal/harness"
)

// damagedFile is stored bytes whose text is good and then fails.
type damagedFile struct {
	name   string
	stored []byte
	good   []byte

	// skimmed marks damage that the headers do not show, so that the size is
	// taken from them until a reader meets it.
	skimmed bool
}

func flipByte(b []byte, at int) []byte {
	b = slices.Clone(b)
	b[at] ^= 0xff
	return b
}

func damagedFiles(t *testing.T) []damagedFile {
	// A gzip header, and then a block of the type that is reserved.
	badMember := slices.Concat(gzipMember(nil)[:10], []byte{0x07, 0, 0, 0, 0, 0, 0, 0, 0})
	large, small := freshText(), freshText()[:20_000]
	badChecksum := func(text []byte) []byte { z := gzipMember(text); return flipByte(z, len(z)-6) }
	// gzip says how much of a cut file is good.
	cut := func(name string, text []byte) damagedFile {
		z := gzipMember(text)
		path := filepath.Join(harness.Tree(t, map[string][]byte{"z": z[:len(z)*3/4]}), "z")
		good := harness.Shell(t, `python3 -Sc 'import sys, zlib; sys.stdout.buffer.write(zlib.decompressobj(31).decompress(sys.stdin.buffer.read()))' < "$1"`, path).OK(t)
		return damagedFile{name: name, stored: z[:len(z)*3/4], good: []byte(good)}
	}
	// Each of these is two files in a row, with the first block of the second damaged.
	head, rest := large[:1_000_000], large[1_000_000:]
	lzop := append(harness.Pipe(t, head, "lzop"), flipByte(harness.Pipe(t, rest, "lzop"), 200)...)
	bgzip := harness.Pipe(t, rest, "bgzip")
	bgzip[18] = 0x07
	bgzip = append(harness.Pipe(t, head, "bgzip"), bgzip...)
	return []damagedFile{
		cut("large-cut.gz", large),
		cut("small-cut.gz", small),
		{name: "large-at-0.gz", stored: append(slices.Clone(badMember), freshGzip()...)},
		{name: "small-at-0.gz", stored: badMember},
		{name: "large-at-page.gz", stored: append(gzipMember(large[:1<<20]), badMember...), good: large[:1<<20]},
		{name: "small-at-page.gz", stored: append(gzipMember(small[:8192]), badMember...), good: small[:8192]},
		{name: "large-checksum.gz", stored: badChecksum(large), good: large},
		{name: "small-checksum.gz", stored: badChecksum(small), good: small},
		{name: "page-checksum.gz", stored: badChecksum(large[:1<<20]), good: large[:1<<20]},
		{name: "block.lzo", stored: lzop, good: head, skimmed: true},
		{name: "block.bgz", stored: bgzip, good: head, skimmed: true},
	}
}

var failingCommands = []struct {
	command   string
	printsAll bool // of the good part
	onlyEnd   bool // it need not read the middle
}{
	{command: `cat $F`, printsAll: true},
	{command: `busybox cat $F`},
	{command: `grep NOWHERE $F || exit $(($? - 1))`}, // 1 would be "no match"
	{command: `rg NOWHERE $F || exit $(($? - 1))`},
	{command: `tar -cPf $T $F`},
	{command: `tail -n 2 $F`, onlyEnd: true},
	{command: `tail -c 10 $F`, onlyEnd: true},
	{command: `wc -c $F`, onlyEnd: true},
	{command: `cp $F $T`},
	{command: `tac $F`},
	{command: `rsync $F $T`},
	{command: `gawk 'END {print NR}' $F`},
	{command: `mawk 'END {print NR}' $F`},
	{command: mmapCommand},
	{command: sendfileCommand},
}

func TestDamageFailsEveryReader(t *testing.T) {
	t.Parallel()
	for _, f := range damagedFiles(t) {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			files := map[string][]byte{"sound.gz": freshGzip()}
			for i := range failingCommands {
				files[fmt.Sprint(i, f.name)] = f.stored
			}
			m := harness.Mount(t, harness.Tree(t, files))
			for i, c := range failingCommands {
				for _, when := range []string{"fresh", "read before"} {
					path := m.Path(fmt.Sprint(i, f.name))
					if f.skimmed && c.onlyEnd && when == "fresh" {
						runOn(t, `cat $F`, path, "")
						continue
					}
					got := runOn(t, c.command, path, "")
					if got.Exit == 0 {
						t.Errorf("%s, %s: exit status 0 after %d bytes: %s", c.command, when, len(got.Stdout), got.Stderr)
					}
					if c.printsAll && got.Stdout != string(f.good) {
						t.Errorf("%s, %s: %d bytes, want the %d good ones", c.command, when, len(got.Stdout), len(f.good))
					}
				}
			}
			harness.Shell(t, `cat "$1"`, m.Path("sound.gz")).OK(t)
		})
	}
}

func TestDamagedFileRules(t *testing.T) {
	t.Parallel()
	for _, f := range damagedFiles(t) {
		t.Run(f.name, func(t *testing.T) {
			source := harness.Tree(t, map[string][]byte{f.name: f.stored})
			cache := "cache_dir=" + harness.Dir(t)
			for range 2 { // the second mount must not take the file for sound
				m := harness.Mount(t, source, cache)
				checkDamagedFile(t, m, f)
				m.Unmount()
			}
		})
	}
}

func checkDamagedFile(t *testing.T, m *harness.Mounted, f damagedFile) {
	path, good := m.Path(f.name), int64(len(f.good))
	if got, err := os.ReadFile(path); !errors.Is(err, unix.EIO) || !bytes.HasPrefix(f.good, got) {
		t.Errorf("the first reader got %d bytes and %v", len(got), err)
	}
	file, err := os.Open(path)
	succeed(t, err)
	defer file.Close()
	if got, want := statOf(t, path).Size, (good/4096+1)*4096; got != want {
		t.Errorf("size %d, want %d", got, want)
	}
	if got, err := io.ReadAll(file); !errors.Is(err, unix.EIO) || !bytes.Equal(got, f.good) {
		t.Errorf("got %d of %d good bytes and %v", len(got), good, err)
	}
	buf := make([]byte, 200)
	for _, offset := range []int64{good - 100, good, good + 1, good + 1<<20} {
		if n, err := unix.Pread(int(file.Fd()), buf, max(offset, 0)); !errors.Is(err, unix.EIO) {
			t.Errorf("a jump to %d gave %d bytes and %v, want EIO", offset, n, err)
		}
	}
	if good > 0 {
		if _, err := file.ReadAt(buf, good-200); err != nil || !bytes.Equal(buf, f.good[good-200:]) {
			t.Errorf("the last good bytes: %v", err)
		}
	}

	problems := m.Status().Errors
	if len(problems) != 1 {
		t.Fatalf("the status has these errors, want one: %q", problems)
	}
	for _, report := range []string{m.Log(), problems[0].Message} {
		for _, want := range []string{"/" + f.name, fmt.Sprint("offset=", good, " "), "cause="} {
			if strings.Count(report, want) != 1 {
				t.Errorf("want %q once in %q", want, report)
			}
		}
	}
}

func TestOnErrorTruncate(t *testing.T) {
	t.Parallel()
	damaged := damagedFiles(t)
	files := map[string][]byte{}
	for _, f := range damaged {
		files["streamed/"+f.name], files["measured/"+f.name] = f.stored, f.stored
	}
	source, cache := harness.Tree(t, files), "cache_dir="+harness.Dir(t)
	// This leaves indexes with the sizes that the headers claim.
	strict := harness.Mount(t, source, cache)
	harness.Shell(t, `stat "$1"/measured/*`, strict.Dir).OK(t)
	strict.Unmount()

	m := harness.Mount(t, source, cache, "on_error=truncate")
	for _, f := range damaged {
		if got := harness.Shell(t, `cat "$1"`, m.Path("streamed/"+f.name)).OK(t); got != string(f.good) {
			t.Errorf("%s: cat gave %d bytes, want %d", f.name, len(got), len(f.good))
		}
		path := m.Path("measured/" + f.name)
		if size := statOf(t, path).Size; size != int64(len(f.good)) {
			t.Errorf("%s: size %d, want %d", f.name, size, len(f.good))
		}
		if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, f.good) {
			t.Errorf("%s: read %d of %d bytes: %v", f.name, len(got), len(f.good), err)
		}
		if !strings.Contains(m.Log(), "measured/"+f.name) {
			t.Errorf("%s is not in the log", f.name)
		}
	}
}

func TestBytesAfterTheLastMemberAreNoDamage(t *testing.T) {
	t.Parallel()
	m := harness.Mount(t, harness.Tree(t, map[string][]byte{
		"zeros.gz": slices.Concat(freshGzip(), make([]byte, 10240)),
		"junk.gz":  slices.Concat(freshGzip(), []byte("junk")),
	}))
	for name, logged := range map[string]bool{"zeros.gz": false, "junk.gz": true} {
		if got, err := os.ReadFile(m.Path(name)); err != nil || !bytes.Equal(got, freshText()) {
			t.Errorf("%s: %d bytes and %v", name, len(got), err)
		}
		if strings.Contains(m.Log(), name) != logged {
			t.Errorf("%s should be logged: %v; the log is %q", name, logged, m.Log())
		}
	}
}
