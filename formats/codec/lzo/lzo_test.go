package lzo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"testing"

	second "github.com/anchore/go-lzo"

	"allfs/formats"
	"allfs/formats/formatstest"
	"allfs/formats/internal/framing/framingtest"
)

// firstBlock cuts a block out of a file from lzop with its default checksum.
func firstBlock(t testing.TB, name string) []byte {
	const nameLength, headerSize = 33, 38
	stored := formatstest.Named(t, "stream", name).Stored(t)
	block := stored[headerSize+int(stored[nameLength]):]
	return block[12:][:binary.BigEndian.Uint32(block[4:])]
}

func secondReader(block []byte, limit int) ([]byte, error) {
	text := make([]byte, limit)
	n, err := second.Decompress(block, text)
	return text[:n], err
}

func TestRealBlocks(t *testing.T) {
	// Only the best compression uses every kind of instruction.
	for _, name := range []string{"stdin.lzo", "level9.lzo"} {
		block := firstBlock(t, name)
		want, err := secondReader(block, 256<<10)
		if err != nil {
			t.Fatal(err)
		}
		framingtest.CheckDecompressor(t, AppendBlock, block, want)
	}
}

const end = "\x11\x00\x00"

var badBlocks = map[string]string{
	"empty":                    "",
	"no end marker":            "\x15abcd",
	"bytes after the marker":   "\x15abcd" + end + "x",
	"a marker of wrong length": "\x15abcd\x12\x00\x00",
	"too few literals":         "\x30abcd",
	"a match before the start": "\x15abcd\x40\x01" + end,
	"an endless run":           "\x00\x00\x00\x00",
	"an endless match":         "\x15abcd\x20\x00\x00\x00",
	"an endless far match":     "\x15abcd\x10\x00\x00\x00",
}

func TestBadBlocks(t *testing.T) {
	for name, block := range badBlocks {
		// A match must not reach what dst already holds.
		if _, err := AppendBlock(make([]byte, 100), []byte(block), 1000); !errors.Is(err, formats.ErrCorrupt) {
			t.Errorf("%s: got error %v", name, err)
		}
	}
}

func FuzzAppendBlock(f *testing.F) {
	f.Add(firstBlock(f, "stdin.lzo"))
	f.Add([]byte(end))
	f.Add([]byte("\x12a\x20\x00\x09\x01\x00b\x00\x00" + end))
	for _, block := range badBlocks {
		f.Add([]byte(block))
	}
	f.Fuzz(func(t *testing.T, block []byte) {
		const limit = 64 << 10
		want, wantErr := secondReader(block, limit)
		got, err := AppendBlock(nil, block, limit)
		if (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
			t.Fatalf("got %d bytes and error %v, want %d and %v", len(got), err, len(want), wantErr)
		}
	})
}

func BenchmarkAppendBlock(b *testing.B) {
	block, text := firstBlock(b, "level9.lzo"), make([]byte, 256<<10)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := AppendBlock(text[:0], block, len(text)); err != nil {
			b.Fatal(err)
		}
	}
}
