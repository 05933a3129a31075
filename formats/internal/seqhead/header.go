// Package seqhead reads what SequenceFile and RCFile have in common: the header
// and the sync marker.
package seqhead

import (
	"bytes"
	"errors"

	"allfs/formats"
	"allfs/formats/codec/hadoop"
	"allfs/formats/internal/wire"
)

// Format is a kind of file with such a header.
type Format uint8

// The formats.
const (
	Other Format = iota
	SequenceFile
	RCFile
)

// The versions of SequenceFile, by what each brought.
const (
	versionSync     = 2
	versionCompress = 3
	versionBlocks   = 4
	versionCodec    = 5
	versionMetadata = 6
)

const (
	rcKeyClass   = "org.apache.hadoop.hive.ql.io.RCFile$KeyBuffer"
	defaultCodec = "org.apache.hadoop.io.compress.DefaultCodec"
)

// Header is the start of a file.
type Header struct {
	Format Format

	// The classes are empty in an RCFile with its own magic.
	KeyClass, ValueClass string

	Codec    string // the class, or empty if nothing is compressed
	Blocks   bool   // runs of records are compressed together
	Metadata map[string]string
	Size     int64

	marker []byte // nil in version 1
}

// Probe returns as much of the header as head holds. Its Format is Other unless
// all of that is sound, or at least the two class names are: a file that is
// damaged after those deserves an error, and must not pass for text.
func Probe(head []byte) Header {
	if !bytes.HasPrefix(head, []byte("SEQ")) && !bytes.HasPrefix(head, []byte("RCF")) {
		return Header{}
	}
	h, err := parse(wire.NewReader(bytes.NewReader(head), 0))
	if err != nil && !errors.Is(err, formats.ErrTruncated) && h.ValueClass == "" {
		return Header{}
	}
	return h
}

// Read returns the header of a file in the given format, and the decompressor
// that it names, if any.
func Read(in formats.Input, format Format) (Header, formats.Decompressor, error) {
	h, err := parse(wire.NewReader(in, 0))
	switch {
	case err != nil:
		return Header{}, nil, err
	case h.Format != format:
		return Header{}, nil, formats.Unsupportedf("a SequenceFile and an RCFile need different loaders")
	case h.Codec == "":
		return h, nil, nil
	}
	decompress, err := hadoop.Decompressor(h.Codec)
	return h, decompress, err
}

func parse(r *wire.Reader) (Header, error) {
	magic, err := r.Next(4)
	if err != nil {
		return Header{}, err
	}
	var h Header
	p := parser{r: r}
	switch name, version := string(magic[:3]), magic[3]; {
	case name == "SEQ" && 1 <= version && version <= versionMetadata:
		h.parseSequence(&p, version)
	case name == "RCF" && version == 1:
		h.Format = RCFile
		if p.flag() {
			h.Codec = p.className(p.vint())
		}
		h.Metadata, h.marker = p.metadata(), p.bytes(markerSize)
	default:
		return Header{}, formats.Corruptf("%q starts no SequenceFile or RCFile of a known version", magic)
	}
	h.Size = r.Offset()
	return h, p.err
}

func (h *Header) parseSequence(p *parser, version byte) {
	length := p.vint
	if version < versionBlocks {
		length = p.oldNameLength
	}
	h.KeyClass = p.className(length())
	h.ValueClass = p.className(length())
	h.Format = SequenceFile
	if h.KeyClass == rcKeyClass {
		h.Format = RCFile
	}

	compressed := version >= versionCompress && p.flag()
	h.Blocks = version >= versionBlocks && p.flag()
	switch {
	case h.Blocks && (!compressed || h.Format == RCFile):
		p.fail(formats.Corruptf("the header asks for block compression where there can be none"))
	case compressed && version >= versionCodec:
		h.Codec = p.className(p.vint())
	case compressed:
		h.Codec = defaultCodec
	}
	if version >= versionMetadata {
		h.Metadata = p.metadata()
	}
	if version >= versionSync {
		h.marker = p.bytes(markerSize)
	}
}

const (
	markerSize = 16

	// Escape stands in place of a record's length where the marker follows.
	Escape = -1

	// SyncSize is the size of the escape with the marker.
	SyncSize = 4 + markerSize
)

// CheckSync verifies the SyncSize bytes found at offset.
func (h *Header) CheckSync(sync []byte, offset int64) error {
	if string(sync[:4]) != "\xff\xff\xff\xff" || !bytes.Equal(sync[4:], h.marker) {
		return Explain(sync, offset, formats.Corruptf("the sync marker at byte %d is not that of the header", offset))
	}
	return nil
}

// Explain returns the damage err for the bytes found at offset, or a plainer
// cause if they start another file.
func Explain(found []byte, offset int64, err error) error {
	if Probe(found[:4]).Format != Other {
		return formats.Corruptf("another header starts at byte %d: such files cannot be joined end to end", offset)
	}
	return err
}
