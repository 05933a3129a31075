package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"allfs/formats/avro/store"
)

func newStoreCommand() *cobra.Command {
	var options store.Options
	command := &cobra.Command{
		Use:   "store --schema SCHEMA OUT.avro",
		Short: "Write JSON Lines from standard input as Avro",
		Long: `Write JSON Lines from standard input as an Avro file. Unions may be bare or
wrapped. OUT.avro is replaced atomically: after a row that does not fit, it is as
it was.`,
		Example: "  allfs cat in.avro | grep ERROR | allfs store --schema event.avsc errors.avro",
		Args:    operands("OUT.avro"),
	}
	flags := command.Flags()
	flags.StringVar(&options.Schema, "schema", "", "the Avro `schema`: a file, or inline JSON")
	flags.StringVar(&options.Codec, "codec", "", "`name` of the compression: null (the default), deflate, snappy or zstandard")
	flags.BoolVar(&options.NoSchemaCheck, "no-schema-check", false,
		"match fields by position, and unwrap a row of one field for a schema that is no record")
	command.RunE = func(command *cobra.Command, args []string) error {
		if options.Schema == "" {
			return usageError{errors.New("missing --schema")}
		}
		if strings.IndexAny(strings.TrimSpace(options.Schema), `{["`) != 0 {
			schema, err := os.ReadFile(options.Schema)
			if err != nil {
				return fmt.Errorf("cannot read the schema: %w", err)
			}
			options.Schema = string(schema)
		}
		return storeAtomically(command.Context(), args[0], options)
	}
	return command
}

func storeAtomically(ctx context.Context, path string, options store.Options) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	out, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)),
		renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	defer out.Cleanup() //nolint:errcheck // the first error is the one to tell

	ctx, stop := untilSignal(ctx)
	defer stop()
	written := make(chan error, 1)
	go func() { written <- store.Write(out, os.Stdin, options) }()
	select {
	case err = <-written:
	case <-ctx.Done():
	}
	if err = errors.Join(err, context.Cause(ctx)); err != nil {
		return fmt.Errorf("%s was not written: %w", path, err)
	}
	return out.CloseAtomicallyReplace()
}
