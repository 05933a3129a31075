package writable

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"allfs/formats"
	"allfs/formats/formatstest"
)

const (
	sedesTuple   = pigData + "BinSedesTuple"
	defaultTuple = pigData + "DefaultTuple"
	mapWritable  = hadoopIO + "MapWritable"
)

// Package seqfile holds the classes of Hadoop and Hive against real files. The
// bytes of Pig's classes here follow its source code.
var objects = []struct{ class, data, want string }{
	{sedesTuple, "\x24", "()"},
	{sedesTuple, "\x26\x05\x26\x07\x02\x26\x07\x03\x1b", "(1,(2,(3,)))"},
	{sedesTuple, "\x2a\x00\x01\x04\x23\x20\xff\x00\x21\x00\x01\x00\x00", "(true,false,0,1,-256,65536)"},
	{sedesTuple, "\x15\x02\x09\x3f\xc0\x00\x00\x0a\x41\x63\x12\xd0\x00\x00\x00\x00", "(1.5,1.0E7)"},
	{sedesTuple, "\x27\x0d\x01a\x0e\x00\x00\x00\x01b\x0f\x00\x06\xed\xa0\xbd\xed\xb8\x80", "(a,b,😀)"},
	{sedesTuple, "\x26\x18\x02\x25\x04\x24\x12\x02\x0f\x00\x01k\x05\x0f\x00\x01n\x1b", "({(0),()},[k#1,n#])"},
	{sedesTuple, "\x26\x2e\x0f\x00\x02-7\x2f\x0f\x00\x041E+3", "(-7,1E+3)"},
	{sedesTuple, "\x25\x30\xff\xff\xff\xff\xff\xff\xff\xff\x00\x00", "(1969-12-31T23:59:59.999Z)"},
	{sedesTuple, "\x25\x1c\x00rest", `%\x1c\x00rest`},
	{defaultTuple, "\x6e\x00\x00\x00\x04\x01\x05\x01\x0a\x00\x00\x00\x07\x37\x00\x02hi", "(,true,7,hi)"},
	{defaultTuple, "\x6e\x00\x00\x00\x02\x78\x00\x00\x00\x00\x00\x00\x00\x00\x41\x32\x00\x00\x00\x01\xfe", "({},-2)"},
	{pigHadoop + "DateTimeWritable", "\x00\x00\x00\x00\x00\x00\x00\x05\xfe\xb6", "1969-12-31T18:30:00.005-05:30"},
	{pigIO + "NullableTuple", "\x00\x25\x05\x02", "Null: false index: 2 (1)"},
	{pigIO + "NullableText", "\x01\x00", "Null: true index: 0"},
	{mapWritable, "\x01\x01\x00\x04Mine\x00\x00\x00\x01\x8c\x01k\x01v", "\x01\x01" + `\x00\x04Mine\x00\x00\x00` + "\x01" + `\x8c` + "\x01k\x01v"},
	{"Mine", "a\tb\x01c\x02\x03 é\\ \n\r\x00\x1b\x7f\xff\xe6\x9d", "a\tb\x01c\x02\x03 é" + `\ \n\r\x00\x1b\x7f\xff\xe6\x9d`},
}

func javaText(class string, data []byte) ([]byte, error) {
	d := Decoder{Class: Lookup(class)}
	v, err := d.Decode(data)
	if err != nil {
		return nil, err
	}
	return new(Printer).Java(v), nil
}

func TestJava(t *testing.T) {
	for _, c := range objects {
		if got, err := javaText(c.class, []byte(c.data)); err != nil || string(got) != c.want {
			t.Errorf("%s %q: got %q and error %v, want %q", c.class, c.data, got, err, c.want)
		}
	}
}

// Eight bytes are judged at once, so each byte is tried in each place.
func TestEscapesAnywhere(t *testing.T) {
	for b := range 256 {
		for at := range 17 {
			data := bytes.Repeat([]byte("~"), 17)
			data[at] = byte(b)
			want := at
			if ' ' <= b && b <= '~' || strings.ContainsRune("\t\x01\x02\x03", rune(b)) {
				want = len(data)
			}
			if got := printablePrefix(data); got != want {
				t.Fatalf("%q: %d bytes are printable, want %d", data, got, want)
			}
		}
	}
}

func TestInvalidByteAnywhere(t *testing.T) {
	for size := range 100 {
		for at := range size {
			data := bytes.Repeat([]byte("a"), size)
			if data[at] = 0x80; isValid(data) {
				t.Fatalf("%q passes for valid", data)
			}
		}
	}
}

func TestBadObjects(t *testing.T) {
	for _, c := range []struct {
		class, data string
		want        error
	}{
		{hadoopIO + "Text", "\x02a", formats.ErrCorrupt},
		{hadoopIO + "Text", "\x01ab", formats.ErrCorrupt},
		{hadoopIO + "BytesWritable", "\xff\xff\xff\xff", formats.ErrCorrupt},
		{hadoopIO + "VIntWritable", "\x8b\x01\x00\x00\x00\x00", formats.ErrCorrupt},
		{mapWritable, "\x00\x7f\xff\xff\xff", formats.ErrCorrupt},
		{mapWritable, "\x00\x00\x00\x00\x01\x05\x05", formats.ErrCorrupt},
		{sedesTuple, "\x05", formats.ErrCorrupt},
		{sedesTuple, "\x25\x2f\x0f\x00\x01x", formats.ErrCorrupt},
		{sedesTuple, strings.Repeat("\x25", formats.MaxDepth) + "\x24", formats.ErrLimit},
		{sedesTuple, "\x13\x00\x20\x00\x01" + strings.Repeat("\x1b", MaxItems+1), formats.ErrLimit},
	} {
		if _, err := javaText(c.class, []byte(c.data)); !errors.Is(err, c.want) {
			t.Errorf("%s %.20q: got error %v, want %v", c.class, c.data, err, c.want)
		}
	}
}

func TestNoAllocationForEachObject(t *testing.T) {
	for _, c := range objects[:6] {
		d, data := Decoder{Class: Lookup(c.class)}, []byte(c.data)
		var p Printer
		if n := testing.AllocsPerRun(100, func() { v, _ := d.Decode(data); p.Java(v) }); n > 0 {
			t.Errorf("%s: %v allocations", c.want, n)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, c := range objects {
		f.Add(c.class, []byte(c.data))
	}
	for class := range encodings {
		f.Add(class, []byte("\x01\x01\x01"))
	}
	f.Fuzz(func(t *testing.T, class string, data []byte) {
		if text, err := javaText(class, data); !utf8.Valid(text) || err != nil && !formatstest.IsDamage(err) {
			t.Fatalf("got %q and error %v", text, err)
		}
	})
}
