package render

import (
	"io"
	"strings"
	"testing"

	"allfs/formats"
	"allfs/formats/formatstest"
)

// Tests write rows as Go values, with these for what Go lacks.
type (
	row     []any
	record  []any
	list    []any
	dict    []named
	decimal string
	named   struct {
		name  string
		value any
	}
	// failure, as a value, ends its batch in the middle of a row.
	failure struct{ error }
)

func writeAll(w formats.RowWriter, values []any) error {
	for _, v := range values {
		if err := write(w, v); err != nil {
			return err
		}
	}
	return nil
}

func write(w formats.RowWriter, v any) (err error) {
	switch v := v.(type) {
	case nil:
		w.Null()
	case bool:
		w.Bool(v)
	case int:
		w.Int(int64(v))
	case float32:
		w.Float32(v)
	case float64:
		w.Float64(v)
	case decimal:
		w.Number(readOnlyBytes(string(v)))
	case string:
		w.String(readOnlyBytes(v))
	case []byte:
		w.Bytes(v)
	case named:
		w.Field(v.name)
		err = write(w, v.value)
	case record:
		w.BeginRecord()
		err = writeAll(w, v)
		w.EndRecord()
	case list:
		w.BeginList()
		err = writeAll(w, v)
		w.EndList()
	case dict:
		w.BeginMap()
		for _, entry := range v {
			w.Key(readOnlyBytes(entry.name))
			err = write(w, entry.value)
		}
		w.EndMap()
	case failure:
		err = v.error
	}
	return err
}

func writeRows(w formats.RowWriter, rows []row) error {
	for _, r := range rows {
		w.BeginRow()
		if err := writeAll(w, r); err != nil {
			return err
		}
		if err := w.EndRow(); err != nil {
			return err
		}
	}
	return nil
}

// table has two rows in a batch.
type table struct {
	schema formats.Schema
	rows   []row
	wanted []bool // by the last scan
}

func unnamed(rows ...row) *table { return &table{rows: rows} }

// withColumns takes names with spaces between them.
func withColumns(names string, rows ...row) *table {
	t := &table{schema: formats.Schema{Columns: []formats.Field{}}, rows: rows}
	for name := range strings.FieldsSeq(names) {
		t.schema.Columns = append(t.schema.Columns, formats.Field{Name: strings.Trim(name, "_")})
	}
	return t
}

func selfNamed(names string, rows ...row) *table {
	t := withColumns(names, rows...)
	t.schema.SelfNamed = true
	return t
}

func bare(rows ...row) *table {
	t := withColumns("_", rows...)
	t.schema.Bare = true
	return t
}

func (t *table) Schema() formats.Schema { return t.schema }

func (t *table) Scan(from formats.Position, wanted []bool) (formats.Scanner, error) {
	t.wanted = wanted
	return &scanner{t.rows, int(from.Offset)}, nil
}

type scanner struct {
	rows []row
	next int
}

func (s *scanner) Next() (formats.Batch, error) {
	start := s.next
	if start == len(s.rows) {
		return formats.Batch{}, io.EOF
	}
	s.next = min(start+2, len(s.rows))
	rows := s.rows[start:s.next]
	emit := func(w formats.RowWriter) error { return writeRows(w, rows) }
	return formats.Batch{Start: &formats.Position{Offset: int64(start)}, Emit: emit}, nil
}

// textOf also checks that every checkpoint resumes the text.
func textOf(t *testing.T, rows *table, opts Options) (string, error) {
	t.Helper()
	text, err := New(rows, opts)
	if err != nil {
		return "", err
	}
	read := func(from formats.Checkpoint, obs formats.Observer) (string, error) {
		r, err := text.Open(from, obs)
		if err != nil {
			return "", err
		}
		defer r.Close()
		b, err := io.ReadAll(r)
		return string(b), err
	}
	var obs formatstest.Recorder
	whole, err := read(formats.Checkpoint{}, &obs)
	if err != nil {
		return whole, err
	}
	if len(obs.Checkpoints()) < len(rows.rows)/2 || !strings.HasPrefix(whole, string(text.Header())) {
		t.Errorf("%q has %d checkpoints and the header %q", whole, len(obs.Checkpoints()), text.Header())
	}
	for _, c := range obs.Checkpoints() {
		if rest, err := read(c, &formatstest.Recorder{}); err != nil || rest != whole[c.Text:] {
			t.Errorf("from text %d: got %q and %v, want %q", c.Text, rest, err, whole[c.Text:])
		}
	}
	return whole, nil
}
