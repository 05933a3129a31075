// Package text turns a stored file into seekable text.
//
// A [File] asks package resolve for a plan, and stacks one seek.Stream for each
// step of it, each reading the one below. It follows its stored file through
// appends, and fails once that is rewritten. A [Concat] joins many files into
// one text. Both come from a [Library], which lets all readers of a file share
// the work and bounds what idle files hold.
package text

import (
	"context"

	"allfs/fs/seek"
	"allfs/fs/source"
	"allfs/partition"
)

// SmallFile is the largest stored size that is measured at first sight.
const SmallFile = 128 << 10

// Text is a [File] or a [Concat]. It is safe for concurrent use.
type Text interface {
	// State returns what is known already, without any I/O.
	State() State

	// Glance returns what can be known without decoding more than a small file.
	// It fails with source.ErrChanged once this text is gone from its path.
	Glance(context.Context) (State, error)

	// Measure is Glance, but waits until the state is Measured.
	Measure(context.Context) (State, error)

	// Open returns a reader of the text as of the last glance. It keeps the
	// stored file open.
	Open() (Reader, error)
}

// State is what is known of a text at one moment.
type State struct {
	Stored source.Info

	// Plain marks a text that is the stored bytes.
	Plain bool

	// Measured reports whether the fields below are up to date. After an append
	// they are only Outgrown: they describe the text as it last was.
	Measured, Outgrown bool

	// Size is that of the good part.
	Size int64

	// Damage is the error that readers get after the good part, if any.
	Damage error

	// Cut is why the text stops short although readers get a clean end: the
	// file is still being written, or on_error=truncate forgives its damage.
	Cut error
}

// Loan is text on loan from a [Reader].
type Loan = seek.Loan

// Reader reads a text for one consumer. It is safe for concurrent use.
type Reader interface {
	// Borrow returns len(buf) bytes from an offset, either in buf or straight
	// from the cache. It returns fewer only with an error, which is io.EOF at
	// a clean end and a [*DamageError] at damage. The caller must return the loan.
	Borrow(ctx context.Context, buf []byte, offset int64) (Loan, error)

	// Descriptor returns a local file that holds exactly the text, if there is
	// one. It is valid until Close.
	Descriptor() (fd int, ok bool)

	Close()
}

// Ref names a stored file and its place in the tree.
type Ref struct {
	Info, Parent source.Info
	Partitions   []partition.Pair
}

// Description tells how a text is made.
type Description struct {
	Source   string
	Codecs   []string // outermost first
	Loader   string
	Reason   string
	Passed   []string // each rule that lost, and why
	KeyClass string
	Schema   string
}
