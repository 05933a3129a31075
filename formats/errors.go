package formats

import (
	"errors"
	"fmt"
)

// The kinds of damage. A decoder wraps one of them with the cause and place.
var (
	// ErrTruncated means that the input ended early. More bytes could mend it,
	// so it is also how a file that is still being written looks.
	ErrTruncated = errors.New("truncated")

	// ErrCorrupt means that the input breaks the rules of its format.
	ErrCorrupt = errors.New("corrupt")

	// ErrUnsupported means that the input uses a feature that allfs lacks.
	ErrUnsupported = errors.New("unsupported")

	// ErrLimit means that the input is past one of the stated limits.
	ErrLimit = errors.New("over a limit")

	// ErrPanic means that a decoder panicked, which is a bug in allfs.
	ErrPanic = errors.New("the decoder crashed")
)

// Truncatedf returns an [ErrTruncated] with a cause.
func Truncatedf(format string, args ...any) error { return wrap(ErrTruncated, format, args) }

// Corruptf returns an [ErrCorrupt] with a cause.
func Corruptf(format string, args ...any) error { return wrap(ErrCorrupt, format, args) }

// Unsupportedf returns an [ErrUnsupported] with a cause.
func Unsupportedf(format string, args ...any) error { return wrap(ErrUnsupported, format, args) }

// Limitf returns an [ErrLimit] that names the limit.
func Limitf(format string, args ...any) error { return wrap(ErrLimit, format, args) }

func wrap(kind error, format string, args []any) error {
	return fmt.Errorf("%w: %w", kind, fmt.Errorf(format, args...))
}
