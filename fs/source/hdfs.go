package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"
)

// cluster is the service of HDFS.
type cluster struct {
	*connections
}

func openHDFS(ctx context.Context, authority, dir string, ttl time.Duration, r *requests) (Tree, error) {
	options, authority, err := hdfsOptions(authority)
	if err != nil {
		return nil, err
	}
	dir = strings.TrimSuffix(path.Clean("/"+dir), "/")
	return openRemote(ctx, cluster{&connections{options: options, requests: r}}, r, "hdfs://"+authority+dir, dir+"/", ttl)
}

func (c cluster) streams() bool { return true }

// hdfsPath is the path of a directory.
func hdfsPath(key string) string { return path.Clean(key) }

func hdfsObject(info fs.FileInfo) object {
	status := info.Sys().(*hdfs.FileStatus)
	o := object{name: info.Name(), id: status.GetFileId(), size: info.Size(), modified: info.ModTime().UnixMilli()}
	o.tag = fmt.Sprintf("%d-%d-%d", o.id, o.size, o.modified)
	// The namenode decides what the mounting user may read. Other users of the
	// mount are nobody to it, so they get what it grants to all.
	rights := fs.FileMode(0o4)
	if info.IsDir() {
		rights, o.mode = 0o5, fs.ModeDir
	}
	others := info.Mode() & rights
	o.mode |= rights<<6 | others<<3 | others
	return o
}

// objects leaves out symlinks, which Hadoop has kept disabled since 2.2.
func (c cluster) objects(dir string, infos ...fs.FileInfo) []object {
	objects := make([]object, 0, len(infos))
	for _, info := range infos {
		if info.Mode()&fs.ModeSymlink != 0 {
			c.requests.log.Warn("a symlink in HDFS is left out", "path", dir+info.Name())
			continue
		}
		objects = append(objects, hdfsObject(info))
	}
	return objects
}

func (c cluster) top(ctx context.Context, key string) (object, error) {
	var info fs.FileInfo
	err := c.use(ctx, position{}, func(conn *connection) (err error) {
		if info, err = conn.stat(hdfsPath(key)); err == nil && info.IsDir() {
			_, err = conn.stat(key + "_") // which tells whether the user may enter it
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
		}
		return err
	})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return object{}, &failure{kind: fs.ErrNotExist, text: "HDFS has no such directory; check its spelling and case"}
	case err != nil:
		return object{}, err
	case !info.IsDir():
		return object{}, errNotDirectory
	}
	return hdfsObject(info), nil
}

func (c cluster) find(ctx context.Context, dir, name string) (found []object, _ error) {
	err := c.use(ctx, position{}, func(conn *connection) error {
		info, err := conn.stat(dir + name)
		if err == nil {
			found = c.objects(dir, info)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return found, err
}

// list returns all at once, because the library cannot resume a listing.
func (c cluster) list(ctx context.Context, dir, _ string) (objects []object, _ string, _ error) {
	err := c.use(ctx, position{}, func(conn *connection) error {
		reader, err := conn.open(hdfsPath(dir))
		if err != nil {
			return err
		}
		defer reader.Close()
		if !reader.Stat().IsDir() {
			return errReplaced
		}
		for {
			c.requests.sent.Add(1)
			infos, err := reader.Readdir(pageSize)
			if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a lost connection
				return err
			}
			if objects = append(objects, c.objects(dir, infos...)...); len(infos) < pageSize {
				return nil
			}
		}
	})
	return objects, "", err
}

// read continues a stream if it can, since a datanode always sends the whole
// rest of a block.
func (c cluster) read(ctx context.Context, file Info, p []byte, offset int64) error {
	at := position{file.key, file.Tag, offset}
	err := c.use(ctx, at, func(conn *connection) error {
		if err := conn.seek(at); err != nil {
			return err
		}
		n, err := io.ReadFull(conn.reader, p)
		c.requests.bytes.Add(int64(n))
		if _, refused := errors.AsType[exception](err); refused {
			return err
		} else if err != nil {
			return transientf("cannot read from a datanode: %s; check that the datanodes are up and can be reached from here", networkCause(err))
		}
		if conn.at.offset += int64(n); conn.at.offset == file.Size {
			conn.closeReader()
		}
		if conn.datanodes.Load() == 0 {
			return nil
		}
		// The blocks were asked for by path, and a truncation can rewrite one.
		now, err := conn.stat(file.key)
		if err == nil && hdfsObject(now).tag != file.Tag {
			return errReplaced
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return errReplaced
	}
	return err
}

// position is a place in one version of a file.
type position struct {
	path, tag string
	offset    int64
}

func (c *connection) stat(path string) (fs.FileInfo, error) {
	c.requests.sent.Add(1)
	return c.client.Stat(path)
}

func (c *connection) open(path string) (*hdfs.FileReader, error) {
	c.requests.sent.Add(1)
	return c.client.Open(path)
}

func (c *connection) seek(to position) (err error) {
	if c.at.path != to.path || c.at.tag != to.tag {
		c.closeReader()
		if c.reader, err = c.open(to.path); err != nil {
			return err
		}
		switch info := c.reader.Stat(); {
		case hdfsObject(info).tag != to.tag:
			return errReplaced
		case info.Sys().(*hdfs.FileStatus).GetEcPolicy() != nil:
			return permanentf("the file is erasure-coded, which allfs cannot read; copy it to a replicated directory")
		}
		c.requests.sent.Add(1)
		if _, err := c.reader.Read(nil); err != nil { // which asks where the blocks are
			return err
		}
	}
	c.at = to
	_, err = c.reader.Seek(to.offset, io.SeekStart)
	return err
}

func (c *connection) closeReader() {
	if c.reader != nil {
		c.reader.Close()
	}
	c.reader, c.at = nil, position{}
}

// exception is a refusal by a namenode.
type exception interface {
	error
	hdfs.Error
}

// explain words an error of the library.
func (c *connections) explain(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	class, detail := "", ""
	if remote, ok := errors.AsType[exception](err); ok {
		class = remote.Exception()[strings.LastIndexByte(remote.Exception(), '.')+1:]
		detail, _, _ = strings.Cut(remote.Message(), "\n")
	}
	// The library's own sentinels, and not an errno of a socket that equals them.
	cause := err
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		cause = pathErr.Err
	}
	switch {
	case cause == fs.ErrNotExist, //nolint:errorlint // see above
		class == "FileNotFoundException", class == "InvalidPathException", class == "ParentNotDirectoryException":
		return &failure{kind: fs.ErrNotExist, text: "no such file or directory"}
	case cause == fs.ErrPermission, class == "AccessControlException": //nolint:errorlint // see above
		return &failure{kind: fs.ErrPermission, text: "permission denied " + c.identity()}
	case class == "RetriableException", class == "SafeModeException":
		return transientf("the namenode is not ready: %s", detail)
	case class != "":
		return permanentf("the namenode answered %s: %s", class, detail)
	}
	return transientf("cannot talk to the namenode %s: %s; check that it is up, that this is its RPC port, and HADOOP_CONF_DIR",
		strings.Join(c.options.Addresses, " or "), networkCause(cause))
}

func (c *connections) identity() string {
	if c.options.KerberosClient != nil {
		return "to the principal of the Kerberos ticket; run kinit as one who may read it"
	}
	return "to the HDFS user " + c.options.User + "; set HADOOP_USER_NAME to one who may read it"
}
