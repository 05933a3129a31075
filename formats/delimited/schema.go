package delimited

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"allfs/formats"
	"allfs/formats/internal/lines"
)

// Schema is a parsed .pig_schema file. It is immutable.
type Schema struct{ row pigType }

// typeCode is a constant of Pig's DataType.
type typeCode int

const (
	pigNull       typeCode = 1
	pigBoolean    typeCode = 5
	pigInt        typeCode = 10
	pigLong       typeCode = 15
	pigFloat      typeCode = 20
	pigDouble     typeCode = 25
	pigDateTime   typeCode = 30
	pigByteArray  typeCode = 50
	pigCharArray  typeCode = 55
	pigBigInteger typeCode = 65
	pigBigDecimal typeCode = 70
	pigMap        typeCode = 100
	pigTuple      typeCode = 110
	pigBag        typeCode = 120
)

var kinds = map[typeCode]formats.Kind{
	pigNull: formats.Bytes, pigBoolean: formats.Bool, pigInt: formats.Int, pigLong: formats.Long,
	pigFloat: formats.Float, pigDouble: formats.Double, pigDateTime: formats.DateTime,
	pigByteArray: formats.Bytes, pigCharArray: formats.String,
	pigBigInteger: formats.Decimal, pigBigDecimal: formats.Decimal,
	pigMap: formats.Map, pigTuple: formats.Record, pigBag: formats.List,
}

type pigType struct {
	code    typeCode
	members []pigType       // those of a tuple, if declared; the one element type of a bag or map
	fields  []formats.Field // describes the members
}

var untyped = pigType{code: pigByteArray}

// storedSchema is Pig's ResourceSchema as JSON.
type storedSchema struct {
	Fields []struct {
		Name   string
		Type   typeCode
		Schema storedSchema
	}
}

// ParseSchema reads the content of a .pig_schema file.
func ParseSchema(content []byte) (*Schema, error) {
	if len(content) > formats.MaxSchema {
		return nil, formats.Limitf("the schema is larger than %d MiB", formats.MaxSchema>>20)
	}
	var stored storedSchema
	if err := json.Unmarshal(bytes.TrimPrefix(content, []byte(lines.BOM)), &stored); err != nil {
		return nil, fmt.Errorf("not the JSON of a Pig schema: %w", err)
	}
	if len(stored.Fields) == 0 {
		return nil, errors.New("the schema has no fields")
	}
	row, err := compile(pigTuple, stored)
	if err != nil {
		return nil, err
	}
	return &Schema{row}, nil
}

func compile(code typeCode, inner storedSchema) (pigType, error) {
	t := pigType{code: code}
	for i, f := range inner.Fields {
		if _, known := kinds[f.Type]; !known {
			return t, fmt.Errorf("field %d (%q) has the unknown type %d", i+1, f.Name, f.Type)
		}
		member, err := compile(f.Type, f.Schema)
		if err != nil {
			return t, err
		}
		t.add(f.Name, member)
	}
	switch {
	case code == pigMap && len(t.members) == 0:
		t.add("", untyped)
	case code == pigBag && (len(t.members) != 1 || t.members[0].code != pigTuple):
		// Old versions of Pig leave out the tuple between a bag and its fields.
		tuple := t
		tuple.code, t = pigTuple, pigType{code: pigBag}
		t.add("", tuple)
	}
	return t, nil
}

func (t *pigType) add(name string, member pigType) {
	described := formats.Type{Kind: kinds[member.code]}
	switch member.code {
	case pigTuple:
		described.Fields = member.fields
	case pigBag, pigMap:
		described.Elem = &member.fields[0].Type
	}
	t.members = append(t.members, member)
	t.fields = append(t.fields, formats.Field{Name: name, Type: described})
}
