package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// localFixture opens a tree that holds dir/file, and returns its path and that file.
func localFixture(t *testing.T) (tree Tree, root string, file Info) {
	root = t.TempDir()
	must(t, os.Mkdir(root+"/dir", 0o755), os.WriteFile(root+"/dir/file", []byte("text"), 0o644))
	tree, err := Open(t.Context(), root, Options{})
	must(t, err)
	t.Cleanup(func() { tree.Close() })
	dir, err := tree.Lookup(tree.Root(), "dir")
	must(t, err)
	file, err = tree.Lookup(dir, "file")
	must(t, err)
	return tree, root, file
}

func TestNothingElseOpensUnderAnOldName(t *testing.T) {
	for name, swap := range map[string]func(path, old string) error{
		"another file": func(path, _ string) error { return os.WriteFile(path, []byte("text"), 0o644) },
		"a symlink":    func(path, old string) error { return os.Symlink(old, path) },
		"a FIFO":       func(path, _ string) error { return unix.Mkfifo(path, 0o644) },
		"a linked directory": func(path, old string) error {
			dir := filepath.Dir(path)
			return errors.Join(os.Rename(old, path), os.Rename(dir, dir+"2"), os.Symlink("dir2", dir))
		},
	} {
		tree, root, file := localFixture(t)
		must(t, os.Rename(root+"/dir/file", root+"/old"), swap(root+"/dir/file", root+"/old"))
		if _, err := tree.Open(file); !errors.Is(err, ErrChanged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestLookupStaysInTheTree(t *testing.T) {
	tree, root, _ := localFixture(t)
	must(t, unix.Mkfifo(root+"/fifo", 0o644))
	for _, name := range []string{"", ".", "..", "dir/file", "a\x00", "fifo"} {
		if _, err := tree.Lookup(tree.Root(), name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%q: got %v", name, err)
		}
	}
}

// Older kernels take this way for every file.
func TestOpenByComponentFollowsNoSymlink(t *testing.T) {
	tree, root, _ := localFixture(t)
	must(t, os.Symlink("dir", root+"/link"), os.Symlink("file", root+"/dir/link"))
	for name, want := range map[string]error{"dir/file": nil, "link/file": unix.ENOTDIR, "dir/link": unix.ELOOP} {
		fd, err := openByComponent(tree.(*local).fd, name, unix.O_NOFOLLOW)
		if unix.Close(fd); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}
}
