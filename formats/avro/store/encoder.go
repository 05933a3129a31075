package store

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/linkedin/goavro/v2"

	"allfs/formats/avro/internal/schema"
)

// encoder turns a line into the binary of a row.
type encoder struct {
	root   *schema.Type
	codec  *goavro.Codec
	fitter *fitter
}

func newEncoder(schemaText []byte, byPosition bool) (*encoder, error) {
	root, err := schema.Parse(schemaText)
	if err != nil {
		return nil, err
	}
	if err := validate(schemaText); err != nil {
		return nil, err
	}
	wire := wireSchema{names: map[*schema.Type]string{}}
	wireText, err := json.Marshal(wire.of(root))
	if err != nil {
		return nil, err
	}
	e := &encoder{root: root, fitter: &fitter{names: wire.names, byPosition: byPosition}}
	if err := wire.checkNamed(e.fitter); err != nil {
		return nil, err
	}
	e.codec, err = goavro.NewCodec(string(wireText))
	return e, err
}

func (e *encoder) appendRow(dst, line []byte) ([]byte, error) {
	row, err := parseJSON(line)
	if err != nil {
		return nil, err
	}
	datum, bad := e.fitter.row(e.root, row)
	if bad != nil {
		return nil, bad
	}
	return e.codec.BinaryFromNative(dst, datum)
}

// validate has goavro refuse what our lenient parser lets by and other readers
// would not. It leaves out defaults and logical types, since goavro refuses some
// valid ones, and panics on a decimal without a scale.
func validate(schemaText []byte) error {
	var tree any
	if err := json.Unmarshal(schemaText, &tree); err != nil {
		return fmt.Errorf("it is not JSON: %w", err)
	}
	dropAnnotations(tree)
	text, err := json.Marshal(tree)
	if err == nil {
		_, err = goavro.NewCodec(string(text))
	}
	return err
}

func dropAnnotations(tree any) {
	switch tree := tree.(type) {
	case []any:
		for _, item := range tree {
			dropAnnotations(item)
		}
	case map[string]any:
		delete(tree, "default")
		delete(tree, "logicalType")
		for _, member := range tree {
			dropAnnotations(member)
		}
	}
}

// wireSchema makes the schema that goavro encodes by. Its binary is that of the
// user's schema, but a logical type is its underlying type, since goavro would
// round it, and a map is a list of entries, since goavro would shuffle them.
type wireSchema struct {
	names map[*schema.Type]string // what a union calls each record, enum, fixed and map
	named []*schema.Type          // in the order of their definitions
}

// The fields of the records that stand for a map.
const (
	entriesField = "entries"
	keyField     = "key"
	valueField   = "value"
)

type object = map[string]any

func (w *wireSchema) of(t *schema.Type) any {
	if name, ok := w.names[t]; ok {
		return name
	}
	switch t.Base {
	case schema.Array:
		return object{"type": "array", "items": w.of(t.Elem)}
	case schema.Union:
		branches := make([]any, len(t.Branches))
		for i, branch := range t.Branches {
			branches[i] = w.of(branch)
		}
		return branches
	case schema.Record, schema.Enum, schema.Fixed, schema.Map:
		return w.define(t)
	}
	return t.Name
}

func (w *wireSchema) define(t *schema.Type) object {
	name := "T" + strconv.Itoa(len(w.names))
	w.names[t] = name
	if t.Base == schema.Map {
		entry := record(name+"Entry", field(keyField, "string"), field(valueField, w.of(t.Elem)))
		return record(name, field(entriesField, object{"type": "array", "items": entry}))
	}
	w.named = append(w.named, t)
	switch t.Base {
	case schema.Fixed:
		return object{"type": "fixed", "name": name, "size": t.Size}
	case schema.Enum:
		return object{"type": "enum", "name": name, "symbols": symbols(t)}
	}
	fields := make([]object, len(t.Fields))
	for i, f := range t.Fields {
		fields[i] = field(f.Name, w.of(f.Type))
	}
	return record(name, fields...)
}

// checkNamed refuses what other readers would and goavro does not.
func (w *wireSchema) checkNamed(f *fitter) error {
	seen := map[string]bool{}
	for _, t := range w.named {
		if seen[t.Name] {
			return fmt.Errorf("%s is defined twice; after the first time, give only its name", t.Name)
		}
		seen[t.Name] = true
		for _, field := range t.Fields {
			if field.Default == nil {
				continue
			}
			if _, bad := f.fallback(field); bad != nil {
				return fmt.Errorf("the default of field %s of %s: %w", field.Name, t.Name, bad)
			}
		}
	}
	return nil
}

func record(name string, fields ...object) object {
	return object{"type": "record", "name": name, "fields": fields}
}

func field(name string, t any) object { return object{"name": name, "type": t} }

func symbols(enum *schema.Type) []string {
	names := make([]string, len(enum.Symbols))
	for i, symbol := range enum.Symbols {
		names[i] = string(symbol)
	}
	return names
}
