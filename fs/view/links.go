package view

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"allfs/fs/source"
)

// maxLinks bounds a chain of symlinks, as the kernel does.
const maxLinks = 40

// Readlink returns the target of a symlink, rewritten where needed to lead to
// the same file within the view: an absolute path into the source becomes
// relative, ".." also climbs out of virtual directories, and names are decoded.
// The entry may come from any directory of the view.
func (d *Dir) Readlink(link Entry) (string, error) {
	target, err := d.tree.Readlink(link.Info)
	if err != nil {
		return "", err
	}
	r, ok := d.routeOf(link.Parent, target)
	if !ok {
		return target, nil
	}
	names := r.names
	if d.cfg.DecodedNames && r.up <= link.in.depth {
		if names, err = d.decodeRoute(link.Parent, r); err != nil {
			return "", err
		}
	}
	up := link.in.stepsUp(r.up)
	if up == r.up && slices.Equal(names, r.names) && !path.IsAbs(target) {
		return target, nil
	}
	return cmp.Or(strings.Join(append(slices.Repeat([]string{".."}, up), names...), "/"), "."), nil
}

// route is the way from a directory to a target: up, and then through names.
type route struct {
	up    int
	names []string
}

// routeOf fails for an absolute target outside the source.
func (v *view) routeOf(dir source.Info, target string) (route, bool) {
	names := splitPath(target)
	if !path.IsAbs(target) {
		up := 0
		for up < len(names) && names[up] == ".." {
			up++
		}
		return route{up, names[up:]}, true
	}
	names, inside := cutPrefix(names, splitPath(v.tree.Location(v.tree.Root())))
	if !inside || escapes(0, names) {
		return route{}, false
	}
	from := splitPath(dir.Path)
	for len(from) > 0 && len(names) > 0 && from[0] == names[0] && !slices.Contains(names, "..") {
		from, names = from[1:], names[1:]
	}
	return route{len(from), names}, true
}

func (v *view) leadsInside(dir source.Info, target string) bool {
	r, ok := v.routeOf(dir, target)
	return ok && !escapes(len(splitPath(dir.Path))-r.up, r.names)
}

// escapes reports whether a walk that starts at a depth ever rises above the root.
func escapes(depth int, names []string) bool {
	for _, name := range names {
		switch {
		case depth < 0:
			return true
		case name == "..":
			depth--
		default:
			depth++
		}
	}
	return depth < 0
}

// stepsUp returns how many ".." it takes to rise by some real directories.
func (d *Dir) stepsUp(levels int) int {
	steps := 0
	for goal := d.depth - levels; d.depth > goal; d = d.parent {
		if d.parent == nil {
			return steps + d.depth - goal
		}
		steps++
	}
	return steps
}

// decodeRoute returns the visible names of a route. Those that it cannot reach stay as they are.
func (v *view) decodeRoute(from source.Info, r route) ([]string, error) {
	start := splitPath(from.Path)
	start = start[:len(start)-r.up]
	names := slices.Clone(r.names)
	for i, name := range r.names {
		if v.decodedName(name) == name {
			continue
		}
		var renamed renames
		dir, err := v.follow(slices.Concat(start, r.names[:i]), from)
		if err == nil {
			renamed, err = v.renamesIn(dir)
		}
		if vanished(err) || errors.Is(err, fs.ErrPermission) {
			break
		}
		if err != nil {
			return nil, err
		}
		names[i] = renamed.shown(name)
	}
	return names, nil
}

// follow finds a directory by its names from the root, through symlinks that
// stay in the source. It does so for a user who has reached another directory,
// and enters none that might be closed to them, or a link's new target would
// tell them what names it holds.
func (v *view) follow(names []string, reached source.Info) (source.Info, error) {
	trail := []source.Info{v.tree.Root()}
	for links := 0; len(names) > 0; {
		dir, name := trail[len(trail)-1], names[0]
		names = names[1:]
		if name == ".." {
			if trail = trail[:len(trail)-1]; len(trail) == 0 {
				return source.Info{}, fs.ErrNotExist
			}
			continue
		}
		info, err := v.tree.Lookup(dir, name)
		if err != nil {
			return source.Info{}, err
		}
		if info.Mode.IsDir() {
			if passed := strings.HasPrefix(reached.Path+"/", info.Path+"/"); !passed && v.closedToSome(info, search) {
				return source.Info{}, fs.ErrPermission
			}
			trail = append(trail, info)
			continue
		}
		if links++; info.Mode.IsRegular() || links > maxLinks {
			return source.Info{}, fs.ErrNotExist
		}
		target, err := v.tree.Readlink(info)
		if err != nil {
			return source.Info{}, err
		}
		r, ok := v.routeOf(dir, target)
		if !ok {
			return source.Info{}, fs.ErrNotExist
		}
		names = slices.Concat(slices.Repeat([]string{".."}, r.up), r.names, names)
	}
	return trail[len(trail)-1], nil
}

// splitPath keeps "..", which cannot be cleaned away when a name may be a symlink.
func splitPath(p string) []string {
	return slices.DeleteFunc(strings.Split(p, "/"), func(name string) bool { return name == "" || name == "." })
}

func cutPrefix(names, prefix []string) ([]string, bool) {
	if len(names) < len(prefix) || !slices.Equal(names[:len(prefix)], prefix) {
		return nil, false
	}
	return names[len(prefix):], true
}
