package text

import (
	"errors"
	"fmt"
	"io/fs"

	"allfs/formats"
	"allfs/fs/seek"
	"allfs/fs/source"
)

// sibling is a file that a plan asked for, such as .pig_schema, as it then was.
type sibling struct {
	name string
	info source.Info // zero if there was none
}

func (f *File) readSibling(name string) ([]byte, sibling, error) {
	tree := f.lib.tree
	info, err := tree.Lookup(f.ref.Parent, name)
	seen := sibling{name, info}
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && !info.Mode.IsRegular():
		return nil, seen, fs.ErrNotExist
	case err != nil:
		return nil, seen, fmt.Errorf("%w %s: %w", seek.ErrTransient, name, err)
	case info.Size > formats.MaxSchema:
		return nil, seen, formats.Limitf("%s is larger than %d MiB", name, formats.MaxSchema>>20)
	case f.lib.shared && !f.readableWith(info):
		return nil, seen, fmt.Errorf("%s would shape the text for users who may not read it; give it the file's owner and mode", name)
	}
	data := make([]byte, info.Size)
	file, err := tree.Open(info)
	if err == nil {
		err = errors.Join(readFull(file, data, 0), file.Close())
	}
	if err != nil {
		return nil, seen, fmt.Errorf("%w %s: %w", seek.ErrTransient, name, err)
	}
	return data, seen, nil
}

// readableWith reports whether all who may read the file may read other too.
func (f *File) readableWith(other source.Info) bool {
	const read = 0o444
	own := f.lastSeen()
	otherACL, err := f.lib.tree.ACL(other)
	if err != nil {
		return false
	} else if other.Mode&read == read && otherACL == nil {
		return true
	}
	ownACL, err := f.lib.tree.ACL(own)
	return err == nil && string(ownACL) == string(otherACL) &&
		own.UID == other.UID && own.GID == other.GID && own.Mode&read&^other.Mode == 0
}

// siblingsChanged reports whether the plan would now be made from other facts.
func (f *File) siblingsChanged() bool {
	f.mu.Lock()
	siblings := f.shape.siblings
	f.mu.Unlock()
	for _, was := range siblings {
		now, err := f.lib.tree.Lookup(f.ref.Parent, was.name)
		if (err == nil || errors.Is(err, fs.ErrNotExist)) && !sameState(was.info, now) {
			return true
		}
	}
	return false
}
