package fs

import (
	"context"
	"slices"
	"strings"
	"syscall"

	gofs "github.com/hanwen/go-fuse/v2/fs"

	"allfs/fs/text"
	"allfs/fs/view"
)

const aclAttribute = "system.posix_acl_access"

// attributes tell what a file is. The kernel gives them only to those who may
// read it, but lists their names to anyone, so every file has them all.
var attributes = []attribute{
	{"user.allfs.codec", func(d text.Description) string { return strings.Join(d.Codecs, ",") }},
	{"user.allfs.loader", func(d text.Description) string { return d.Loader }},
	{"user.allfs.source", func(d text.Description) string { return d.Source }},
	{"user.allfs.schema", func(d text.Description) string { return d.Schema }},
}

type attribute struct {
	name  string
	value func(text.Description) string
}

var (
	_ gofs.NodeGetxattrer  = (*node)(nil)
	_ gofs.NodeListxattrer = (*node)(nil)
)

// answer copies a value, or tells the size that it needs.
func answer(dest []byte, value string) (uint32, syscall.Errno) {
	if len(value) > len(dest) {
		return uint32(len(value)), syscall.ERANGE
	}
	return uint32(copy(dest, value)), 0
}

func (n *node) Listxattr(_ context.Context, dest []byte) (uint32, syscall.Errno) {
	var names string
	if n.entry.Kind == view.File {
		for _, a := range attributes {
			names += a.name + "\x00"
		}
	}
	if acl, _ := n.acl(); acl != nil {
		names += aclAttribute + "\x00"
	}
	return answer(dest, names)
}

func (n *node) Getxattr(ctx context.Context, name string, dest []byte) (uint32, syscall.Errno) {
	if name == statusAttribute && n.IsRoot() {
		status, errno := n.server.statusFor(callerOf(ctx))
		if errno != 0 {
			return 0, errno
		}
		return answer(dest, status)
	}
	if name != aclAttribute {
		return 0, syscall.ENODATA
	}
	acl, err := n.acl()
	if err != nil {
		return 0, n.errno(err)
	} else if acl == nil {
		return 0, syscall.ENODATA
	}
	return answer(dest, string(acl))
}

func (n *fileNode) Getxattr(ctx context.Context, name string, dest []byte) (uint32, syscall.Errno) {
	i := slices.IndexFunc(attributes, func(a attribute) bool { return a.name == name })
	file, ok := n.text.(*text.File)
	if i < 0 || !ok {
		return n.node.Getxattr(ctx, name, dest)
	}
	wait := patiently(ctx)
	defer wait.end()
	// What is known of a damaged file is still worth telling.
	description, err := file.Describe(wait)
	value := attributes[i].value(description)
	if value == "" && err != nil {
		return 0, n.errno(err)
	}
	return answer(dest, value)
}

// acl returns the source's access ACL without its write permissions.
func (n *node) acl() ([]byte, error) {
	if n.entry.Private {
		return nil, nil
	}
	acl, err := n.server.Tree.ACL(n.entry.Info)
	// After a version of 4 bytes, each entry is a tag and permissions of 2
	// bytes each and an id of 4, little-endian: see linux/posix_acl_xattr.h.
	for permission := 4 + 2; permission < len(acl); permission += 8 {
		acl[permission] &^= 2
	}
	return acl, err
}
