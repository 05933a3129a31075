package conf

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// checkTrusted fails if anyone but root and this user could have chosen the
// content of f: by writing to it, or by replacing a directory or symlink on the
// way. It resolves the path itself, in order to see every step.
func checkTrusted(f *os.File) error {
	const maxLinks = 40 // as in the kernel

	opened, err := f.Stat()
	if err != nil {
		return err
	}
	if !opened.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", f.Name())
	}
	var reached fs.FileInfo
	at, links := "/", 0
	for names := strings.Split(f.Name(), "/"); len(names) > 0; {
		next := filepath.Join(at, names[0])
		names = names[1:]
		if reached, err = os.Lstat(next); err != nil {
			return err
		}
		if err := checkWriters(next, reached); err != nil {
			return err
		}
		if reached.Mode().Type() != fs.ModeSymlink {
			at = next
			continue
		}
		target, err := os.Readlink(next)
		if err != nil {
			return err
		}
		if links++; links > maxLinks {
			return fmt.Errorf("%s: %w", next, syscall.ELOOP)
		}
		if filepath.IsAbs(target) {
			at = "/"
		}
		names = append(strings.Split(target, "/"), names...)
	}
	if !os.SameFile(opened, reached) {
		return fmt.Errorf("%s was replaced while it was read", f.Name())
	}
	return nil
}

// checkWriters covers ACLs too: one that lets somebody write sets the group's bit.
func checkWriters(path string, info fs.FileInfo) error {
	if owner := int(info.Sys().(*syscall.Stat_t).Uid); owner != 0 && owner != os.Geteuid() {
		return fmt.Errorf("%s belongs to another user (uid %d)", path, owner)
	}
	mode := info.Mode()
	sticky := mode.IsDir() && mode&fs.ModeSticky != 0 // others cannot replace what is ours
	if mode&0o022 != 0 && !sticky && mode.Type() != fs.ModeSymlink {
		return fmt.Errorf("other users can write to %s (chmod go-w forbids it)", path)
	}
	return nil
}
