package lines

import (
	"strings"

	"allfs/formats"
)

// IsEnd reports whether b ends a line of delimited text. CRLF needs no case of
// its own, because a blank line is no row.
func IsEnd(b byte) bool { return b == '\n' || b == '\r' }

// ThroughLastEnd returns the length of data up to and with its last line end.
func ThroughLastEnd(data []byte) int {
	n := len(data)
	for n > 0 && !IsEnd(data[n-1]) {
		n--
	}
	return n
}

// Name announces the value at index i of a row or record, if it has a name.
func Name(w formats.RowWriter, fields []formats.Field, i int) {
	if i < len(fields) && fields[i].Name != "" {
		w.Field(fields[i].Name)
	}
}

// Pad writes nulls for the fields from index i on.
func Pad(w formats.RowWriter, fields []formats.Field, i int) {
	for ; i < len(fields); i++ {
		Name(w, fields, i)
		w.Null()
	}
}

// Header is a RowWriter that takes a row of strings for the names of columns.
type Header struct {
	Discard
	Columns []formats.Field
}

// Null adds a column without a name.
func (h *Header) Null() { h.String(nil) }

// String adds a column, without the spaces around its name.
func (h *Header) String(name []byte) { h.Add(strings.TrimSpace(string(name))) }

// Add adds a column.
func (h *Header) Add(name string) {
	if len(h.Columns) <= MaxColumns {
		h.Columns = append(h.Columns, formats.Field{Name: name})
	}
}

// EndRow fails if there are too many columns.
func (h *Header) EndRow() error {
	if len(h.Columns) > MaxColumns {
		return formats.Limitf("the first line names more than %d columns", MaxColumns)
	}
	return nil
}

// MaxColumns bounds the columns that a first line may name.
const MaxColumns = 100_000

// Discard is a RowWriter that does nothing, for embedding.
type Discard struct{}

func (Discard) BeginRow()       {}
func (Discard) EndRow() error   { return nil }
func (Discard) Field(string)    {}
func (Discard) Null()           {}
func (Discard) Bool(bool)       {}
func (Discard) Int(int64)       {}
func (Discard) Float32(float32) {}
func (Discard) Float64(float64) {}
func (Discard) Number([]byte)   {}
func (Discard) String([]byte)   {}
func (Discard) Bytes([]byte)    {}
func (Discard) BeginRecord()    {}
func (Discard) EndRecord()      {}
func (Discard) BeginList()      {}
func (Discard) EndList()        {}
func (Discard) BeginMap()       {}
func (Discard) Key([]byte)      {}
func (Discard) EndMap()         {}
