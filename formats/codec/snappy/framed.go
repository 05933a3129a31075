package snappy

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"

	"allfs/formats"
	"allfs/formats/internal/framing"
	"allfs/formats/internal/wire"
)

// Framed reads the format of
// https://github.com/google/snappy/blob/main/framing_format.txt.
var Framed = newCodec("snappy", framedMagic, nextFramed, "sz", "snappy")

const (
	framedMagic = "\xff\x06\x00\x00sNaPpY"

	chunkCompressed = 0x00
	chunkPlain      = 0x01
	chunkSkippable  = 0x80 // and above

	checksumSize = 4
	maxChunkText = 64 << 10
)

func nextFramed(r *wire.Reader) (framing.Block, error) {
	for {
		word, err := nextWord(r, framedMagic, len(framedMagic))
		if err != nil {
			return framing.Block{}, err
		}
		kind, length := word[0], int(binary.LittleEndian.Uint32(word)>>8)
		if kind < chunkSkippable {
			return readChunk(r, kind, length-checksumSize)
		}
		if err := framing.Skip(r, int64(4+length)); err != nil {
			return framing.Block{}, err
		}
	}
}

// readChunk starts at the header of a chunk of text.
func readChunk(r *wire.Reader, kind byte, stored int) (framing.Block, error) {
	if kind > chunkPlain || stored < 0 || kind == chunkPlain && stored > maxChunkText {
		return framing.Block{}, formats.Corruptf("a bad snappy chunk header at byte %d", r.Offset())
	}
	header, err := r.Next(4 + checksumSize)
	if err != nil {
		return framing.Block{}, err
	}
	sum := binary.LittleEndian.Uint32(header[4:])
	block := framing.Block{Stored: stored, Size: stored, Decode: appendPlain}
	if kind == chunkCompressed {
		if block, err = peekBlock(r, stored, maxChunkText); err != nil {
			return block, err
		}
	}
	block.Decode = verified(block.Decode, sum)
	return block, nil
}

func appendPlain(dst, src []byte, _ int) ([]byte, error) { return append(dst, src...), nil }

func verified(decode formats.Decompressor, sum uint32) formats.Decompressor {
	return func(dst, src []byte, limit int) ([]byte, error) {
		out, err := decode(dst, src, limit)
		if err == nil && checksum(out[len(dst):]) != sum {
			return dst, formats.Corruptf("snappy data fails its checksum")
		}
		return out, err
	}
}

// checksum is the format's masked CRC-32C.
func checksum(text []byte) uint32 {
	return bits.RotateLeft32(crc32.Checksum(text, crc32.MakeTable(crc32.Castagnoli)), -15) + 0xa282ead8
}
