package conf

import (
	"os"
	"os/user"
	"path/filepath"
	"strings"
)

// home does without $HOME, which mount units lack. It returns "" for a user who has none.
func home() string {
	if dir := os.Getenv("HOME"); filepath.IsAbs(dir) {
		return dir
	}
	if u, err := user.Current(); err == nil && filepath.IsAbs(u.HomeDir) {
		return u.HomeDir
	}
	return ""
}

// xdgDir returns our directory within an XDG base directory, or "".
func xdgDir(variable, inHome string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "allfs")
	}
	if dir := home(); dir != "" {
		return filepath.Join(dir, inHome, "allfs")
	}
	return ""
}

func defaultCacheDir() string { return xdgDir("XDG_CACHE_HOME", ".cache") }

// defaultConfFile returns the first of the usual properties files that exists, or "".
func defaultConfFile() string {
	var candidates []string
	if dir := xdgDir("XDG_CONFIG_HOME", ".config"); dir != "" {
		candidates = append(candidates, filepath.Join(dir, "allfs.properties"))
	}
	candidates = append(candidates, "/etc/allfs.properties")
	if dir := os.Getenv("PIG_HOME"); dir != "" {
		if path, err := filepath.Abs(filepath.Join(dir, "conf", "pig.properties")); err == nil {
			candidates = append(candidates, path)
		}
	}
	for _, path := range candidates {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// absolute also expands "~/", which no shell does in the middle of a list of options.
func absolute(path string) (string, error) {
	if rest, ok := strings.CutPrefix(path, "~/"); ok && home() != "" {
		return filepath.Join(home(), rest), nil
	}
	return filepath.Abs(path)
}
