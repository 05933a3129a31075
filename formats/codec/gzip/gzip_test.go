package gzip

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"strings"
	"testing"

	"allfs/formats"
	"allfs/formats/formatstest"
)

var fixtures = []string{
	"plain.gz", "fname.gz", "multi-member.gz", "bgzip.gz", "zero-padded.gz", "empty.gz", "noext-gzip", "really-gzip.bz2",
}

func TestFixtures(t *testing.T) {
	for _, name := range fixtures {
		f := formatstest.Named(t, "stream", name)
		stored := f.Stored(t)
		if !Codec.Probe(stored) {
			t.Errorf("%s is not recognised", name)
		}
		f.Check(t, formatstest.Conform(t, stored, Codec.Open))
		text, err := Append(nil, stored, formats.MaxBlock)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
		f.Check(t, text)
	}
}

func member(t testing.TB, h gzip.Header, text string) string {
	t.Helper()
	var out strings.Builder
	w := gzip.NewWriter(&out)
	w.Header = h
	if _, err := io.WriteString(w, text); errors.Join(err, w.Close()) != nil {
		t.Fatal("the writer failed")
	}
	return out.String()
}

func flip(s string, at int) string {
	b := []byte(s)
	b[at] ^= 1
	return string(b)
}

func TestMembers(t *testing.T) {
	one, empty := member(t, gzip.Header{}, "one\n"), member(t, gzip.Header{}, "")
	fields := member(t, gzip.Header{Name: "a.log", Comment: "a comment", Extra: make([]byte, 65535)}, "two\n")
	head := []byte(one[:3] + "\x02" + one[4:headerSize])
	checked := string(binary.LittleEndian.AppendUint16(head, uint16(crc32.ChecksumIEEE(head)))) + one[headerSize:]
	zeros := strings.Repeat("\x00", 300_000)

	for _, c := range []struct {
		name, stored, text string
		err                error
		warnings           int
	}{
		{name: "zero bytes"},
		{name: "empty members", stored: empty + one + empty + empty + one + empty, text: "one\none\n"},
		{name: "header fields", stored: fields + fields + fields, text: "two\ntwo\ntwo\n"},
		{name: "header checksum", stored: checked, text: "one\n"},
		{name: "zeros at the end", stored: one + zeros, text: "one\n"},
		{name: "zeros between members", stored: one + zeros + one, text: "one\none\n"},
		{name: "junk", stored: one + "junk", text: "one\n", warnings: 1},
		{name: "junk after zeros", stored: one + zeros + "junk", text: "one\n", warnings: 1},
		{name: "junk between members", stored: one + "junk" + one, text: "one\n", err: formats.ErrCorrupt},
		{name: "damaged magic", stored: one + flip(one, 1), text: "one\n", err: formats.ErrCorrupt},
		{name: "zeroed magic", stored: one + "\x00" + one[1:], text: "one\n", err: formats.ErrCorrupt},
		{name: "no trailer", stored: one[:len(one)-trailerSize], text: "one\n", err: formats.ErrTruncated},
		{name: "half a magic", stored: one + one[:1], text: "one\n", err: formats.ErrTruncated},
		{name: "cut in a name", stored: fields[:headerSize+2+65535+2], err: formats.ErrTruncated},
		{name: "wrong checksum", stored: flip(one, len(one)-5) + one, text: "one\n", err: formats.ErrCorrupt},
		{name: "wrong length", stored: flip(one, len(one)-1), text: "one\n", err: formats.ErrCorrupt},
		{name: "wrong header checksum", stored: flip(checked, 5), err: formats.ErrCorrupt},
		{name: "unknown method", stored: one + flip(one, 2), text: "one\n", err: formats.ErrUnsupported},
	} {
		var obs formatstest.Recorder
		text, err := formatstest.Decode([]byte(c.stored), Codec.Open, &obs)
		if string(text) != c.text || !errors.Is(err, c.err) || len(obs.Warnings()) != c.warnings {
			t.Errorf("%s: got %q, error %v and warnings %q", c.name, text, err, obs.Warnings())
		}
	}
}

func TestChecksumIsVerifiedAfterResuming(t *testing.T) {
	stored := formatstest.Named(t, "stream", "plain.gz").Stored(t)
	stored[len(stored)-trailerSize] ^= 1
	var obs formatstest.Recorder
	_, _ = formatstest.Decode(stored, Codec.Open, &obs)
	checkpoints := obs.Checkpoints()
	r, err := Codec.Open(formatstest.Input(stored), checkpoints[len(checkpoints)-1], &obs)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	if _, err := io.ReadAll(r); !errors.Is(err, formats.ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}

func TestMoreThan4GiB(t *testing.T) {
	if testing.Short() {
		t.Skip("decodes 4 GiB")
	}
	const repeats = 4<<10 + 1
	text := make([]byte, 1<<20)
	var blocks bytes.Buffer
	w, _ := flate.NewWriter(&blocks, flate.DefaultCompression)
	if _, err := w.Write(text); errors.Join(err, w.Flush()) != nil {
		t.Fatal("the writer failed")
	}
	stored, sum := []byte(member(t, gzip.Header{}, "")[:headerSize]), uint32(0)
	for range repeats {
		stored, sum = append(stored, blocks.Bytes()...), crc32.Update(sum, crc32.IEEETable, text)
	}
	const emptyFinalBlock = "\x03\x00"
	stored = binary.LittleEndian.AppendUint32(append(stored, emptyFinalBlock...), sum)
	stored = binary.LittleEndian.AppendUint32(stored, repeats<<20%(1<<32))

	obs := formatstest.Recorder{Every: 4 << 30}
	decode := func(from formats.Checkpoint) {
		r, err := Codec.Open(formatstest.Input(stored), from, &obs)
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close()
		// The struct hides Discard's ReadFrom, which would take a small buffer.
		if n, err := io.CopyBuffer(struct{ io.Writer }{io.Discard}, r, text); err != nil || from.Text+n != repeats<<20 {
			t.Fatalf("from %d: got %d bytes and %v", from.Text, n, err)
		}
	}
	decode(formats.Checkpoint{})
	decode(obs.Checkpoints()[0])
}

func TestMeasure(t *testing.T) {
	f := formatstest.Named(t, "stream", "bgzip.gz")
	stored := f.Stored(t)
	text, _ := Append(nil, stored, formats.MaxBlock)
	f.Check(t, text)

	var obs formatstest.Recorder
	size, ok := Codec.Measure(formatstest.Input(stored), &obs)
	if !ok || size != int64(len(text)) || len(obs.Checkpoints()) < len(text)/bgzipMaxText {
		t.Fatalf("got size %d, %t, and %d checkpoints", size, ok, len(obs.Checkpoints()))
	}
	for _, c := range obs.Checkpoints() {
		r, err := Codec.Open(formatstest.Input(stored), c, &formatstest.Recorder{})
		if err != nil {
			t.Fatal(err)
		}
		if rest, err := io.ReadAll(r); errors.Join(err, r.Close()) != nil || !bytes.Equal(rest, text[c.Text:]) {
			t.Errorf("from %d: got %d bytes and %v", c.Text, len(rest), err)
		}
	}

	plain := member(t, gzip.Header{}, "one\n")
	for name, other := range map[string]string{
		"plain": plain, "mixed": string(stored) + plain, "junk": string(stored) + "x", "cut": string(stored[:len(stored)-1]),
	} {
		if size, ok := Codec.Measure(formatstest.Input([]byte(other)), &formatstest.Recorder{}); ok {
			t.Errorf("%s: measured as %d", name, size)
		}
	}
}

func FuzzOpen(f *testing.F) {
	for _, name := range []string{"fname.gz", "zero-padded.gz", "empty.gz"} {
		f.Add(formatstest.Named(f, "stream", name).Stored(f))
	}
	const lastMember = 28
	bgzip := formatstest.Named(f, "stream", "bgzip.gz").Stored(f)
	f.Add(bytes.Repeat(bgzip[len(bgzip)-lastMember:], 2))
	f.Fuzz(func(t *testing.T, stored []byte) {
		got, err := formatstest.Decode(stored, Codec.Open, &formatstest.Recorder{})
		if err != nil && !formatstest.IsDamage(err) {
			t.Fatal(err)
		}
		Codec.Measure(formatstest.Input(stored), &formatstest.Recorder{})
		r, wantErr := gzip.NewReader(bytes.NewReader(stored))
		if wantErr != nil || errors.Is(err, formats.ErrUnsupported) { // the library ignores reserved flags
			return
		}
		if want, wantErr := io.ReadAll(r); wantErr == nil && (err != nil || !bytes.Equal(got, want)) {
			t.Errorf("got %d bytes and %v, want %d", len(got), err, len(want))
		}
	})
}
