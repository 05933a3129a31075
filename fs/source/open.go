package source

import (
	"context"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
	"time"
)

// Options tune a remote tree.
type Options struct {
	// TTL is how long listings and attributes hold.
	TTL time.Duration

	// Log hears of retries and of entries that cannot be shown. It may be nil.
	Log *slog.Logger
}

var urlScheme = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*)://`)

// IsURL reports whether a location names a remote tree rather than a local path.
func IsURL(location string) bool { return urlScheme.MatchString(location) }

// Open opens the directory at a local path or a URL. The context bounds only
// the opening. For a file the error wraps syscall.ENOTDIR.
func Open(ctx context.Context, location string, options Options) (Tree, error) {
	if !IsURL(location) {
		return openLocal(location)
	}
	return openURL(ctx, location, options.TTL, newRequests(defaultPatience, options.Log))
}

// openURL takes the path as it stands, as the tools of Hadoop and AWS do: the
// %XX in the name of a Hive partition is part of that name.
func openURL(ctx context.Context, location string, ttl time.Duration, r *requests) (Tree, error) {
	scheme, rest, _ := strings.Cut(location, "://")
	authority, path, _ := strings.Cut(rest, "/")
	switch strings.ToLower(scheme) {
	case "hdfs":
		return openHDFS(ctx, authority, path, ttl, r)
	case "s3", "s3a", "s3n":
		return openS3(ctx, authority, path, ttl, r)
	}
	return nil, fmt.Errorf("unknown kind of source %s://; use a directory, hdfs://NAMENODE/PATH or s3://BUCKET/PREFIX", scheme)
}
