package render

import (
	"math"

	"allfs/formats"
)

// tape records one row, so that its values can be replayed in another order.
// With an EndRow it is a [formats.RowWriter].
type tape struct {
	tokens []token
	data   []byte   // strings and keys
	names  []string // of fields
	open   []int    // the tokens that begin the unfinished nested values

	// members, once the row is finished, has the first token of each value in
	// it, which is its name if it has one.
	members []int
}

type token struct {
	kind tokenKind
	size uint32 // bytes in data; or the tokens of a nested value, after this one
	bits uint64 // a number, an offset in data, or an index in names
}

type tokenKind uint8

const (
	tokenField tokenKind = iota
	tokenKey
	tokenNull
	tokenBool
	tokenInt
	tokenFloat32
	tokenFloat64
	tokenNumber
	tokenString
	tokenBytes
	tokenRecord
	tokenList
	tokenMap
)

// tokenSize is what a token counts toward the limit on a row.
const tokenSize = 16

// absent stands for the token of a value that a row lacks.
const absent = -1

func (t *tape) BeginRow() {
	t.tokens, t.data, t.names, t.open, t.members = t.tokens[:0], t.data[:0], t.names[:0], t.open[:0], t.members[:0]
}

func (t *tape) full() bool { return len(t.data)+tokenSize*len(t.tokens) > formats.MaxRecord }

func (t *tape) finish() error {
	if t.full() {
		return errRowTooLarge()
	}
	for i := 0; i < len(t.tokens); i = t.next(i) {
		t.members = append(t.members, i)
	}
	return nil
}

func (t *tape) add(kind tokenKind, bits uint64) {
	if !t.full() {
		t.tokens = append(t.tokens, token{kind: kind, bits: bits})
	}
}

func (t *tape) addData(kind tokenKind, data []byte) {
	if !t.full() {
		t.tokens = append(t.tokens, token{kind: kind, size: uint32(len(data)), bits: uint64(len(t.data))})
		t.data = append(t.data, data...)
	}
}

func (t *tape) Field(name string) {
	if !t.full() {
		t.add(tokenField, uint64(len(t.names)))
		t.names = append(t.names, name)
	}
}

func (t *tape) Bool(b bool) {
	var bit uint64
	if b {
		bit = 1
	}
	t.add(tokenBool, bit)
}

func (t *tape) Key(key []byte)       { t.addData(tokenKey, key) }
func (t *tape) Null()                { t.add(tokenNull, 0) }
func (t *tape) Int(n int64)          { t.add(tokenInt, uint64(n)) }
func (t *tape) Float32(f float32)    { t.add(tokenFloat32, uint64(math.Float32bits(f))) }
func (t *tape) Float64(f float64)    { t.add(tokenFloat64, math.Float64bits(f)) }
func (t *tape) Number(digits []byte) { t.addData(tokenNumber, digits) }
func (t *tape) String(s []byte)      { t.addData(tokenString, s) }
func (t *tape) Bytes(b []byte)       { t.addData(tokenBytes, b) }
func (t *tape) BeginRecord()         { t.begin(tokenRecord) }
func (t *tape) EndRecord()           { t.end() }
func (t *tape) BeginList()           { t.begin(tokenList) }
func (t *tape) EndList()             { t.end() }
func (t *tape) BeginMap()            { t.begin(tokenMap) }
func (t *tape) EndMap()              { t.end() }

func (t *tape) begin(kind tokenKind) {
	t.open = append(t.open, len(t.tokens))
	t.add(kind, 0)
}

func (t *tape) end() {
	last := len(t.open) - 1
	if first := t.open[last]; !t.full() {
		t.tokens[first].size = uint32(len(t.tokens) - first - 1)
	}
	t.open = t.open[:last]
}

// value returns the token of a member's value, which follows its name or key.
func (t *tape) value(member int) int {
	if t.tokens[member].kind <= tokenKey {
		return member + 1
	}
	return member
}

// next returns the token after a member.
func (t *tape) next(member int) int {
	i := t.value(member)
	if t.tokens[i].kind >= tokenRecord {
		i += int(t.tokens[i].size)
	}
	return i + 1
}

func (t *tape) bytes(tok token) []byte { return t.data[tok.bits:][:tok.size] }

// name returns that of a member of a row or record.
func (t *tape) name(member int) (string, bool) {
	if tok := t.tokens[member]; tok.kind == tokenField {
		return t.names[tok.bits], true
	}
	return "", false
}

// isNamed reports whether a member has this name or key.
func (t *tape) isNamed(member int, name string) bool {
	tok := t.tokens[member]
	return tok.kind == tokenField && t.names[tok.bits] == name || tok.kind == tokenKey && string(t.bytes(tok)) == name
}

// replayValue writes the value of a member, or null for an absent one.
func (t *tape) replayValue(member int, w formats.RowWriter) {
	if member == absent {
		w.Null()
		return
	}
	t.replay(t.value(member), t.next(member), w)
}

func (t *tape) replay(i, end int, w formats.RowWriter) {
	for ; i < end; i++ {
		switch tok := t.tokens[i]; tok.kind {
		case tokenField:
			w.Field(t.names[tok.bits])
		case tokenKey:
			w.Key(t.bytes(tok))
		case tokenNull:
			w.Null()
		case tokenBool:
			w.Bool(tok.bits != 0)
		case tokenInt:
			w.Int(int64(tok.bits))
		case tokenFloat32:
			w.Float32(math.Float32frombits(uint32(tok.bits)))
		case tokenFloat64:
			w.Float64(math.Float64frombits(tok.bits))
		case tokenNumber:
			w.Number(t.bytes(tok))
		case tokenString:
			w.String(t.bytes(tok))
		case tokenBytes:
			w.Bytes(t.bytes(tok))
		default:
			t.replayNested(i, w)
			i += int(tok.size)
		}
	}
}

func (t *tape) replayNested(i int, w formats.RowWriter) {
	switch end := t.next(i); t.tokens[i].kind {
	case tokenRecord:
		w.BeginRecord()
		t.replay(i+1, end, w)
		w.EndRecord()
	case tokenList:
		w.BeginList()
		t.replay(i+1, end, w)
		w.EndList()
	default:
		w.BeginMap()
		t.replay(i+1, end, w)
		w.EndMap()
	}
}
