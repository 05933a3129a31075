package source

import (
	"context"
	"fmt"
	"log/slog"
	"regexp"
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
// the opening.
func Open(_ context.Context, location string, _ Options) (Tree, error) {
	if scheme := urlScheme.FindStringSubmatch(location); scheme != nil {
		return nil, fmt.Errorf("unknown kind of source %q", scheme[0])
	}
	return openLocal(location)
}
