package writable

import (
	"regexp"

	"allfs/formats/internal/scalar"
)

// pigForm is what follows a tag.
type pigForm uint8

const (
	pigInvalid  pigForm = iota
	pigForeign          // an object of a class that only the writer has
	pigWritable         // the tag's encoding
	pigBool             // nothing: the tag says which
	pigInt              // nothing: the tag says which

	// A count of bytes or items, and then those.
	pigText
	pigTuple
	pigBag
	pigMap

	pigDigits     // a tagged string
	pigBigInteger // tagged bytes in two's complement
)

// pigTag is the meaning of the byte that starts each datum.
type pigTag struct {
	form     pigForm
	encoding encoding
	size     uint8 // of the number that follows, or 0 if the tag implies it
	implied  uint8
}

type pigTags [256]pigTag

// sedesTags are those of BinInterSedes. A bytearray prints as text.
var sedesTags = pigTags{
	27: {form: pigWritable, encoding: nothing},
	0:  {form: pigBool, implied: 1},
	1:  {form: pigBool},

	2:  {form: pigWritable, encoding: int8be},
	3:  {form: pigWritable, encoding: int32be},
	4:  {form: pigInt},
	5:  {form: pigInt, implied: 1},
	6:  {form: pigWritable, encoding: int16be},
	7:  {form: pigWritable, encoding: int8be},
	8:  {form: pigWritable, encoding: int64be},
	31: {form: pigWritable, encoding: int8be},
	32: {form: pigWritable, encoding: int16be},
	33: {form: pigWritable, encoding: int32be},
	34: {form: pigInt},
	35: {form: pigInt, implied: 1},
	9:  {form: pigWritable, encoding: float32be},
	10: {form: pigWritable, encoding: float64be},
	46: {form: pigDigits},
	47: {form: pigDigits},
	48: {form: pigWritable, encoding: pigDateTime},

	11: {form: pigText, size: 4},
	12: {form: pigText, size: 2},
	13: {form: pigText, size: 1},
	14: {form: pigText, size: 4},
	15: {form: pigWritable, encoding: modifiedText},

	16: {form: pigMap, size: 4},
	17: {form: pigMap, size: 2},
	18: {form: pigMap, size: 1},
	26: {form: pigMap, size: 4},
	22: {form: pigBag, size: 8},
	23: {form: pigBag, size: 2},
	24: {form: pigBag, size: 1},
	19: {form: pigTuple, size: 4},
	20: {form: pigTuple, size: 2},
	21: {form: pigTuple, size: 1},
	36: {form: pigTuple},
	37: {form: pigTuple, implied: 1},
	38: {form: pigTuple, implied: 2},
	39: {form: pigTuple, implied: 3},
	40: {form: pigTuple, implied: 4},
	41: {form: pigTuple, implied: 5},
	42: {form: pigTuple, implied: 6},
	43: {form: pigTuple, implied: 7},
	44: {form: pigTuple, implied: 8},
	45: {form: pigTuple, implied: 9},

	25: {form: pigForeign},
	28: {form: pigForeign},
	29: {form: pigForeign},
	30: {form: pigForeign},
}

// defaultTags are those of Pig's DataType.
var defaultTags = pigTags{
	1:   {form: pigWritable, encoding: nothing},
	5:   {form: pigWritable, encoding: boolean},
	6:   {form: pigWritable, encoding: int8be},
	10:  {form: pigWritable, encoding: int32be},
	15:  {form: pigWritable, encoding: int64be},
	20:  {form: pigWritable, encoding: float32be},
	25:  {form: pigWritable, encoding: float64be},
	30:  {form: pigWritable, encoding: pigDateTime},
	50:  {form: pigText, size: 4},
	55:  {form: pigText, size: 2},
	60:  {form: pigText, size: 4},
	65:  {form: pigBigInteger},
	70:  {form: pigDigits},
	100: {form: pigMap, size: 4},
	110: {form: pigTuple, size: 4},
	120: {form: pigBag, size: 8},
	123: {form: pigForeign},
	127: {form: pigMap, size: 4},
}

// javaDecimal matches what BigDecimal prints, all of which is valid in JSON.
var javaDecimal = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?(E[-+]?\d+)?$`)

// maxBigInteger bounds the bytes of a number, whose printing is quadratic.
const maxBigInteger = 4096

func (d *Decoder) readTuple(v *Value, tags *pigTags) {
	if d.readDatum(v, tags); v.Kind != Record {
		d.in.Fail()
	}
}

func (d *Decoder) readDatum(v *Value, tags *pigTags) {
	tag := tags[d.in.Byte()]
	n := int64(tag.implied)
	if tag.size > 0 {
		n = int64(d.in.Uint(int(tag.size)))
	}
	switch tag.form {
	case pigWritable:
		d.read(v, tag.encoding)
	case pigBool:
		v.Kind, v.Int = Bool, n
	case pigInt:
		v.Kind, v.Int = Int, n
	case pigText:
		v.Kind, v.Data = Text, d.in.Bytes(int(n))
	case pigTuple:
		v.Kind, v.Items = Record, d.readData(n, tags)
	case pigBag:
		v.Kind, v.Items = List, d.readData(n, tags)
	case pigMap:
		v.Kind, v.Items = Map, d.readData(2*n, tags)
	case pigDigits, pigBigInteger:
		d.readBigNumber(v, tag.form, tags)
	case pigForeign:
		d.stop(errForeign)
	default:
		d.in.Fail()
	}
}

func (d *Decoder) readData(n int64, tags *pigTags) []Value {
	items := d.enter(n)
	defer d.leave()
	for i := 0; i < len(items) && !d.in.Failed(); i++ {
		d.readDatum(&items[i], tags)
	}
	return items
}

func (d *Decoder) readBigNumber(v *Value, form pigForm, tags *pigTags) {
	inner := d.readData(1, tags)
	if d.in.Failed() {
		return
	}
	switch data := inner[0].Data; {
	case form == pigDigits && javaDecimal.Match(data):
		v.Kind, v.Data = Decimal, data
	case form == pigBigInteger && len(data) > 0 && len(data) <= maxBigInteger:
		v.Kind, v.Data = Decimal, d.arena.Keep(scalar.AppendDecimal(d.arena.Scratch, data, 0))
	default:
		d.in.Fail()
	}
}

func (d *Decoder) readDateTime(v *Value) {
	const minutesADay = 24 * 60
	v.Kind, v.Int, v.Extra = DateTime, d.in.Int(8), int32(d.in.Int(2))
	if max(v.Extra, -v.Extra) >= minutesADay {
		d.in.Fail()
	}
}

// readNullable reads the wrapper in which Pig passes keys and values around.
func (d *Decoder) readNullable(v *Value) {
	v.Kind, v.Items = Nullable, nil
	if isNull := d.in.Byte() != 0; !isNull {
		if v.Items = d.enter(1); len(v.Items) == 1 {
			d.read(&v.Items[0], d.Class.encoding)
		}
		d.leave()
	}
	v.Int = d.in.Int(1)
}
