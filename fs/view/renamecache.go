package view

import (
	"slices"
	"sync"
	"time"

	"allfs/fs/source"
)

const (
	// renameLifetime is how long renames are trusted without proof.
	renameLifetime = 500 * time.Millisecond

	// clockTick exceeds the step of any filesystem's timestamps. Within one
	// step, a directory can change again and keep its time.
	clockTick = 3 * time.Second

	// The cache holds the latest directory, and others within these bounds.
	maxCachedDirs  = 64
	maxCachedNames = 100_000
)

// renameCache saves listing a directory for each name that is looked up in it.
type renameCache struct {
	mu   sync.Mutex
	dirs []*cachedRenames // the most recently used first
}

type cachedRenames struct {
	path string
	id   source.ID
	size int // guarded by renameCache.mu

	mu      sync.Mutex // held while listing, so that concurrent lookups share the work
	renames renames
	changed time.Time // of the directory, before it was listed
	settled bool      // any later change will show in that time
	expires time.Time
}

// renamesIn returns the renames of a directory. They are reused while it is
// certain that the directory is unchanged, and for a moment while it seems so.
func (v *view) renamesIn(dir source.Info) (renames, error) {
	c := v.renames.slot(dir)
	c.mu.Lock()
	defer c.mu.Unlock()

	start := time.Now()
	if !v.tree.Remote() {
		var err error
		if dir, err = v.tree.Stat(dir); err != nil {
			return renames{}, err
		}
	}
	// A huge directory that keeps changing is not listed again for each change.
	unchanged := dir.Changed.Equal(c.changed)
	if unchanged && c.settled || start.Before(c.expires) && (unchanged || c.large()) {
		return c.renames, nil
	}
	stored, err := v.tree.List(dir)
	if err != nil {
		return renames{}, err
	}
	r, err := v.decodeNames(dir, stored)
	if err != nil {
		return renames{}, err
	}
	c.renames, c.changed, c.expires = r, dir.Changed, time.Now().Add(renameLifetime)
	c.settled = !v.tree.Remote() && start.Sub(dir.Changed) > clockTick
	v.renames.resize(c, len(r.toShown))
	return r, nil
}

func (c *cachedRenames) large() bool { return len(c.renames.toShown) > 1000 }

func (rc *renameCache) slot(dir source.Info) *cachedRenames {
	rc.mu.Lock()
	defer rc.mu.Unlock()
	i := slices.IndexFunc(rc.dirs, func(c *cachedRenames) bool { return c.id == dir.ID && c.path == dir.Path })
	if i < 0 {
		rc.dirs = append(rc.dirs[:min(len(rc.dirs), maxCachedDirs-1)], &cachedRenames{path: dir.Path, id: dir.ID})
		i = len(rc.dirs) - 1
	}
	c := rc.dirs[i]
	copy(rc.dirs[1:], rc.dirs[:i])
	rc.dirs[0] = c
	return c
}

// resize records the size of a directory and makes room for it.
func (rc *renameCache) resize(resized *cachedRenames, size int) {
	rc.mu.Lock()
	defer rc.mu.Unlock()
	resized.size = size
	others := 0
	rc.dirs = slices.DeleteFunc(rc.dirs, func(c *cachedRenames) bool {
		if c == resized {
			return false
		}
		others += c.size
		return others > maxCachedNames
	})
}
