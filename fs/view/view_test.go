package view

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allfs/conf"
	"allfs/fs/source"
)

// fixture is a view over a real directory, which records what it lists and logs.
type fixture struct {
	source.Tree
	t      *testing.T
	dir    string
	root   *Dir
	listed []string
	log    bytes.Buffer
}

func (f *fixture) List(dir source.Info) ([]source.Entry, error) {
	f.listed = append(f.listed, dir.Path)
	return f.Tree.List(dir)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// newFixture takes paths separated by spaces. LINK->TARGET is a symlink, where @ is the root.
func newFixture(t *testing.T, options, paths string) *fixture {
	f := &fixture{t: t, dir: must(filepath.EvalSymlinks(t.TempDir()))}
	f.create(paths)
	f.Tree = must(source.Open(t.Context(), f.dir, source.Options{}))
	t.Cleanup(func() { f.Close() })
	f.root = New(f, must(conf.Load([]string{"conf=" + os.DevNull, options})), slog.New(slog.NewTextHandler(&f.log, nil)))
	return f
}

func (f *fixture) create(paths string) {
	for p := range strings.FieldsSeq(paths) {
		p, target, link := strings.Cut(f.dir+"/"+p, "->")
		err := os.MkdirAll(filepath.Dir(p), 0o755)
		if err == nil && link {
			err = os.Symlink(strings.Replace(target, "@", f.dir, 1), p)
		} else if err == nil {
			err = os.WriteFile(p, nil, 0o644)
		}
		if err != nil {
			f.t.Fatal(err)
		}
	}
}

func (f *fixture) find(path string) (e Entry, err error) {
	e = f.root.Entry()
	for _, name := range splitPath(path) {
		if e, err = e.Dir.Lookup(name); err != nil {
			break
		}
	}
	return e, err
}

// show describes a path: the names of a directory, the members of .all, the target of a link or the source of a file.
func (f *fixture) show(path string) string {
	e, err := f.find(path)
	var out []string
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "ENOENT"
	case errors.Is(err, fs.ErrInvalid):
		return "EINVAL"
	case must(e, err).Kind == File:
		return e.Info.Path
	case e.Kind == Symlink:
		return must(f.root.Readlink(e))
	case e.Kind == Directory:
		for _, listed := range must(e.Dir.List()) {
			out = append(out, listed.Name)
		}
	default:
		w := e.Dir.Walk()
		for member, err := w.Next(); !errors.Is(err, io.EOF); member, err = w.Next() {
			out = append(out, must(member, err).Info.Path)
		}
	}
	return strings.Join(out, " ")
}

func (f *fixture) expect(want map[string]string) {
	f.t.Helper()
	for path, text := range want {
		if got := f.show(path); got != text {
			f.t.Errorf("%s: got %q, want %q", path, got, text)
		}
	}
}

func TestHiding(t *testing.T) {
	const paths = "a .a.crc .b.crc x.lzo x.lzo.index y.lzo.index _SUCCESS"
	newFixture(t, "", paths).expect(map[string]string{
		".": ".b.crc _SUCCESS a x.lzo y.lzo.index", ".a.crc": "ENOENT", "x.lzo.index": "ENOENT", ".b.crc": ".b.crc"})
	newFixture(t, "hide=none", paths).expect(map[string]string{".a.crc": ".a.crc"})
	f := newFixture(t, "hide=hadoop", paths)
	f.expect(map[string]string{".": "a x.lzo y.lzo.index", "_SUCCESS": "ENOENT", ".all": "a x.lzo y.lzo.index"})
	if _, admitted, err := f.root.Named("_SUCCESS"); err != nil || !admitted {
		t.Errorf("Named: %t, %v", admitted, err)
	}
}

func TestDecodedNames(t *testing.T) {
	f := newFixture(t, "names=decoded", "a a.gz a.gz.txt b.csv.GZ e.avro.gz s.seq .gz d.gz/x.gz "+
		"l/n.gz->../a.gz l/abs->@/d.gz/x.gz l/d->../d.gz l/via->d/x.gz l/out.gz->/out.gz")
	f.expect(map[string]string{
		".": ".gz a a.gz.txt a.gz.txt.txt b.csv d.gz e.jsonl l s.tsv", "a.gz.txt.txt": "a.gz", "a.gz": "ENOENT", "b.csv": "b.csv.GZ",
		"l": "abs d n out.gz via", "l/n": "../a.gz.txt.txt", "l/abs": "../d.gz/x", "l/via": "d/x", "l/out.gz": "/out.gz"})
	f.create("b.csv.bz2")
	f.expect(map[string]string{"b.csv": "ENOENT", "b.csv.bz2.txt": "b.csv.bz2"})
}

func TestDecodedLookupsShareListings(t *testing.T) {
	const files = 500
	f := newFixture(t, "names=decoded", "")
	for i := range files {
		f.create(fmt.Sprintf("%d.gz", i))
	}
	for i := range files {
		must(f.find(fmt.Sprint(i)))
	}
	if len(f.listed) > files/10 {
		t.Errorf("%d listings", len(f.listed))
	}
}

func TestVirtualEntries(t *testing.T) {
	f := newFixture(t, "filter=h<=10", "h=9/c=US/f h=9/c=US/_x h=9/c=US/up->../../h=10 h=10/c=a%2Fb/f "+
		"h=10/c=__HIVE_DEFAULT_PARTITION__/f h=10/.all h=11/c=DE/f top")
	f.root.Check()
	f.expect(map[string]string{
		".": "h=10 h=9", "h=11": "ENOENT", "top": "ENOENT", "h=10/.all": "h=10/.all",
		".all":        "h=9/c=US/f h=10/c=__HIVE_DEFAULT_PARTITION__/f h=10/c=a%2Fb/f",
		".where/h>10": "", ".where/c='a%2Fb'/.all": "h=10/c=a%2Fb/f", ".where/h=1 and c=US": "",
		".where/h<": "EINVAL", ".where/typo=1": "EINVAL", ".where/.git": "ENOENT", ".by/typo": "EINVAL",
		".by": "c h", ".by/C": "US __HIVE_DEFAULT_PARTITION__ a%2Fb", ".by/h/9/.by/c": "US",
		".by/c/__HIVE_DEFAULT_PARTITION__/.all": "h=10/c=__HIVE_DEFAULT_PARTITION__/f",
		".by/h/9/h=9/c=US/up":                   "../../h=10", "h=9/.by/c/US/c=US/up": "../../../../../h=10"})
	if slices.Contains(f.listed, "h=11") || !strings.Contains(f.log.String(), "keys found: h, c") || strings.Contains(f.log.String(), "WARN") {
		t.Errorf("listed %v and logged %s", f.listed, &f.log)
	}
	scopes := map[string]bool{}
	for path, private := range map[string]bool{
		"h=9": false, "h=9/.where": false, "h=9/.where/h=9": false, ".where/h=9/h=9": false, "h=9/.by": true, "h=9/.by/c": true, "h=9/.all": true,
	} {
		e := must(f.find(path))
		if e.Private != private || e.Info.Path != "h=9" || scopes[e.Scope] {
			t.Errorf("%s: %+v", path, e)
		}
		scopes[e.Scope] = true
	}
}

func TestCheckWarnsOfAMisspeltKey(t *testing.T) {
	f := newFixture(t, "partitions=year,filter=years=2024", "2024/c=US/f")
	if f.root.Check(); !strings.Contains(f.log.String(), "key years in any directory; keys found: year, c") {
		t.Errorf("logged %q", &f.log)
	}
}

func TestWhereRevealsNoKeyOfAClosedDirectory(t *testing.T) {
	f := newFixture(t, "allow_other", "closed/secret=1/f")
	if err := os.Chmod(f.dir+"/closed", 0o700); err != nil {
		t.Fatal(err)
	}
	f.expect(map[string]string{".where/secret=1": "closed", ".where/other=1": "closed"})
}

func TestWalkFailsWhereFilesGoesOn(t *testing.T) {
	f := newFixture(t, "", "_a b c/d e")
	w := f.root.Walk()
	must(w.Next())
	var got []string
	for e, err := range f.root.Files() {
		got = append(got, fmt.Sprint(e.Info.Path, ":", err != nil))
		must(0, os.RemoveAll(f.dir+"/c"))
	}
	if want := []string{"_a:false", "b:false", ":true", "e:false"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for range 2 {
		if _, err := w.Next(); !errors.Is(err, source.ErrChanged) {
			t.Errorf("got %v, want ErrChanged", err)
		}
	}
}
