package formats

// Schema is what a file says about its rows before any is read.
type Schema struct {
	// Columns is nil when only the rows can tell, as in plain text.
	Columns []Field

	// SelfNamed marks rows that each name their own fields, as JSON Lines do.
	// Columns is then only those of the first row.
	SelfNamed bool

	// Bare marks a file whose data are no records. Each is a row of one
	// column, which the native text shows without an object around it.
	Bare bool
}

// Field is a column, or a member of a record.
type Field struct {
	Name string // empty if it has none
	Type Type
}

// Type describes a value as far as Pig's schema language can. It is finite: a
// recursive reference is of kind [Bytes], as Pig declares it.
type Type struct {
	Kind   Kind
	Fields []Field // of a Record
	Elem   *Type   // of a List, or the values of a Map
}

// Kind is the sort of a [Type].
type Kind uint8

// The kinds. Bytes also stands for a type that is unknown or mixed.
const (
	Bytes Kind = iota
	Bool
	Int
	Long
	Float
	Double
	Decimal
	String
	DateTime
	Record
	List
	Map
)
