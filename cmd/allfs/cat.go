package main

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"allfs/fs/text"
	"allfs/fs/view"
)

func newCatCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "cat PATH...",
		Short: "Print files as text, without mounting",
		Long: `Print the text that a mount would show. It needs no FUSE. A directory prints as
its .all: every file below it. A damaged or unfinished file prints its good part,
and makes the exit status 1.` + optionsHelp,
		Example: `  allfs cat events.avro | head
  allfs cat /warehouse -o output=csv,header,partition_columns > all.csv`,
		Args: operands("PATH..."),
	}
	options := addOptions(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		var failed failures
		err := failed.eachTarget(command.Context(), paths, options, func(t *target, log *slog.Logger) error {
			if t.excluded {
				log.Warn("the filter hides this file", "path", t.tree.Location(t.entry.Info))
				return nil
			}
			return cat(command.Context(), os.Stdout, t)
		})
		return errors.Join(err, failed.exit())
	}
	return command
}

func cat(ctx context.Context, out io.Writer, t *target) (err error) {
	var content text.Text
	if t.entry.Kind != view.File {
		content = t.entry.Concat(t.library)
	} else if content, _, err = t.entry.Text(ctx, t.library); err != nil {
		return err
	}
	reader, err := content.Open()
	if err != nil {
		return err
	}
	defer reader.Close()
	if err := copyText(ctx, out, reader); err != nil {
		return err
	}
	// A pipe cannot follow the file, so one that is unfinished was not all printed.
	if state := content.State(); errors.Is(state.Cut, text.ErrUnfinished) {
		return state.Cut
	}
	return nil
}

func copyText(ctx context.Context, out io.Writer, reader text.Reader) error {
	buf := make([]byte, 128<<10)
	for offset := int64(0); ; {
		loan, readErr := reader.Borrow(ctx, buf, offset)
		var err error
		for i := 0; i < len(loan.Slices) && err == nil; i++ {
			_, err = out.Write(loan.Slices[i])
		}
		offset += int64(loan.Len)
		loan.Return()
		switch {
		case err != nil:
			return err
		case readErr == io.EOF: //nolint:errorlint // a wrapped EOF is a lost connection
			return nil
		case readErr != nil:
			return readErr
		}
	}
}
