// Package source gives read-only access to stored files, on a local disk, in
// HDFS or in S3.
//
// Every operation names its subject by an [Info] that the tree gave earlier, and
// fails with [ErrChanged] if that path now leads to something else. So no
// rename or symlink can swap one file for another behind a permission check.
package source

import (
	"errors"
	"io"
	"io/fs"
	"time"
)

// ErrChanged means that a file was replaced since it was looked up.
var ErrChanged = errors.New("the file was replaced or rewritten")

// Tree is a directory of stored files. It is safe for concurrent use. It leaves
// out all but directories, regular files and symlinks, and follows no symlink.
type Tree interface {
	// Root is the top directory, as it was when the tree was opened.
	Root() Info

	// Location is the absolute path or URL of a file, free of secrets.
	Location(Info) string

	// Remote reports whether opening a file costs a request to a server.
	Remote() bool

	// Lookup finds a name in a directory, or fails with fs.ErrNotExist.
	Lookup(dir Info, name string) (Info, error)

	// Stat returns the present state of the same file or directory.
	Stat(Info) (Info, error)

	// List returns the entries of a directory, in no particular order.
	List(dir Info) ([]Entry, error)

	// Readlink returns the target of a symlink.
	Readlink(Info) (string, error)

	// ACL returns a POSIX access ACL in the form of its extended attribute, or
	// nil if the file has none.
	ACL(Info) ([]byte, error)

	// Open opens a regular file.
	Open(Info) (File, error)

	// Traffic counts what the tree has asked of its servers so far.
	Traffic() Traffic

	io.Closer
}

// Traffic is what a remote tree has cost. It is zero for a local one.
type Traffic struct {
	Requests int64 // retries included
	Bytes    int64 // of stored files, read-ahead included
}

// File is an open stored file. A local one shows what is written to it later; a
// remote one fails with [ErrChanged] instead.
type File interface {
	io.ReaderAt
	io.Closer

	// Stat returns the present state, even of a file that was renamed or
	// removed. Path stays as it was opened.
	Stat() (Info, error)

	// Writing reports whether some process is known to have the file open for
	// writing. It may be slow.
	Writing() bool

	// Descriptor returns the descriptor of a local file, valid until Close.
	Descriptor() (fd int, ok bool)
}

// Entry is a name in a directory.
type Entry struct {
	Name  string
	Type  fs.FileMode // the type bits only
	Inode uint64
}

// ID tells one file from another, whatever its name and content.
type ID struct {
	Device, Inode uint64

	// Birth tells apart two files that had the same inode number in turn. It
	// is zero where the filesystem does not keep it.
	Birth int64
}

// Info is the state of a file at one moment.
type Info struct {
	// Path is relative to the root and separated by slashes; the root's is ".".
	Path string
	ID   ID

	Mode     fs.FileMode
	UID, GID uint32
	Links    uint32
	Size     int64

	Accessed, Modified, Changed time.Time

	// Tag identifies the content of a remote file, the same on every machine.
	// It is empty for a local one.
	Tag string

	// key is a server's name for a remote file, which Path may show escaped.
	key string
}
