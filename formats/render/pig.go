package render

import (
	"strconv"
	"strings"

	"allfs/formats"
	"allfs/formats/internal/scalar"
)

// pigWriter writes rows as Pig's DUMP does, which escapes nothing.
type pigWriter struct {
	lines
	cells int
	open  []byte // the brackets around the next value, inside the row
}

func (w *pigWriter) BeginRow() {
	w.beginLine()
	w.cells, w.open = 0, w.open[:0]
	w.buf = append(append(w.buf, '('), w.prefix...)
}

func (w *pigWriter) EndRow() error {
	for w.cells < len(w.columns) {
		w.Null()
	}
	if !w.pinSuffix || w.cells == len(w.columns) {
		w.buf = append(w.buf, w.suffix...)
	}
	w.close(')')
	return w.endLine()
}

// inBag reports that the next value is in a bag. Bags hold only tuples, so any
// other value gets one of its own.
func (w *pigWriter) inBag() bool { return len(w.open) > 0 && w.open[len(w.open)-1] == '{' }

// value prepares for a value, and reports whether there is room for it.
func (w *pigWriter) value(tuple bool) bool {
	if len(w.open) == 0 {
		if w.pinSuffix && w.cells == len(w.columns) {
			w.buf = append(w.buf, w.suffix...)
		}
		w.cells++
	}
	if w.full() {
		return false
	}
	if !tuple && w.inBag() {
		w.buf = append(w.buf, '(')
	}
	return true
}

// endValue takes the buffer with a value that is no tuple at its end.
func (w *pigWriter) endValue(buf []byte) {
	w.buf = buf
	if w.inBag() {
		w.buf = append(w.buf, ')')
	}
	w.buf = append(w.buf, ',')
}

func (w *pigWriter) Field(string) {}

func (w *pigWriter) Key(key []byte) {
	if !w.full() {
		w.buf = append(append(w.buf, key...), '#')
	}
}

func (w *pigWriter) Null()                { w.String(nil) }
func (w *pigWriter) Number(digits []byte) { w.String(digits) }
func (w *pigWriter) Bytes(b []byte)       { w.String(b) }

func (w *pigWriter) String(s []byte) {
	if w.value(false) {
		w.endValue(append(w.buf, s...))
	}
}

func (w *pigWriter) Bool(b bool) {
	if w.value(false) {
		w.endValue(strconv.AppendBool(w.buf, b))
	}
}

func (w *pigWriter) Int(n int64) {
	if w.value(false) {
		w.endValue(strconv.AppendInt(w.buf, n, 10))
	}
}

func (w *pigWriter) Float32(f float32) { w.float(float64(f), 32) }
func (w *pigWriter) Float64(f float64) { w.float(f, 64) }

func (w *pigWriter) float(f float64, bits int) {
	if w.value(false) {
		w.endValue(scalar.AppendJavaFloat(w.buf, f, bits))
	}
}

func (w *pigWriter) BeginRecord() { w.begin('(') }
func (w *pigWriter) EndRecord()   { w.end(')') }
func (w *pigWriter) BeginList()   { w.begin('{') }
func (w *pigWriter) EndList()     { w.end('}') }
func (w *pigWriter) BeginMap()    { w.begin('[') }
func (w *pigWriter) EndMap()      { w.end(']') }

func (w *pigWriter) begin(bracket byte) {
	if w.value(bracket == '(') {
		w.buf = append(w.buf, bracket)
	}
	w.open = append(w.open, bracket)
}

func (w *pigWriter) end(bracket byte) {
	w.open = w.open[:len(w.open)-1]
	if w.full() {
		return
	}
	w.close(bracket)
	if bracket == ')' {
		w.buf = append(w.buf, ',')
	} else {
		w.endValue(w.buf)
	}
}

// PigSchema spells a schema as Pig's DESCRIBE does: {value: int,next: bytearray}.
// It is empty if the columns are unknown.
func PigSchema(schema formats.Schema) string {
	if schema.Columns == nil {
		return ""
	}
	var b strings.Builder
	b.WriteByte('{')
	describeFields(&b, schema.Columns)
	b.WriteByte('}')
	return b.String()
}

var pigTypes = [...]string{
	formats.Bytes:    "bytearray",
	formats.Bool:     "boolean",
	formats.Int:      "int",
	formats.Long:     "long",
	formats.Float:    "float",
	formats.Double:   "double",
	formats.Decimal:  "bigdecimal",
	formats.String:   "chararray",
	formats.DateTime: "datetime",
}

func describeFields(b *strings.Builder, fields []formats.Field) {
	for i, f := range fields {
		if i > 0 {
			b.WriteByte(',')
		}
		if f.Name != "" {
			b.WriteString(f.Name + ": ")
		}
		describe(b, f.Type)
	}
}

func describe(b *strings.Builder, t formats.Type) {
	switch t.Kind {
	case formats.Record:
		b.WriteByte('(')
		describeFields(b, t.Fields)
		b.WriteByte(')')
	case formats.List:
		b.WriteString("{(")
		if t.Elem != nil && t.Elem.Kind == formats.Record {
			describeFields(b, t.Elem.Fields)
		} else if t.Elem != nil {
			describe(b, *t.Elem)
		}
		b.WriteString(")}")
	case formats.Map:
		b.WriteString("map[")
		if t.Elem != nil && t.Elem.Kind != formats.Bytes {
			describe(b, *t.Elem)
		}
		b.WriteByte(']')
	default:
		b.WriteString(pigTypes[t.Kind])
	}
}
