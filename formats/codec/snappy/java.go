package snappy

import (
	"encoding/binary"

	"allfs/formats"
	"allfs/formats/internal/framing"
	"allfs/formats/internal/wire"
)

// Java reads the SnappyOutputStream of snappy-java, which Spark and Kafka use: a
// header, then raw blocks that each follow their length. It has no checksums.
var Java = newCodec("snappy-java", javaMagic, nextJava, "snappy")

const (
	javaMagic      = "\x82SNAPPY\x00"
	javaHeaderSize = len(javaMagic) + 8 // two version numbers, which writers disagree on
)

func nextJava(r *wire.Reader) (framing.Block, error) {
	word, err := nextWord(r, javaMagic, javaHeaderSize)
	if err != nil {
		return framing.Block{}, err
	}
	stored := binary.BigEndian.Uint32(word)
	if stored > formats.MaxBlock {
		return framing.Block{}, formats.Limitf("the snappy block at byte %d is larger than %d bytes", r.Offset(), formats.MaxBlock)
	}
	r.Skip(4)
	return peekBlock(r, int(stored), formats.MaxBlock)
}
