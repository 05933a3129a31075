package view

import (
	"errors"
	"io/fs"
	"strings"

	"allfs/conf"
	"allfs/fs/source"
)

// hides applies the option hide to an entry, given a way to ask for its siblings.
func (v *view) hides(e source.Entry, exists func(name string) (bool, error)) (bool, error) {
	if v.cfg.Hide == conf.HideNone {
		return false, nil
	}
	if v.cfg.Hide == conf.HideHadoop && hadoopSkips(e.Name) {
		return true, nil
	}
	if subject := sidecarSubject(e.Name); subject != "" && e.Type.IsRegular() {
		return exists(subject)
	}
	return false, nil
}

// unhidden returns a copy of a listing without the hidden entries.
func (v *view) unhidden(stored []source.Entry) []source.Entry {
	var names map[string]bool // made on demand: most directories have no sidecar
	listed := func(name string) (bool, error) {
		if names == nil {
			names = make(map[string]bool, len(stored))
			for _, e := range stored {
				names[e.Name] = true
			}
		}
		return names[name], nil
	}
	entries := make([]source.Entry, 0, len(stored))
	for _, e := range stored {
		if hidden, _ := v.hides(e, listed); !hidden {
			entries = append(entries, e)
		}
	}
	return entries
}

func (d *Dir) exists(name string) (bool, error) {
	_, err := d.tree.Lookup(d.info, name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// hadoopSkips reports whether Hadoop's jobs take a name for something other than data.
func hadoopSkips(name string) bool { return name[0] == '_' || name[0] == '.' }

// sidecarSubject returns the name of the file whose stored bytes a file of this
// name would describe, or "".
func sidecarSubject(name string) string {
	if strings.HasSuffix(name, ".lzo.index") {
		return strings.TrimSuffix(name, ".index")
	}
	if stem, ok := strings.CutSuffix(name, ".crc"); ok && strings.HasPrefix(stem, ".") && isName(stem[1:]) {
		return stem[1:]
	}
	return ""
}

// isName reports whether a directory could have an entry of this name.
func isName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.Contains(name, "/")
}
