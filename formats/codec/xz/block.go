package xz

import (
	"encoding/binary"
	"math"
	"slices"

	"allfs/formats"
	"allfs/formats/internal/framing"
	"allfs/formats/internal/wire"
)

// The flags of a block header.
const (
	flagsFilters   = 0x03 // their number, less one
	flagsReserved  = 0x3c
	flagStoredSize = 0x40
	flagTextSize   = 0x80
)

// The filters that the library has.
const (
	filterDelta = 0x03
	filterSPARC = 0x09 // the branch filters lie between the two
	filterLZMA2 = 0x21
)

const (
	unstated = -1

	// maxDictionaryCode stands for 4 GiB.
	maxDictionaryCode = 40
)

type block struct {
	offset     int64
	header     []byte // without its checksum
	dictionary int    // the index in header of the dictionary's size code
	checkSize  int
	stored     int64 // bytes of data, or unstated until the last chunk is seen
	size       int64 // bytes of text, or unstated
}

// readBlock reads a header that starts with the byte first.
func readBlock(r *wire.Reader, first byte, checkSize int) (*block, error) {
	b := &block{offset: r.Offset(), checkSize: checkSize, stored: unstated, size: unstated}
	header, err := r.Next(4 * (int(first) + 1))
	if err != nil {
		return nil, err
	}
	if !endsInCRC(header) {
		return nil, formats.Corruptf("the xz block header at byte %d fails its checksum", b.offset)
	}
	b.header = slices.Clone(header[:len(header)-4])
	return b, b.parseHeader()
}

func (b *block) parseHeader() error {
	flags, rest, ok := b.header[1], b.header[2:], true
	number := func() int64 {
		value, n := binary.Uvarint(rest)
		if n <= 0 || value > math.MaxInt64/2 {
			ok = false
			return 0
		}
		rest = rest[n:]
		return int64(value)
	}
	if flags&flagsReserved != 0 {
		return formats.Unsupportedf("xz block flags %#x at byte %d", flags, b.offset)
	}
	if flags&flagStoredSize != 0 {
		b.stored = number()
	}
	if flags&flagTextSize != 0 {
		b.size = number()
	}
	var filter int64
	var properties []byte
	for range flags&flagsFilters + 1 {
		filter = number()
		size := number()
		if ok = ok && size <= int64(len(rest)); !ok {
			break
		}
		if filter != filterLZMA2 && (filter < filterDelta || filter > filterSPARC) {
			return formats.Unsupportedf("xz filter %#x in the block at byte %d", filter, b.offset)
		}
		properties, rest = rest[:size], rest[size:]
	}
	if !ok || filter != filterLZMA2 || len(properties) != 1 || properties[0] > maxDictionaryCode {
		return formats.Corruptf("a bad xz block header at byte %d", b.offset)
	}
	b.dictionary = len(b.header) - len(rest) - 1
	return nil
}

func dictionarySize(code byte) int64 { return int64(2+code&1) << (code/2 + 11) }

// window is the history that the block claims to need.
func (b *block) window() int64 { return dictionarySize(b.header[b.dictionary]) }

// headerFor returns the header with the least dictionary that holds window.
func (b *block) headerFor(window int64) []byte {
	header := slices.Clone(b.header)
	for code := &header[b.dictionary]; *code > 0 && dictionarySize(*code-1) >= window; {
		*code--
	}
	return appendCRC(header)
}

func (b *block) headerSize() int64 { return int64(len(b.header)) + 4 }

// trailerSize is that of the padding and the checksum.
func (b *block) trailerSize() int { return int(-b.stored&3) + b.checkSize }

// unpadded is the size by which the index lists the block.
func (b *block) unpadded() uint64 { return uint64(b.headerSize() + b.stored + int64(b.checkSize)) }

// peekChunk is the [framing.PeekFunc] for LZMA2. The last chunk is the end
// marker with the block's trailer.
func (b *block) peekChunk(r *wire.Reader) (framing.Chunk, error) {
	const end, lastPlain, packed, withProperties = 0x00, 0x02, 0x80, 0xc0
	head, short := r.Peek(5)
	field := func(at int) int { return int(binary.BigEndian.Uint16(head[at:])) + 1 }
	switch {
	case len(head) > 0 && head[0] == end:
		b.stored = r.Offset() + 1 - b.offset - b.headerSize()
		return framing.Chunk{Stored: 1 + b.trailerSize(), Last: true}, nil
	case len(head) >= 3 && head[0] <= lastPlain:
		return framing.Chunk{Stored: 3 + field(1), Size: field(1)}, nil
	case short != nil:
		return framing.Chunk{}, short
	case head[0] < packed:
		return framing.Chunk{}, formats.Corruptf("a bad LZMA2 chunk header at byte %d", r.Offset())
	}
	chunk := framing.Chunk{Stored: 5 + field(3), Size: int(head[0]&0x1f)<<16 + field(1)}
	if head[0] >= withProperties {
		chunk.Stored++
	}
	return chunk, nil
}

// skip moves past the block and returns the size of its text.
func (b *block) skip(r *wire.Reader) (int64, error) {
	if b.stored == unstated || b.size == unstated {
		return framing.SkipChunks(r, b.peekChunk, math.MaxInt64)
	}
	return b.size, framing.Skip(r, b.stored+int64(b.trailerSize()))
}
