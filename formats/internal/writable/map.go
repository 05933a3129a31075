package writable

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// builtinIDs are the classes that a map need not name. Arrays and
// ObjectWritable have ids too, but no encoding here.
var builtinIDs = map[int8]encoding{
	-127: unknown, -126: boolean, -125: sizedBytes, -124: float32be, -123: int32be,
	-122: int64be, -121: hashMap, -120: md5, -119: nothing, -118: unknown,
	-117: sortedMap, -116: text, -115: unknown, -114: vint, -113: vlong,
}

// namedID is a class that a map names.
type namedID struct {
	id       int8
	encoding encoding
}

func (d *Decoder) readMap(v *Value, e encoding) {
	named := make([]namedID, 0, 8)
	for range d.in.Int(1) {
		id := int8(d.in.Byte())
		named = append(named, namedID{id, encodings[string(d.in.Bytes(int(d.in.Uint(2))))]})
	}
	growth := new(Growth)
	if d.depth == 0 {
		growth = &d.Growth
	}
	v.Kind, v.Items = Map, d.enter(2*d.in.Int(4))
	defer d.leave()
	for i := range v.Items {
		id := int8(d.in.Byte())
		class, ok := builtinIDs[id]
		if at := slices.IndexFunc(named, func(n namedID) bool { return n.id == id }); at >= 0 {
			class = named[at].encoding
		} else if !ok || d.in.Failed() {
			d.in.Fail()
			return
		}
		d.read(&v.Items[i], class)
	}
	if e == hashMap && !d.in.Failed() {
		d.sortAsHashMap(v.Items, growth)
	}
}

// Growth is how often the table of a Java HashMap has doubled, which decides
// the order of its entries. Hadoop reads all of a file's maps into one HashMap,
// whose table never shrinks.
type Growth uint8

// MaxGrowth is that of Java's largest table.
const MaxGrowth Growth = 26

// Grows reports whether the text of an object depends on those before it.
func (c Class) Grows() bool { return c.encoding == hashMap }

func (g Growth) buckets() int { return 16 << g }

func (g Growth) bucket(hash uint32) int { return int(hash^hash>>16) & (g.buckets() - 1) }

// after returns what putting the entries makes of g. A table doubles when it is
// three quarters full, and a small one also when a bucket is crowded.
func (g Growth) after(entries []entry) Growth {
	const smallTable, crowded = 32, 8
	for i := range entries {
		if i >= crowded && g.buckets() <= smallTable {
			sharers := 0
			for j := range i {
				if g.bucket(entries[j].hash) == g.bucket(entries[i].hash) {
					sharers++
				}
			}
			if sharers >= crowded {
				g++
			}
		}
		if i >= g.buckets()/4*3 {
			g++
		}
	}
	return g
}

type entry struct {
	hash       uint32
	key, value Value
}

// sortAsHashMap puts entries in Java's order, leaving aside that of a bucket
// which is crowded even in a large table, and which Java makes a tree of.
func (d *Decoder) sortAsHashMap(items []Value, growth *Growth) {
	d.entries = d.entries[:0]
	for i := 0; i < len(items); i += 2 {
		d.entries = append(d.entries, entry{hashCode(&items[i]), items[i], items[i+1]})
	}
	g := growth.after(d.entries)
	*growth = g
	slices.SortStableFunc(d.entries, func(a, b entry) int { return cmp.Compare(g.bucket(a.hash), g.bucket(b.hash)) })
	for i, e := range d.entries {
		items[2*i], items[2*i+1] = e.key, e.value
	}
}

// hashCode is that of Hadoop's own scalars. Other keys keep their stored order.
func hashCode(v *Value) uint32 {
	switch v.Kind {
	case Bool:
		return uint32(1 - v.Int)
	case Int, Float, Double, Date:
		return uint32(v.Int)
	case Text, Opaque:
		h := uint32(1)
		for _, b := range v.Data {
			h = 31*h + uint32(int8(b))
		}
		return h
	case Digest:
		return binary.BigEndian.Uint32(v.Data)
	default:
		return 0
	}
}
