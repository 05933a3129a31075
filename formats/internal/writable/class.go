// Package writable decodes the serialized objects of Hadoop, Hive and Pig, and
// shows them with their types or as Java prints them.
package writable

import "allfs/formats"

// encoding is a way of serializing. Many classes share one.
type encoding uint8

const (
	unknown encoding = iota
	nothing
	boolean
	int8be
	int16be
	int32be
	int64be
	vint
	vlong
	float32be
	float64be
	text
	modifiedText
	sizedBytes
	md5
	hashMap
	sortedMap
	hiveDate
	hiveTimestamp
	hiveDecimal
	pigDateTime
	pigSedesTuple
	pigDefaultTuple
)

const (
	hadoopIO  = "org.apache.hadoop.io."
	hiveIO    = "org.apache.hadoop.hive.serde2.io."
	pigData   = "org.apache.pig.data."
	pigHadoop = "org.apache.pig.backend.hadoop."
	pigIO     = "org.apache.pig.impl.io."
)

var encodings = map[string]encoding{
	hadoopIO + "NullWritable":      nothing,
	hadoopIO + "BooleanWritable":   boolean,
	hadoopIO + "ByteWritable":      int8be,
	hadoopIO + "ShortWritable":     int16be,
	hadoopIO + "IntWritable":       int32be,
	hadoopIO + "LongWritable":      int64be,
	hadoopIO + "VIntWritable":      vint,
	hadoopIO + "VLongWritable":     vlong,
	hadoopIO + "FloatWritable":     float32be,
	hadoopIO + "DoubleWritable":    float64be,
	hadoopIO + "Text":              text,
	hadoopIO + "UTF8":              modifiedText,
	hadoopIO + "BytesWritable":     sizedBytes,
	hadoopIO + "MD5Hash":           md5,
	hadoopIO + "MapWritable":       hashMap,
	hadoopIO + "SortedMapWritable": sortedMap,

	// The short names in the oldest files.
	"null":    nothing,
	"long":    int64be,
	"UTF8":    modifiedText,
	"MD5Hash": md5,

	"org.apache.hadoop.hbase.io.ImmutableBytesWritable": sizedBytes,
	"org.apache.hadoop.hive.ql.io.HiveKey":              sizedBytes,

	hiveIO + "ByteWritable":        int8be,
	hiveIO + "ShortWritable":       int16be,
	hiveIO + "DoubleWritable":      float64be,
	hiveIO + "HiveCharWritable":    text,
	hiveIO + "HiveVarcharWritable": text,
	hiveIO + "DateWritable":        hiveDate,
	hiveIO + "DateWritableV2":      hiveDate,
	hiveIO + "TimestampWritable":   hiveTimestamp,
	hiveIO + "TimestampWritableV2": hiveTimestamp,
	hiveIO + "HiveDecimalWritable": hiveDecimal,

	pigData + "BinSedesTuple":      pigSedesTuple,
	pigData + "DefaultTuple":       pigDefaultTuple,
	pigHadoop + "DoubleWritable":   float64be,
	pigHadoop + "DateTimeWritable": pigDateTime,
}

// nullables are Pig's wrappers, by what they wrap.
var nullables = map[string]encoding{
	pigIO + "NullableTuple":            pigSedesTuple,
	pigIO + "NullableBytesWritable":    pigSedesTuple,
	pigIO + "NullableText":             text,
	pigIO + "NullableBooleanWritable":  boolean,
	pigIO + "NullableIntWritable":      int32be,
	pigIO + "NullableLongWritable":     int64be,
	pigIO + "NullableFloatWritable":    float32be,
	pigIO + "NullableDoubleWritable":   float64be,
	pigIO + "NullableDateTimeWritable": pigDateTime,
}

// Class is what is known of a Java class.
type Class struct {
	name     string
	encoding encoding
	nullable bool
}

// Lookup finds a class by its full name. Objects of an unknown one decode as
// [Opaque].
func Lookup(name string) Class {
	if e, ok := nullables[name]; ok {
		return Class{name: name, encoding: e, nullable: true}
	}
	return Class{name: name, encoding: encodings[name]}
}

// Type describes the objects of the class. A tuple does not say what it holds.
func (c Class) Type() formats.Type {
	switch c.encoding {
	case boolean:
		return formats.Type{Kind: formats.Bool}
	case int8be, int16be, int32be, vint:
		return formats.Type{Kind: formats.Int}
	case int64be, vlong:
		return formats.Type{Kind: formats.Long}
	case float32be:
		return formats.Type{Kind: formats.Float}
	case float64be:
		return formats.Type{Kind: formats.Double}
	case hiveDecimal:
		return formats.Type{Kind: formats.Decimal}
	case text, modifiedText, md5:
		return formats.Type{Kind: formats.String}
	case hiveDate, hiveTimestamp, pigDateTime:
		return formats.Type{Kind: formats.DateTime}
	case hashMap, sortedMap:
		return formats.Type{Kind: formats.Map, Elem: &formats.Type{Kind: formats.Bytes}}
	default:
		return formats.Type{Kind: formats.Bytes}
	}
}
