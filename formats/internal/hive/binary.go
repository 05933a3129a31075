package hive

import (
	"allfs/formats"
	"allfs/formats/internal/writable"
)

// emptyString stands for that in a cell, where no bytes at all mean null.
const emptyString = "\xbf"

// Binary decodes a cell of LazyBinaryColumnarSerDe. Its bytes must fit the type
// exactly, for a wrong type would give plausible but wrong values.
func (d *Decoder) Binary(t *Type, cell []byte) (*writable.Value, error) {
	v := d.start()
	switch {
	case len(cell) == 0:
		return v, nil
	case t.kind == str && string(cell) == emptyString:
		cell = nil
	}
	in := writable.NewCursor(cell)
	d.read(v, t, &in)
	switch {
	case d.tooMany:
		return nil, writable.ErrTooManyItems
	case !in.Done():
		return nil, formats.Corruptf("the cell %.32q is no binary value of its type; check the schema", cell)
	}
	return v, nil
}

// read decodes a value. One without a size of its own takes all that is left.
func (d *Decoder) read(v *writable.Value, t *Type, in *writable.Cursor) {
	switch t.kind {
	case void:
	case boolean:
		if v.Kind, v.Int = writable.Bool, int64(in.Byte()); v.Int > 1 {
			in.Fail()
		}
	case tinyint:
		v.Kind, v.Int = writable.Int, in.Int(1)
	case smallint:
		v.Kind, v.Int = writable.Int, in.Int(2)
	case integer:
		v.Kind, v.Int = writable.Int, int64(in.VInt())
	case bigint:
		v.Kind, v.Int = writable.Int, in.VLong()
	case float:
		v.Kind, v.Int = writable.Float, in.Int(4)
	case double:
		v.Kind, v.Int = writable.Double, in.Int(8)
	case decimal:
		d.setDecimal(v, t, d.arena.Keep(in.AppendDecimal(d.arena.Scratch)))
	case str, char, varchar:
		d.setString(v, t, in.Bytes(in.Len()))
	case binary:
		v.Kind, v.Data = writable.Binary, in.Bytes(in.Len())
	case date:
		v.Kind, v.Int = writable.Date, int64(in.VInt())
	case timestamp:
		v.Kind = writable.Timestamp
		v.Int, v.Extra = in.Timestamp()
	case array:
		v.Kind, v.Items = writable.List, d.readItems(t.members, in)
	case dictionary:
		v.Kind, v.Items = writable.Map, dropNullKeys(d.readItems(t.members, in))
	case structure:
		v.Kind, v.Items = writable.Record, d.readFields(t.members, in)
	case union:
		v.Kind, v.Int, v.Items = writable.Union, int64(in.Byte()), d.items(1)
		if v.Int >= int64(len(t.members)) || d.tooMany {
			in.Fail()
		} else if in.Len() > 0 {
			d.readMember(&v.Items[0], &t.members[v.Int].Type, in)
		}
	}
}

// readMember decodes a nested value, where those that lack a size are given one.
func (d *Decoder) readMember(v *writable.Value, t *Type, in *writable.Cursor) {
	var data []byte
	switch {
	case t.nested():
		data = in.Bytes(int(in.Int(4)))
	case t.kind == str, t.kind == char, t.kind == varchar, t.kind == binary:
		data = in.Text()
	default:
		d.read(v, t, in)
		return
	}
	outer := *in
	*in = writable.NewCursor(data)
	if d.read(v, t, in); !in.Done() {
		outer.Fail()
	}
	*in = outer
}

// readItems decodes a count, a bit for each item that is not null, and those
// items, whose types take turns.
func (d *Decoder) readItems(types []Column, in *writable.Cursor) []writable.Value {
	count := in.VInt() * len(types)
	present := in.Bytes((count + 7) / 8)
	if count < 0 || in.Failed() {
		in.Fail()
		return nil
	}
	items := d.items(count)
	for i := range items {
		if present[i/8]>>(i%8)&1 != 0 {
			d.readMember(&items[i], &types[i%len(types)].Type, in)
		}
	}
	return items
}

// readFields decodes a struct, where a byte of bits precedes every eight fields.
// Fields that the table gained later are null, and those that it lost are skipped.
func (d *Decoder) readFields(fields []Column, in *writable.Cursor) []writable.Value {
	items := d.items(len(fields))
	var present byte
	for i := range items {
		items[i].Name = fields[i].Name
		if i%8 == 0 && in.Len() > 0 {
			present = in.Byte()
		}
		if present&1 != 0 {
			d.readMember(&items[i], &fields[i].Type, in)
		}
		present >>= 1
	}
	if present != 0 || len(fields)%8 == 0 {
		in.Bytes(in.Len())
	}
	return items
}

// dropNullKeys leaves out the entries that Hive does.
func dropNullKeys(items []writable.Value) []writable.Value {
	kept := items[:0]
	for i := 0; i < len(items); i += 2 {
		if items[i].Kind != writable.Null {
			kept = append(kept, items[i], items[i+1])
		}
	}
	return kept
}
