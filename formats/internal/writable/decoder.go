package writable

import (
	"errors"

	"allfs/formats"
)

// errForeign stops decoding at a nested object of unknown class. Nothing says
// how long it is, so all that follows it is out of reach too.
var errForeign = errors.New("an object of unknown class")

// Decoder reads one object after another of one class.
type Decoder struct {
	Class Class

	// Growth is carried from each object to the next.
	Growth Growth

	in      Cursor
	arena   Arena
	value   Value
	depth   int
	entries []entry // for sorting a map
	err     error   // why in failed, if not for malformed bytes
}

// Decode reads the object that is exactly data. The result is valid until the
// next call. An object that holds one of unknown class is [Opaque] as a whole.
func (d *Decoder) Decode(data []byte) (*Value, error) {
	d.in, d.depth, d.err = NewCursor(data), 0, nil
	d.arena.Reset()
	v := &d.value
	if d.Class.nullable {
		d.readNullable(v)
	} else {
		d.read(v, d.Class.encoding)
	}
	switch {
	case d.in.Done():
		return v, nil
	case errors.Is(d.err, errForeign):
		*v = Value{Kind: Opaque, Data: data}
		return v, nil
	case d.err != nil:
		return nil, d.err
	default:
		return nil, formats.Corruptf("%d bytes are no valid %s", len(data), d.Class.name)
	}
}

func (d *Decoder) read(v *Value, e encoding) {
	in := &d.in
	switch e {
	case text:
		v.Kind, v.Data = Text, in.Text()
	case sizedBytes:
		v.Kind, v.Data = Opaque, in.Bytes(int(in.Int(4)))
	case nothing:
		v.Kind = Null
	case boolean:
		v.Kind, v.Int = Bool, int64(min(in.Byte(), 1))
	case int8be, int16be, int32be, int64be:
		v.Kind, v.Int = Int, in.Int(1<<(e-int8be))
	case vint:
		v.Kind, v.Int = Int, int64(in.VInt())
	case vlong:
		v.Kind, v.Int = Int, in.VLong()
	case float32be:
		v.Kind, v.Int = Float, in.Int(4)
	case float64be:
		v.Kind, v.Int = Double, in.Int(8)
	case modifiedText:
		v.Kind, v.Data = Text, d.arena.Keep(appendModifiedUTF8(d.arena.Scratch, in.Bytes(int(in.Uint(2)))))
	case md5:
		v.Kind, v.Data = Digest, in.Bytes(16)
	case hashMap, sortedMap:
		d.readMap(v, e)
	case hiveDate:
		v.Kind, v.Int = Date, int64(in.VInt())
	case hiveTimestamp:
		v.Kind = Timestamp
		v.Int, v.Extra = in.Timestamp()
	case hiveDecimal:
		v.Kind, v.Data = Decimal, d.arena.Keep(in.AppendDecimal(d.arena.Scratch))
	case pigDateTime:
		d.readDateTime(v)
	case pigSedesTuple:
		d.readTuple(v, &sedesTags)
	case pigDefaultTuple:
		d.readTuple(v, &defaultTags)
	default:
		d.stop(errForeign)
	}
}

// stop fails for a reason, unless the bytes have already proved malformed.
func (d *Decoder) stop(reason error) {
	if !d.in.Failed() {
		d.err = reason
		d.in.Fail()
	}
}

// enter returns room for the n items of a nested value, each of which takes at
// least a byte. A call to leave follows.
func (d *Decoder) enter(n int64) []Value {
	if d.depth++; d.depth > formats.MaxDepth {
		d.stop(formats.Limitf("a value is nested more than %d deep", formats.MaxDepth))
	}
	if d.in.Failed() || n < 0 || n > int64(d.in.Len()) {
		d.in.Fail()
		return nil
	}
	items, ok := d.arena.Items(int(n))
	if !ok {
		d.stop(ErrTooManyItems)
	}
	return items
}

func (d *Decoder) leave() { d.depth-- }
