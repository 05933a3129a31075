package view

import (
	"context"

	"allfs/fs/text"
)

// Text returns the text of an entry of kind [File], and a glance at it.
func (e Entry) Text(ctx context.Context, lib *text.Library) (*text.File, text.State, error) {
	return lib.File(ctx, e.ref())
}

// Concat returns the text of an entry of kind [All], or of a directory's .all.
func (e Entry) Concat(lib *text.Library) *text.Concat {
	return lib.Concat(e.Info, func() func() (text.Ref, error) {
		walker := e.Dir.Walk()
		return func() (text.Ref, error) {
			member, err := walker.Next()
			return member.ref(), err
		}
	})
}

func (e Entry) ref() text.Ref {
	return text.Ref{Info: e.Info, Parent: e.Parent, Partitions: e.Partitions}
}
