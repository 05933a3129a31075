package parquet_test

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"allfs/formats"
	"allfs/formats/formatstest"
	"allfs/formats/parquet"
	"allfs/formats/render"
)

func TestFixtures(t *testing.T) {
	for _, f := range formatstest.Fixtures(t, "parquet") {
		t.Run(f.Name, func(t *testing.T) {
			stored := f.Stored(t)
			if !parquet.Container.Probe(stored) {
				t.Error("not recognised")
			}
			f.Check(t, formatstest.Conform(t, stored, jsonLines()))
		})
	}
}

func TestRarerTypesAndLayouts(t *testing.T) {
	for _, name := range []string{"split", "version2", "layouts"} {
		t.Run(name, func(t *testing.T) {
			got := formatstest.Conform(t, local(t, name+".parquet"), jsonLines())
			if want := local(t, name+".jsonl"); !bytes.Equal(got, want) {
				t.Errorf("got\n%swant\n%s", got, want)
			}
		})
	}
}

func TestProbe(t *testing.T) {
	for head, want := range map[string]bool{
		"PAR1":                      true,
		"PAR1\x15":                  true,
		"PARE\x2e\x00\x00\x00":      true,
		"PAR":                       false,
		"PARE":                      false,
		"PAR1\n":                    false,
		"PAR1 is a protein\nPAR1":   false,
		"PAR1\x01a\x01row of Hive":  false,
		"PARENT,CHILD\r\n1,2\r\n":   false,
		"par1\x15\x00\x15\x02\x15 ": false,
	} {
		if got := parquet.Container.Probe([]byte(head)); got != want {
			t.Errorf("%q: got %v", head, got)
		}
	}
}

func TestSchema(t *testing.T) {
	table, err := openTable(formatstest.Input(local(t, "version2.parquet")))
	check(t, err)
	want := formats.Schema{Columns: []formats.Field{
		{Name: "long", Type: formats.Type{Kind: formats.Long}},
		{Name: "fixed", Type: formats.Type{Kind: formats.Bytes}},
		{Name: "flag", Type: formats.Type{Kind: formats.Bool}},
		{Name: "nulls", Type: formats.Type{Kind: formats.String}},
		{Name: "json", Type: formats.Type{Kind: formats.String}},
		{Name: "by_float", Type: formats.Type{Kind: formats.Map, Elem: &formats.Type{Kind: formats.Bool}}},
		{Name: "by_bytes", Type: formats.Type{Kind: formats.Map, Elem: &formats.Type{Kind: formats.Int}}},
	}}
	if got, want := render.PigSchema(table.Schema()), render.PigSchema(want); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEncryption(t *testing.T) {
	for _, name := range []string{"encrypted.parquet", "encrypted-column.parquet"} {
		stored := local(t, name)
		if !parquet.Container.Probe(stored) {
			t.Errorf("%s is not recognised", name)
		}
		_, err := decode(stored)
		wantError(t, err, formats.ErrUnsupported, "is encrypted")
	}
	got, err := decode(local(t, "encrypted-column.parquet"), "open")
	if want := "{\"open\":3}\n{\"open\":4}\n"; got != want || err != nil {
		t.Errorf("the column in the clear: got %q and %v", got, err)
	}
}

func TestSummaryFileHasNoRows(t *testing.T) {
	var warning string
	in := formatstest.Input(local(t, "summary.parquet"))
	table, err := parquet.Container.Open(in, formats.Options{Warn: func(m string) { warning = m }})
	check(t, err)
	scanner, err := table.Scan(formats.Position{}, nil)
	check(t, err)
	if _, err := scanner.Next(); !errors.Is(err, io.EOF) || !strings.Contains(warning, "summarises") {
		t.Errorf("got %v and the warning %q", err, warning)
	}
}

func TestEveryCutIsTruncated(t *testing.T) {
	stored := local(t, "split.parquet")
	for size := range stored {
		_, err := decode(stored[:size])
		wantError(t, err, formats.ErrTruncated, "footer is missing")
	}
}

func wantError(t *testing.T, err, kind error, cause string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got the error %v, want %q about %q", err, kind, cause)
	}
}

func FuzzFile(f *testing.F) {
	for _, fixture := range formatstest.Fixtures(f, "parquet") {
		f.Add(fixture.Stored(f), []byte(nil))
	}
	paths, _ := filepath.Glob("testdata/*.parquet")
	for _, path := range paths {
		stored := formatstest.ReadFile(f, path)
		f.Add(stored, []byte(nil))
		f.Add(stored, []byte{0, 1})
	}
	f.Add(withoutChecksums(f, "split.parquet"), []byte(nil))
	f.Add(withoutChecksums(f, "version2.parquet"), []byte(nil))
	f.Fuzz(func(t *testing.T, stored, state []byte) {
		from := formats.Checkpoint{Position: formats.Position{State: state}}
		r, err := jsonLines()(formatstest.Input(stored), from, &formatstest.Recorder{})
		if err == nil {
			defer r.Close()
			_, err = io.Copy(io.Discard, io.LimitReader(r, 1<<20))
		}
		if err != nil && !formatstest.IsDamage(err) {
			t.Fatal(err)
		}
	})
}
