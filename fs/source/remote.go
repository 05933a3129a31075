package source

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/singleflight"
)

// service is a client of HDFS or S3. It caches nothing and tries nothing twice,
// and its errors are of type *failure.
//
// A key is the server's own name for a file. That of a directory is what the
// keys of its entries start with: it is empty or ends in a slash.
type service interface {
	// top describes the directory to be opened.
	top(ctx context.Context, key string) (object, error)

	// find returns what a directory has of this name. In S3 that may be both a
	// file and a directory.
	find(ctx context.Context, dir, name string) ([]object, error)

	// list returns a part of a directory, and what to pass for the next part,
	// or "" after the last.
	list(ctx context.Context, dir, from string) (_ []object, next string, _ error)

	// read fills p from the file with this tag, or fails.
	read(ctx context.Context, file Info, p []byte, offset int64) error

	// streams reports whether a read is cheapest where the last one ended.
	streams() bool

	close()
}

// object is an entry of a remote directory, in fewer bytes than an Info.
type object struct {
	name     string // on the server
	shown    string // in the tree
	tag      string
	id       uint64
	size     int64
	modified int64 // in milliseconds since 1970
	mode     fs.FileMode
}

// pageSize is how many entries one request lists, in S3 and by default in HDFS.
const pageSize = 1000

// remote is a directory in HDFS or S3.
type remote struct {
	service service
	url     string // of the root, without a slash at the end
	root    Info

	ctx    context.Context
	cancel context.CancelFunc

	requests   *requests
	attributes *attributes
	flights    singleflight.Group
	buffers    buffers
}

func openRemote(ctx context.Context, s service, r *requests, url, key string, ttl time.Duration) (Tree, error) {
	var top object
	err := r.opening(ctx, func(ctx context.Context) (err error) {
		top, err = s.top(ctx, key)
		return err
	})
	if err != nil {
		s.close()
		return nil, &fs.PathError{Op: "open", Path: url, Err: err}
	}
	t := &remote{service: s, url: url, root: top.info(".", key), requests: r, attributes: newAttributes(ttl)}
	t.ctx, t.cancel = context.WithCancel(context.Background())
	return t, nil
}

var errNotDirectory = &failure{kind: syscall.ENOTDIR, text: "it is a file; name the directory that holds it, or use `allfs cat`"}

// The accounts of a server mean nothing here, so the mounting user owns all.
var ownUID, ownGID = uint32(os.Geteuid()), uint32(os.Getegid())

func (o object) info(path, key string) Info {
	modified := time.UnixMilli(o.modified)
	return Info{
		Path: path, ID: ID{Inode: o.id}, Mode: o.mode, UID: ownUID, GID: ownGID, Links: 1, Size: o.size,
		Accessed: modified, Modified: modified, Changed: modified, Tag: o.tag, key: key,
	}
}

func (o object) in(dir Info) Info {
	key := dir.key + o.name
	if o.mode.IsDir() {
		key += "/"
	}
	return o.info(path.Join(dir.Path, o.shown), key)
}

// parentOf returns the path and key of the directory that holds a remote file.
func parentOf(info Info) Info {
	key := info.key
	if info.Mode.IsDir() {
		key = strings.TrimSuffix(key, "/")
	}
	return Info{Path: path.Dir(info.Path), Mode: fs.ModeDir, key: key[:strings.LastIndexByte(key, '/')+1]}
}

func (t *remote) Root() Info               { return t.root }
func (t *remote) Remote() bool             { return true }
func (t *remote) Traffic() Traffic         { return t.requests.traffic() }
func (t *remote) ACL(Info) ([]byte, error) { return nil, nil }

func (t *remote) Location(info Info) string {
	if info.Path == "." {
		return t.url
	}
	return t.url + "/" + info.Path
}

func (t *remote) Close() error {
	t.cancel()
	t.service.close()
	return nil
}

func (t *remote) fail(op string, info Info, err error) error {
	return &fs.PathError{Op: op, Path: t.Location(info), Err: err}
}

func (t *remote) Readlink(info Info) (string, error) {
	return "", t.fail("readlink", info, syscall.EINVAL)
}

func (t *remote) Lookup(dir Info, name string) (Info, error) {
	if !dir.Mode.IsDir() || !legalName(name) {
		return Info{}, t.fail("look up", dir, syscall.ENOENT)
	}
	objects, err := t.candidates(dir, name)
	i, found := slices.BinarySearchFunc(objects, name, func(o object, name string) int { return strings.Compare(o.shown, name) })
	if err == nil && !found {
		err = syscall.ENOENT
	}
	if err != nil {
		return Info{}, t.fail("look up", Info{Path: path.Join(dir.Path, name)}, err)
	}
	return objects[i].in(dir), nil
}

// candidates returns entries of a directory, the named one among them if it exists.
func (t *remote) candidates(dir Info, name string) ([]object, error) {
	if objects, ok := t.attributes.get(question{dir: dir.key}); ok {
		return objects, nil
	}
	q := question{dir.key, name}
	if objects, ok := t.attributes.get(q); ok {
		return objects, nil
	}
	// Only a listing tells what an escaped name stands for.
	if escaped(name) || t.attributes.worthListing(dir.key) {
		return t.listing(dir)
	}
	return t.ask(q, func() (objects []object, err error) {
		err = t.requests.do(t.ctx, t.Location(dir), func(ctx context.Context) error {
			objects, err = t.service.find(ctx, dir.key, name)
			return err
		})
		return objects, err
	})
}

func (t *remote) listing(dir Info) ([]object, error) {
	return t.ask(question{dir: dir.key}, func() (objects []object, err error) {
		for from, more := "", true; more && err == nil; {
			err = t.requests.do(t.ctx, t.Location(dir), func(ctx context.Context) error {
				part, next, err := t.service.list(ctx, dir.key, from)
				if err == nil {
					objects, from, more = append(objects, part...), next, next != ""
				}
				return err
			})
		}
		return objects, err
	})
}

// ask returns a shared answer, sorted by the names in the tree. Callers that
// ask at the same time share the requests too.
func (t *remote) ask(q question, fetch func() ([]object, error)) ([]object, error) {
	answer, err, _ := t.flights.Do(q.dir+q.name, func() (any, error) {
		if objects, ok := t.attributes.get(q); ok {
			return objects, nil
		}
		objects, err := fetch()
		if err != nil {
			return nil, err
		}
		objects = giveNames(objects)
		t.attributes.put(q, objects)
		return objects, nil
	})
	objects, _ := answer.([]object)
	return objects, err
}

// Stat asks nothing about the root, so that a mount can tell its status while
// the server is away.
func (t *remote) Stat(info Info) (Info, error) {
	if info.Path == "." {
		return t.root, nil
	}
	now, err := t.Lookup(parentOf(info), path.Base(info.Path))
	if err == nil && (now.ID != info.ID || now.Mode.Type() != info.Mode.Type()) {
		return Info{}, t.fail("stat", info, ErrChanged)
	}
	return now, err
}

func (t *remote) List(dir Info) ([]Entry, error) {
	if !dir.Mode.IsDir() {
		return nil, t.fail("list", dir, syscall.ENOTDIR)
	}
	objects, err := t.listing(dir)
	if err != nil {
		return nil, t.fail("list", dir, err)
	}
	entries := make([]Entry, len(objects))
	for i, o := range objects {
		entries[i] = Entry{Name: o.shown, Type: o.mode.Type(), Inode: o.id}
	}
	return entries, nil
}

func (t *remote) Open(info Info) (File, error) {
	if !info.Mode.IsRegular() {
		return nil, t.fail("open", info, syscall.EISDIR)
	}
	f := &remoteFile{tree: t, info: info}
	f.ctx, f.cancel = context.WithCancel(t.ctx)
	return f, nil
}
