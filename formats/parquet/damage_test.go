package parquet_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"allfs/formats"
	"allfs/formats/formatstest"
)

func TestDamageIsNamed(t *testing.T) {
	corrupt, unsupported, limit := formats.ErrCorrupt, formats.ErrUnsupported, formats.ErrLimit
	second := func(f *file) *format.DataPageHeaderV2 { return &f.pages[0][1].DataPageHeaderV2.V }
	for _, c := range []struct {
		cause  string
		kind   error
		rows   int // that come before the damage; a page has five
		damage func(*file)
	}{
		{"checksum", corrupt, 5, func(f *file) { f.pages[0][1].CRC = 1 }},
		{"its dictionary: corrupt: the page's checksum", corrupt, 0, func(f *file) { f.pages[3][0].CRC = 1 }},
		{"unknown encoding 77", unsupported, 5, func(f *file) { second(f).Encoding = 77 }},
		{"DELTA_BYTE_ARRAY", unsupported, 5, func(f *file) { second(f).Encoding = format.DeltaByteArray }},
		{"needs a dictionary", corrupt, 5, func(f *file) { second(f).Encoding = format.RLEDictionary }},
		{"negative", corrupt, 5, func(f *file) { second(f).NumValues = -1 }},
		{"more than the column's 12 values", corrupt, 5, func(f *file) { second(f).NumValues = math.MaxInt32 }},
		{"levels are longer", corrupt, 5, func(f *file) { second(f).DefinitionLevelsByteLength = math.MaxInt32 }},
		{"runs into the footer", corrupt, 5, func(f *file) { f.pages[0][1].CompressedPageSize = math.MaxInt32 }},
		{"256 MiB", limit, 5, func(f *file) { f.pages[0][1].UncompressedPageSize = math.MaxInt32 }},
		{"decompresses to", corrupt, 5, func(f *file) {
			f.compress(format.Gzip, gzipMembers)
			f.pages[0][1].UncompressedPageSize = formats.MaxBlock
		}},
		{"fewer values than the", corrupt, 0, func(f *file) { f.pages[3][0].DictionaryPageHeader.V.NumValues = math.MaxInt32 }},
		{"not the first", corrupt, 5, func(f *file) { f.pages[3][2] = f.pages[3][0] }},
		{"compression codec 42", unsupported, 0, func(f *file) { f.column(0).Codec = 42 }},
		{"12 values for 13 rows", corrupt, 0, func(f *file) { f.RowGroups[0].NumRows++ }},
		{"values but no rows", corrupt, 0, func(f *file) { f.RowGroups[0].NumRows = 0 }},
		{"another file", unsupported, 0, func(f *file) { f.RowGroups[0].Columns[0].FilePath = "other" }},
		{"outside the file", corrupt, 0, func(f *file) {
			f.finally = func(c *format.ColumnMetaData) { c.DataPageOffset = math.MaxInt64 }
		}},
		{"unknown type -7", corrupt, 0, func(f *file) { f.Schema[1].Type.V = -7 }},
		{"values of 0 bytes", corrupt, 0, func(f *file) { f.Schema[2].TypeLength.V = 0 }},
		{"ends inside the group", corrupt, 0, func(f *file) { f.Schema[0].NumChildren.V = math.MaxInt32 }},
		{"outside its root", corrupt, 0, func(f *file) { f.Schema[0].NumChildren.V-- }},
		{"nested more than", limit, 0, func(f *file) {
			group := format.SchemaElement{Name: "g", NumChildren: thrift.New[int32](1)}
			f.Schema = slices.Insert(f.Schema, 1, slices.Repeat([]format.SchemaElement{group}, formats.MaxDepth+1)...)
		}},
	} {
		t.Run(c.cause, func(t *testing.T) {
			f := uncompressed(t, "version2.parquet")
			c.damage(f)
			got, err := decode(f.pack(t))
			wantError(t, err, c.kind, c.cause)
			rows := slices.Collect(strings.Lines(string(local(t, "version2.jsonl"))))
			if got != strings.Join(rows[:c.rows], "") {
				t.Errorf("want %d rows, got\n%s", c.rows, got)
			}
		})
	}
}

func TestDamagedLists(t *testing.T) {
	two := listPage(2, run(2, 0), run(2, 1), 1, 2)
	unreadable := two
	unreadable.CRC = 1
	for _, c := range []struct {
		cause, text string
		file        *file
	}{
		{"middle of a row", "", listFile(1, listPage(2, packed(0b01), run(2, 1), 1, 2))},
		{"fewer levels", "", listFile(2, listPage(2, run(1, 0), run(2, 1), 1, 2))},
		{"levels are missing", `{"n":[1]}`, listFile(2, listPage(2, run(2, 0), run(1, 1), 1, 2))},
		{"do not fit", "", listFile(1, listPage(2, packed(0b10), packed(0b01), 1))},
		{"fewer values", `{"n":[1]}`, listFile(2, listPage(2, run(2, 0), run(2, 1), 1))},
		{"more rows", `{"n":[1]}`, listFile(1, two)},
		{"ends after 1 rows", `{"n":[1,2]}`, listFile(2, listPage(2, packed(0b10), run(2, 1), 1, 2))},
		{"checksum", `{"n":[1]}`, listFile(4, two, unreadable)}, // the second row may go on in the bad page
	} {
		got, err := decode(c.file.pack(t))
		wantError(t, err, formats.ErrCorrupt, c.cause)
		if strings.TrimSpace(got) != c.text {
			t.Errorf("%s: got %q, want %q", c.cause, got, c.text)
		}
	}
}

func TestEndlessRowIsRefused(t *testing.T) {
	const entries = math.MaxInt32
	p := listPage(entries, append(run(1, 0), run(entries-1, 1)...), run(entries, 1))
	p.setBody(append(p.body, 0)) // indices of no bits
	p.DataPageHeader.V.Encoding = format.RLEDictionary
	f := listFile(1, p)
	f.Schema[1].Type.V, f.Schema[1].TypeLength = format.FixedLenByteArray, thrift.New[int32](1<<20)
	f.Schema[1].LogicalType.Value = &format.NullType{}
	dictionary := page{PageHeader: format.PageHeader{
		Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{NumValues: 1}),
	}}
	dictionary.setBody(make([]byte, 1<<20))
	f.pages[0] = []page{dictionary, p}
	_, err := decode(f.pack(t))
	wantError(t, err, formats.ErrLimit, "128 MiB")
}

func TestFalseFooters(t *testing.T) {
	for cause, footer := range map[string][]byte{
		"nested too deeply": bytes.Repeat([]byte{0xfc}, 1<<16),
		"no name":           {0x29, 0xfc, 0xff, 0xff, 0xff, 0xff, 0x07, 0}, // two billion fields
		"middle of a value": {0xf8, 0xff, 0xff, 0xff, 0xff, 0x07},
		"lacks the schema":  {0},
	} {
		stored := binary.LittleEndian.AppendUint32(append([]byte("PAR1"), footer...), uint32(len(footer)))
		_, err := decode(append(stored, "PAR1"...))
		wantError(t, err, formats.ErrCorrupt, cause)
	}
	_, err := decode([]byte("PAR1\x15\xff\xff\xff\xffPAR1"))
	wantError(t, err, formats.ErrCorrupt, "claims 4294967295 bytes")
}

func TestFlipsInCheckedPagesNeverChangeTheText(t *testing.T) {
	stored, want := local(t, "version2.parquet"), string(local(t, "version2.jsonl"))
	unpack(t, stored).eachPage(func(p *page) {
		if p.CRC == 0 {
			return
		}
		flipped := bytes.Clone(stored)
		flipped[bytes.Index(stored, p.body)+len(p.body)/2] ^= 1
		if got, err := decode(flipped); !strings.HasPrefix(want, got) || err == nil && got != want {
			t.Errorf("got the error %v after\n%s", err, got)
		}
	})
}

func TestNoFlipCausesAPanic(t *testing.T) {
	stored := withoutChecksums(t, "version2.parquet")
	for i := range stored {
		flipped := bytes.Clone(stored)
		flipped[i] ^= 1 << (i % 8)
		if _, err := decode(flipped); err != nil && !formatstest.IsDamage(err) {
			t.Fatalf("byte %d: %v", i, err)
		}
	}
}
