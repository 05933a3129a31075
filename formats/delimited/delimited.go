// Package delimited reads lines that are split at a delimiter, without quoting,
// as Pig's PigStorage and Hive's text tables have them.
package delimited

import (
	"bytes"

	"allfs/formats"
	"allfs/formats/internal/lines"
)

// Options say how a line becomes a row.
type Options struct {
	// Delimiter separates fields. Without one, a line is one field.
	Delimiter string

	// Hive makes \N null. Otherwise the empty field is.
	Hive bool

	// Header takes the first line for the names of the columns.
	Header bool

	// Schema, if set, names, casts and counts the columns, in place of a header.
	Schema *Schema
}

// Open reads lines that end at LF, CR or CRLF. Blank ones are no rows.
func Open(in formats.Input, opts Options) (formats.Table, error) {
	t := &table{text: lines.Text{In: in, Whole: lines.ThroughLastEnd}, splitter: newSplitter(opts)}
	if !opts.Header {
		return t, nil
	}
	var header lines.Header
	var err error
	t.text.Start, err = t.text.First(func(c lines.Chunk) (int, bool, error) {
		line := bytes.TrimLeft(c.Data, "\r\n")
		if len(line) == 0 {
			return 0, false, nil
		}
		start := len(c.Data) - len(line)
		if end := bytes.IndexAny(line, "\r\n"); end >= 0 {
			line = line[:end]
		}
		names := newSplitter(Options{Delimiter: opts.Delimiter})
		return start + len(line), true, names.row(&header, line)
	})
	if err != nil {
		return nil, err
	}
	if opts.Schema == nil {
		t.splitter.columns = header.Columns
	}
	return t, nil
}

type table struct {
	text     lines.Text
	splitter splitter
}

func (t *table) Schema() formats.Schema { return formats.Schema{Columns: t.splitter.columns} }

func (t *table) Scan(from formats.Position, _ []bool) (formats.Scanner, error) {
	return t.text.Scan(from, t.emit)
}

func (t *table) emit(c lines.Chunk, w formats.RowWriter) error {
	s := t.splitter
	hasCR := bytes.IndexByte(c.Data, '\r') >= 0
	for data := c.Data; len(data) > 0; {
		var run []byte
		run, data = cut(data, '\n')
		for len(run) > 0 {
			line := run
			if run = nil; hasCR {
				line, run = cut(line, '\r')
			}
			if len(line) == 0 {
				continue
			}
			if err := s.row(w, line); err != nil {
				return err
			}
		}
	}
	return nil
}

func cut(data []byte, at byte) (before, after []byte) {
	if i := bytes.IndexByte(data, at); i >= 0 {
		return data[:i], data[i+1:]
	}
	return data, nil
}

// splitter turns lines into rows. Each goroutine works on its own copy.
type splitter struct {
	delimiter []byte
	hive      bool
	columns   []formats.Field
	types     []pigType // of the columns, if there is a schema
	caster
}

func newSplitter(opts Options) splitter {
	s := splitter{delimiter: []byte(opts.Delimiter), hive: opts.Hive}
	if opts.Schema != nil {
		s.columns, s.types = opts.Schema.row.fields, opts.Schema.row.members
	}
	return s
}

func (s *splitter) row(w formats.RowWriter, line []byte) error {
	w.BeginRow()
	i := 0
	for more := true; more && (s.types == nil || i < len(s.types)); i++ {
		field := line
		end := s.index(line)
		if more = end >= 0; more {
			field, line = line[:end], line[end+len(s.delimiter):]
		}
		lines.Name(w, s.columns, i)
		switch {
		case s.hive && string(field) == `\N`, !s.hive && len(field) == 0:
			w.Null()
		case s.types != nil:
			s.cast(w, field, &s.types[i])
		default:
			w.String(field)
		}
	}
	lines.Pad(w, s.columns, i)
	return w.EndRow()
}

func (s *splitter) index(line []byte) int {
	switch len(s.delimiter) {
	case 0:
		return -1
	case 1:
		return bytes.IndexByte(line, s.delimiter[0])
	}
	return bytes.Index(line, s.delimiter)
}
