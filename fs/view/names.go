package view

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"allfs/formats"
	"allfs/formats/all"
	"allfs/formats/render"
	"allfs/fs/source"
)

// decodedName is the name that a file has under names=decoded unless it collides.
func (v *view) decodedName(name string) string {
	for {
		suffix := path.Ext(name)
		stem := strings.TrimSuffix(name, suffix)
		if suffix == "" || !isName(stem) {
			return name
		}
		extension := strings.ToLower(suffix[1:])
		if container := all.ContainerByExtension(extension); container != nil {
			return stem + outputSuffix(v.cfg.Output, container)
		}
		if !all.IsCodecExtension(extension) {
			return name
		}
		name = stem
	}
}

func outputSuffix(output render.Output, container *formats.Container) string {
	switch {
	case output == render.CSV || output == render.Excel:
		return ".csv"
	case output == render.Pig:
		return ".txt"
	case output == render.TSV || output == render.Native && container.Cells:
		return ".tsv"
	}
	return ".jsonl"
}

// renames are the entries of one directory whose names change.
type renames struct {
	toShown, toStored map[string]string
}

func (r renames) add(stored, shown string) { r.toShown[stored], r.toStored[shown] = shown, stored }

func (r renames) shown(stored string) string {
	if shown, ok := r.toShown[stored]; ok {
		return shown
	}
	return stored
}

// decodeNames gives every entry of a directory a name of its own. Hidden and
// filtered entries take part, so that a file has one name under any filter.
func (v *view) decodeNames(dir source.Info, stored []source.Entry) (renames, error) {
	r := renames{make(map[string]string), make(map[string]string)}
	claims := make(map[string]int, len(stored))
	for _, e := range stored {
		name, err := v.wantedName(dir, e)
		if err != nil {
			return renames{}, err
		}
		claims[name]++
		if name != e.Name {
			r.toShown[e.Name] = name
		}
	}
	var colliding []string
	for name, wanted := range r.toShown {
		if claims[wanted] == 1 {
			r.add(name, wanted)
		} else {
			colliding = append(colliding, name)
		}
	}
	slices.Sort(colliding)
	for _, name := range colliding {
		shown := name + ".txt"
		for claims[shown] > 0 {
			shown += ".txt"
		}
		claims[shown]++
		r.add(name, shown)
	}
	return r, nil
}

// wantedName leaves alone a directory, and a symlink that leads out of the
// source, where nothing is decoded.
func (v *view) wantedName(dir source.Info, e source.Entry) (string, error) {
	name := v.decodedName(e.Name)
	if name == e.Name || e.Type.IsDir() {
		return e.Name, nil
	}
	if e.Type.IsRegular() {
		return name, nil
	}
	var target string
	link, err := v.tree.Lookup(dir, e.Name)
	if err == nil {
		target, err = v.tree.Readlink(link)
	}
	switch {
	case vanished(err):
		return e.Name, nil
	case err != nil:
		return "", err
	case !v.leadsInside(dir, target):
		return e.Name, nil
	}
	return name, nil
}

// lookupSource finds the stored file that a visible name stands for.
func (d *Dir) lookupSource(name string) (source.Info, error) {
	info, err := d.tree.Lookup(d.info, name)
	if !d.cfg.DecodedNames {
		return info, err
	}
	switch {
	case err == nil && (info.Mode.IsDir() || d.decodedName(name) == name):
		return info, nil // a name that does not change wins every collision
	case err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENAMETOOLONG):
		return info, err
	}
	r, listErr := d.renamesIn(d.info)
	if listErr != nil {
		return source.Info{}, listErr
	}
	if stored, ok := r.toStored[name]; ok {
		return d.tree.Lookup(d.info, stored)
	}
	if r.shown(name) != name {
		return source.Info{}, d.notFound(name)
	}
	return info, err
}

// vanished reports whether an error only means that the tree has moved on.
func vanished(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, source.ErrChanged)
}
