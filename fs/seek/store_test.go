package seek

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func indexOf(size int) *Index { return &Index{Proof: make([]byte, size), size: -1} }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func age(t *testing.T, path string, by time.Duration) {
	t.Helper()
	then := time.Now().Add(-by)
	must(t, os.Chtimes(path, then, then))
}

func TestStoreKeepsWhatWasUsedLastWithinItsBudget(t *testing.T) {
	const count = 100
	store := newTestStore(t, mib)
	for i := range byte(count) {
		if !store.Save(Key{i}, indexOf(10_000+300*int(i))) {
			t.Fatalf("index %d was not saved", i)
		}
		age(t, store.path(Key{i}), time.Duration(count+2-i)*time.Hour)
		if store.Load(Key{0}) == nil {
			t.Fatalf("the index in use is gone after %d others", i)
		}
		if _, size, err := store.Contents(); err != nil || size > store.indexLimit() {
			t.Fatalf("the store holds %d bytes of %d: %v", size, store.indexLimit(), err)
		}
	}
	if store.Load(Key{1}) != nil || store.Load(Key{count - 2}) == nil {
		t.Error("the oldest index stayed, or a recent one went")
	}
	if store.Save(Key{count}, indexOf(mib)) || store.Load(Key{0}) == nil {
		t.Error("an index larger than the budget was saved, or cost the others")
	}
}

func TestStoreWithoutBudgetWritesNothing(t *testing.T) {
	store := newTestStore(t, 0)
	if store.Save(Key{}, indexOf(1)) || newSpill(store).join() {
		t.Error("it saves or spills")
	}
	if _, err := os.Stat(store.dir); !os.IsNotExist(err) {
		t.Errorf("it made its directory: %v", err)
	}
}

func TestStoreIsPrivate(t *testing.T) {
	store := newTestStore(t, mib)
	store.Save(Key{}, indexOf(1))
	for _, path := range []string{store.dir, store.path(Key{})} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is open to others: %v", path, err)
		}
	}
	if must(t, os.Chmod(store.path(Key{}), 0o666)); store.Load(Key{}) != nil {
		t.Error("it trusts an index that others can write")
	}
	if must(t, os.Chmod(store.dir, 0o777)); store.Save(Key{1}, indexOf(1)) {
		t.Error("it writes to a directory that others can write")
	}
}

func TestStoreRemovesOnlyItsOwnFiles(t *testing.T) {
	store := newTestStore(t, mib)
	must(t, os.Mkdir(store.dir, 0o700))
	for name, old := range map[string]time.Duration{"notes": 2 * tempLife, "dead.tmp": 2 * tempLife, "live.tmp": 0} {
		must(t, os.WriteFile(filepath.Join(store.dir, name), nil, 0o600))
		age(t, filepath.Join(store.dir, name), old)
	}
	wantFiles := func(want string) {
		t.Helper()
		entries, err := os.ReadDir(store.dir)
		must(t, err)
		var names []string
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	store.Save(Key{}, indexOf(1))
	wantFiles(filepath.Base(store.path(Key{})) + " live.tmp notes")
	must(t, store.Clear())
	wantFiles("notes")
}

func TestBrokenStoreComplainsOnce(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o600))
	var log bytes.Buffer
	store := NewStore(file, 256*mib, slog.New(slog.NewTextHandler(&log, nil)))
	if store.Save(Key{}, indexOf(1)) || store.Load(Key{}) != nil || newSpill(store).join() {
		t.Error("it works in a directory that is a file")
	}
	if strings.Count(log.String(), "\n") != 1 {
		t.Errorf("the log is %q", &log)
	}
}

func TestStoresShareADirectory(t *testing.T) {
	dir := t.TempDir()
	var all sync.WaitGroup
	for i := range 4 {
		all.Go(func() {
			store := NewStore(dir, 256*mib, slog.New(slog.DiscardHandler))
			for range 50 {
				if !store.Save(Key{}, indexOf(20_000*i)) || store.Load(Key{}) == nil {
					t.Error("an index was not saved, or was seen half written")
				}
			}
		})
	}
	all.Wait()
}
