package store

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"allfs/formats"
	"allfs/formats/avro/internal/schema"
)

// misfit says why a value does not fit its type.
type misfit struct {
	value  *value // if it is the value as a whole that does not fit want
	want   *schema.Type
	reason string // otherwise

	inner *misfit // or the misfit is in there, under step
	step  string
	depth int
}

func notA(t *schema.Type, v *value) *misfit { return &misfit{value: v, want: t} }

func misfitf(format string, args ...any) *misfit {
	return &misfit{reason: fmt.Sprintf(format, args...)}
}

func (m *misfit) under(step string) *misfit { return &misfit{inner: m, step: step, depth: m.depth + 1} }

func (m *misfit) Error() string {
	var path strings.Builder
	for ; m.inner != nil; m = m.inner {
		path.WriteString(m.step)
	}
	reason := m.reason
	if m.value != nil {
		reason = fmt.Sprintf("got %v, want %s", m.value, describe(m.want))
	}
	if path.Len() == 0 {
		return reason
	}
	return fmt.Sprintf("field %.500s: %s", strings.TrimPrefix(path.String(), "."), reason)
}

// fitter turns JSON into the values that goavro encodes by the [wireSchema].
type fitter struct {
	names      map[*schema.Type]string
	byPosition bool

	inDefault bool // bytes are spelled as in a schema, a character for each
	depth     int
	choices   map[choice]outcome
}

func (f *fitter) row(t *schema.Type, row *value) (any, *misfit) {
	f.choices = nil
	if t.Kind == schema.Record || row.kind != jsonObject || len(row.members) != 1 {
		return f.fit(t, row)
	}
	// output=jsonl calls the value of such a schema $0.
	only := &row.members[0]
	if !f.byPosition && only.key != "$0" {
		return f.fit(t, row)
	}
	datum, bad := f.fit(t, only)
	if bad == nil {
		return datum, nil
	}
	if datum, whole := f.fit(t, row); whole == nil {
		return datum, nil
	}
	return nil, bad.under(only.key)
}

func (f *fitter) fit(t *schema.Type, v *value) (any, *misfit) {
	switch {
	case t.Kind == schema.Union:
		return f.union(t, v)
	case t.Kind == schema.Array && v.kind == jsonArray:
		return f.array(t, v)
	case t.Kind == schema.Map && v.kind == jsonObject:
		return f.entries(t, v)
	case t.Kind == schema.Record && (v.kind == jsonObject || v.kind == jsonArray && f.byPosition):
		return f.record(t, v)
	}
	if datum, ok := fitScalar(t, v, f.inDefault); ok {
		return datum, nil
	}
	return nil, notA(t, v)
}

func (f *fitter) array(t *schema.Type, v *value) (any, *misfit) {
	items := make([]any, len(v.members))
	for i := range v.members {
		var bad *misfit
		if items[i], bad = f.fit(t.Elem, &v.members[i]); bad != nil {
			return nil, bad.under("[" + strconv.Itoa(i) + "]")
		}
	}
	return items, nil
}

func (f *fitter) entries(t *schema.Type, v *value) (any, *misfit) {
	entries := make([]any, len(v.members))
	for i := range v.members {
		member := &v.members[i]
		datum, bad := f.fit(t.Elem, member)
		if bad != nil {
			return nil, bad.under("[" + strconv.Quote(member.key) + "]")
		}
		entries[i] = object{keyField: member.key, valueField: datum}
	}
	return object{entriesField: entries}, nil
}

func (f *fitter) record(t *schema.Type, v *value) (any, *misfit) {
	if f.byPosition && len(v.members) > len(t.Fields) {
		return nil, misfitf("got %d fields, but %s has %d", len(v.members), t.Name, len(t.Fields))
	}
	record := make(object, len(t.Fields))
	for i := range v.members {
		member := &v.members[i]
		if !f.byPosition {
			if i = fieldIndex(t, member.key, i); i < 0 {
				return nil, misfitf("%s has no such field; --no-schema-check matches fields by position", t.Name).under("." + member.key)
			}
		}
		field := &t.Fields[i]
		datum, bad := f.fit(field.Type, member)
		if _, twice := record[field.Name]; twice {
			bad = misfitf("it is given twice")
		}
		if bad != nil {
			return nil, bad.under("." + field.Name)
		}
		record[field.Name] = datum
	}
	for i := 0; len(record) < len(t.Fields); i++ {
		field := t.Fields[i]
		if _, ok := record[field.Name]; ok {
			continue
		}
		var bad *misfit
		if record[field.Name], bad = f.fallback(field); bad != nil {
			return nil, bad.under("." + field.Name)
		}
	}
	return record, nil
}

// fieldIndex finds a field by its name, an alias, or a position such as $0.
func fieldIndex(t *schema.Type, key string, guess int) int {
	if guess < len(t.Fields) && t.Fields[guess].Name == key {
		return guess
	}
	if i := slices.IndexFunc(t.Fields, func(f schema.Field) bool { return f.Name == key }); i >= 0 {
		return i
	}
	if digits, ok := strings.CutPrefix(key, "$"); ok {
		if i, err := strconv.Atoi(digits); err == nil && i < len(t.Fields) {
			return i
		}
	}
	return slices.IndexFunc(t.Fields, func(f schema.Field) bool { return slices.Contains(f.Aliases, key) })
}

// fallback is the value of a field that a row lacks: its default, or else null.
func (f *fitter) fallback(field schema.Field) (any, *misfit) {
	if field.Default == nil {
		if datum, bad := f.fit(field.Type, &value{kind: jsonNull}); bad == nil {
			return datum, nil
		}
		return nil, misfitf("it is missing, and has no default")
	}
	if f.depth == formats.MaxDepth {
		return nil, misfitf("the default contains itself")
	}
	v, err := parseJSON(field.Default)
	if err != nil {
		return nil, misfitf("%v", err)
	}
	inner := fitter{names: f.names, inDefault: true, depth: f.depth + 1}
	return inner.fit(field.Type, v)
}

// describe says what a value must be to fit.
func describe(t *schema.Type) string {
	switch t.Kind {
	case schema.Union:
		branches := make([]string, len(t.Branches))
		for i, branch := range t.Branches {
			branches[i] = describe(branch)
		}
		return strings.Join(branches, " or ")
	case schema.Record:
		return "record " + t.Name
	case schema.Enum:
		return fmt.Sprintf("one of %.200s", strings.Join(symbols(t), ", "))
	case schema.Bytes:
		return "bytes in base64"
	case schema.Fixed:
		return fmt.Sprintf("%d bytes in base64", t.Size)
	case schema.Decimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case schema.Date, schema.Time, schema.Timestamp:
		return fmt.Sprintf("a %s like %s", t.Kind, clockExample(t))
	}
	return t.Kind.String()
}
