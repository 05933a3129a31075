// Package hive parses Hive's column types, and decodes cells in its text and
// LazyBinary encodings.
package hive

import "allfs/formats"

type kind uint8

const (
	void kind = iota
	boolean
	tinyint
	smallint
	integer
	bigint
	float
	double
	decimal
	str
	char
	varchar
	binary
	date
	timestamp
	array
	dictionary
	structure
	union
)

// kinds also has the names that only Pig's HiveColumnarLoader knows.
var kinds = map[string]kind{
	"void": void, "boolean": boolean,
	"tinyint": tinyint, "byte": tinyint, "smallint": smallint,
	"int": integer, "integer": integer, "bigint": bigint, "long": bigint,
	"float": float, "double": double, "decimal": decimal, "numeric": decimal,
	"string": str, "char": char, "varchar": varchar, "binary": binary,
	"date": date, "timestamp": timestamp,
	"array": array, "map": dictionary, "struct": structure, "uniontype": union,
}

// Column is a column of a table, or a member of a nested type.
type Column struct {
	Name string
	Type Type
}

// Type is a type of Hive.
type Type struct {
	kind    kind
	size    int      // the length of a char or varchar; the precision of a decimal
	scale   int      // of a decimal
	members []Column // the element; the key and value; the fields; the alternatives
}

func (t *Type) nested() bool { return t.kind >= array }

// separators divide the items of nested values in text, level by level. Hive
// leaves out the control characters that text may hold.
var separators = func() []byte {
	s := []byte{2, 3, 4, 5, 6, 7, 8, 11, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 28, 29, 30, 31}
	for b := range byte(128) {
		s = append(s, 128+b)
	}
	return s
}()

// levels counts the separators that a value of this kind takes for itself.
func (k kind) levels() int {
	if k == dictionary {
		return 2
	}
	return 1
}

// Fields describes columns as far as Pig's schema language can.
func Fields(columns []Column) []formats.Field {
	fields := make([]formats.Field, len(columns))
	for i, c := range columns {
		fields[i] = formats.Field{Name: c.Name, Type: c.Type.describe()}
	}
	return fields
}

func (t *Type) describe() formats.Type {
	switch t.kind {
	case boolean:
		return formats.Type{Kind: formats.Bool}
	case tinyint, smallint, integer:
		return formats.Type{Kind: formats.Int}
	case bigint:
		return formats.Type{Kind: formats.Long}
	case float:
		return formats.Type{Kind: formats.Float}
	case double:
		return formats.Type{Kind: formats.Double}
	case decimal:
		return formats.Type{Kind: formats.Decimal}
	case str, char, varchar:
		return formats.Type{Kind: formats.String}
	case date, timestamp:
		return formats.Type{Kind: formats.DateTime}
	case array:
		element := t.members[0].Type.describe()
		return formats.Type{Kind: formats.List, Elem: &element}
	case dictionary:
		value := t.members[1].Type.describe()
		return formats.Type{Kind: formats.Map, Elem: &value}
	case structure:
		return formats.Type{Kind: formats.Record, Fields: Fields(t.members)}
	default:
		return formats.Type{Kind: formats.Bytes}
	}
}
