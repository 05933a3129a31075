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

// readMapHeader appends the classes that the map names, and counts its entries.
func readMapHeader(in *Cursor, named []namedID) ([]namedID, int64) {
	for range in.Int(1) {
		id := int8(in.Byte())
		named = append(named, namedID{id, encodings[string(in.Bytes(int(in.Uint(2))))]})
	}
	return named, in.Int(4)
}

func (d *Decoder) readMap(v *Value, e encoding) {
	named, entries := readMapHeader(&d.in, make([]namedID, 0, 8))
	growth := growthFor(entries)
	if d.depth == 0 {
		d.Growth = max(d.Growth, growth)
		growth = d.Growth
	}
	v.Kind, v.Items = Map, d.enter(2*entries)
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
		d.sortByBucket(v.Items, growth)
	}
}

// Growth is how often the table of a Java HashMap has doubled, which decides
// the order of its entries. Hadoop reads all of a file's maps into one HashMap,
// whose table never shrinks.
type Growth uint8

// MaxGrowth is that of Java's largest table.
const MaxGrowth Growth = 26

func (g Growth) buckets() uint32 { return 16 << g }

func growthFor(entries int64) Growth {
	var g Growth
	for g < MaxGrowth && entries > int64(g.buckets())/4*3 {
		g++
	}
	return g
}

// Grows reports whether the text of an object depends on those before it.
func (c Class) Grows() bool { return c.encoding == hashMap }

// Grow returns what a [Decoder] makes of g in reading the object in data.
func (c Class) Grow(g Growth, data []byte) Growth {
	if !c.Grows() {
		return g
	}
	in := NewCursor(data)
	_, entries := readMapHeader(&in, make([]namedID, 0, 8))
	return max(g, growthFor(entries))
}

// placed is an entry of a map with its place in the hash table.
type placed struct {
	bucket     uint32
	key, value Value
}

// sortByBucket puts entries in the order of a HashMap, leaving aside the rare
// bucket that is so full that Java makes a tree of it.
func (d *Decoder) sortByBucket(items []Value, g Growth) {
	bucket := func(key *Value) uint32 {
		h := hashCode(key)
		return (h ^ h>>16) & (g.buckets() - 1)
	}
	sorted := true
	for i := 2; i < len(items) && sorted; i += 2 {
		sorted = bucket(&items[i-2]) <= bucket(&items[i])
	}
	if sorted {
		return // the writer's table had the same size
	}
	d.entries = d.entries[:0]
	for i := 0; i < len(items); i += 2 {
		d.entries = append(d.entries, placed{bucket(&items[i]), items[i], items[i+1]})
	}
	slices.SortStableFunc(d.entries, func(a, b placed) int { return cmp.Compare(a.bucket, b.bucket) })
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
