package seek

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"
)

const (
	// maxIndexFile is more than any index that this package writes.
	maxIndexFile = 2 * maxCheckpointBytes

	// diskBlock is the least that a file takes of a disk.
	diskBlock = 4096

	// tempPattern names a file while it is written. One that is older than
	// tempLife was left by a process that died.
	tempPattern = "*.tmp"
	tempLife    = time.Hour
)

// Key names an index. It must differ for any two texts.
type Key [sha256.Size]byte

// Store is the cache on disk. Half of its budget is for indexes, which any
// number of processes share, and half for the blocks that this process spills.
// Its faults cost only speed, so it logs the first and reports none. A nil
// Store keeps nothing.
type Store struct {
	dir    string
	budget int64
	log    *slog.Logger
	warned sync.Once

	mu   sync.Mutex
	room int64 // that may be written before the directory is counted again
}

// NewStore returns the cache in dir, which it creates when first needed. With
// no budget it reads indexes but writes nothing.
func NewStore(dir string, budget int64, log *slog.Logger) *Store {
	// A directory of our own, since dir may exist and be open to others.
	return &Store{dir: filepath.Join(dir, "index"), budget: budget, log: log}
}

func (s *Store) indexLimit() int64 { return s.budget / 2 }
func (s *Store) spillLimit() int64 { return s.budget / 2 }

func (s *Store) path(key Key) string { return filepath.Join(s.dir, hex.EncodeToString(key[:16])) }

func (s *Store) complain(err error) {
	if err != nil && !errors.Is(err, os.ErrClosed) {
		s.warned.Do(func() {
			s.log.Warn("the disk cache is not working, which costs speed only; see cache_dir", "error", err)
		})
	}
}

// ours reports whether nobody else can have written a file. An index decides
// which bytes a reader gets, so no other is trusted.
func ours(info fs.FileInfo) bool {
	return int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() && info.Mode().Perm()&0o022 == 0
}

// Load returns an index, or nil if there is no sound one.
func (s *Store) Load(key Key) *Index {
	if s == nil {
		return nil
	}
	f, err := os.OpenFile(s.path(key), os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil || !ours(info) || info.Size() > maxIndexFile {
		return nil
	}
	file := make([]byte, info.Size())
	if _, err := f.ReadAt(file, 0); err != nil {
		return nil
	}
	x, err := decodeIndex(file, key)
	if err != nil {
		s.log.Warn("an index will be made again", "index", f.Name(), "error", err)
		return nil
	}
	if now := time.Now(); s.budget > 0 && now.Sub(info.ModTime()) > time.Hour {
		_ = os.Chtimes(f.Name(), now, now) // only delays its eviction
	}
	return x
}

// Save stores an index, atomically, and reports whether it did. A crash may
// leave a torn file, which its checksum gives away.
func (s *Store) Save(key Key, x *Index) bool {
	if s == nil {
		return false
	}
	file := x.encode(key)
	if int64(len(file)) > s.indexLimit() {
		return false
	}
	err := s.write(s.path(key), file)
	s.complain(err)
	return err == nil
}

func (s *Store) write(path string, data []byte) error {
	f, err := s.createTemp()
	if err != nil {
		return err
	}
	s.makeRoom(int64(len(data)))
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		os.Remove(f.Name())
	}
	return err
}

func (s *Store) createTemp() (*os.File, error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	if err := s.checkOwner(); err != nil {
		return nil, err
	}
	return os.CreateTemp(s.dir, tempPattern)
}

func (s *Store) checkOwner() error {
	info, err := os.Lstat(s.dir)
	if err == nil && (!info.IsDir() || !ours(info)) {
		return fmt.Errorf("%s is not a directory that this user alone can write", s.dir)
	}
	return err
}

// scratchFile returns a file without a name, or nil.
func (s *Store) scratchFile() *os.File {
	f, err := s.createTemp()
	if err != nil {
		s.complain(err)
		return nil
	}
	s.complain(os.Remove(f.Name()))
	return f
}

// makeRoom removes the indexes that were used longest ago. It leaves some slack,
// so that the directory is not counted for every write.
func (s *Store) makeRoom(size int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.room -= max(size, diskBlock); s.room >= 0 {
		return
	}
	files, _ := s.files() // what cannot be listed cannot be removed
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	slack := s.indexLimit() / 16
	kept := size
	for _, info := range files {
		remove := time.Since(info.ModTime()) > tempLife
		if !isTemp(info.Name()) {
			kept += max(info.Size(), diskBlock)
			remove = kept > s.indexLimit()-slack
		}
		if remove {
			os.Remove(filepath.Join(s.dir, info.Name()))
		}
	}
	s.room = slack
}

func isTemp(name string) bool {
	temp, _ := filepath.Match(tempPattern, name)
	return temp
}

// files lists what the store has written, and nothing else that lies there.
func (s *Store) files() ([]fs.FileInfo, error) {
	if err := s.checkOwner(); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(s.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		name, notHex := hex.DecodeString(entry.Name())
		if info, err := entry.Info(); err == nil && (notHex == nil && len(name) == 16 || isTemp(entry.Name())) {
			files = append(files, info)
		}
	}
	return files, err
}

// Contents returns the number and size of the stored indexes.
func (s *Store) Contents() (indexes int, bytes int64, err error) {
	files, err := s.files()
	for _, info := range files {
		if bytes += info.Size(); !isTemp(info.Name()) {
			indexes++
		}
	}
	return indexes, bytes, err
}

// Clear removes every index. Mounts that use the store go on working.
func (s *Store) Clear() error {
	files, err := s.files()
	for _, info := range files {
		if failed := os.Remove(filepath.Join(s.dir, info.Name())); !errors.Is(failed, fs.ErrNotExist) {
			err = errors.Join(err, failed)
		}
	}
	return err
}
