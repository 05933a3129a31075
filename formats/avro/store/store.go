// Package store writes JSON Lines as an Avro file.
//
// Each line is parsed, fitted to the schema, and encoded by goavro.
package store

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"allfs/formats"
)

const bom = "\uFEFF"

// Options say what file to write.
type Options struct {
	// Schema is an Avro schema, as JSON.
	Schema string

	// Codec is null, deflate, snappy or zstandard. Empty is null.
	Codec string

	// NoSchemaCheck matches fields by position rather than name, and unwraps a
	// row of one field for a schema that is no record.
	NoSchemaCheck bool
}

// Write stops at the first line that does not fit the schema, and names the line
// and the field. What it has written to out by then is to be thrown away.
func Write(out io.Writer, jsonLines io.Reader, opts Options) error {
	schemaText := []byte(strings.TrimSpace(strings.TrimPrefix(opts.Schema, bom)))
	enc, err := newEncoder(schemaText, opts.NoSchemaCheck)
	if err != nil {
		return fmt.Errorf("bad schema: %w", err)
	}
	file, err := newContainer(out, schemaText, opts.Codec)
	if err != nil {
		return err
	}
	in := &failFast{r: jsonLines}
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, 64<<10), formats.MaxRecord)
	var row []byte
	number := 1
	for ; lines.Scan() && in.err == nil; number++ {
		line := bytes.Trim(bytes.TrimPrefix(lines.Bytes(), []byte(bom)), jsonSpace)
		if len(line) == 0 {
			continue
		}
		if row, err = enc.appendRow(row[:0], line); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		if err := file.add(row); err != nil {
			return err
		}
	}
	if err = lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		err = formats.Limitf("it is longer than %d MiB", formats.MaxRecord>>20)
	}
	if err != nil {
		return fmt.Errorf("line %d: %w", number, err)
	}
	return file.flush()
}

// failFast notes a failed read at once. A Scanner first yields the line that was
// cut short, which would be blamed in its place.
type failFast struct {
	r   io.Reader
	err error
}

func (f *failFast) Read(p []byte) (int, error) {
	n, err := f.r.Read(p)
	if !errors.Is(err, io.EOF) {
		f.err = err
	}
	return n, err
}
