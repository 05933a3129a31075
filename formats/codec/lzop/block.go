package lzop

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"allfs/formats"
	"allfs/formats/codec/lzo"
	"allfs/formats/internal/adler"
	"allfs/formats/internal/framing"
	"allfs/formats/internal/wire"
)

// checksums are those that a block has of its text, or of its stored data.
type checksums struct {
	hasAdler, hasCRC bool
	adler, crc       uint32
}

func (c *checksums) read(r *wire.Reader) (err error) {
	if c.hasAdler {
		c.adler, err = readUint32(r)
	}
	if c.hasCRC && err == nil {
		c.crc, err = readUint32(r)
	}
	return err
}

func (c *checksums) verify(data []byte) error {
	if c.hasAdler && adler.Checksum(data) != c.adler || c.hasCRC && crc32.ChecksumIEEE(data) != c.crc {
		return formats.Corruptf("lzop data fails its checksum")
	}
	return nil
}

func readUint32(r *wire.Reader) (uint32, error) {
	b, err := r.Next(4)
	if err != nil {
		return 0, err
	}
	return binary.BigEndian.Uint32(b), nil
}

type block struct {
	text, stored checksums
	filter       int
}

// readBlock reads the part of a block's header that follows its size.
func (h header) readBlock(r *wire.Reader, size uint32) (framing.Block, error) {
	offset := r.Offset() - 4
	stored, err := readUint32(r)
	switch {
	case err != nil:
		return framing.Block{}, err
	case stored == 0 || stored > size:
		return framing.Block{}, formats.Corruptf("the lzop block at byte %d stores %d bytes for %d", offset, stored, size)
	case size > formats.MaxBlock:
		return framing.Block{}, formats.Limitf("the lzop block at byte %d is larger than %d bytes", offset, formats.MaxBlock)
	case size/maxRatio > stored:
		return framing.Block{}, formats.Corruptf("the lzop block at byte %d is too short for %d bytes", offset, size)
	}
	b := &block{filter: int(h.filter)}
	b.text = checksums{hasAdler: h.flags&flagTextAdler != 0, hasCRC: h.flags&flagTextCRC != 0}
	if stored < size {
		b.stored = checksums{hasAdler: h.flags&flagStoredAdler != 0, hasCRC: h.flags&flagStoredCRC != 0}
	}
	if err = b.text.read(r); err == nil {
		err = b.stored.read(r)
	}
	return framing.Block{Stored: int(stored), Size: int(size), Decode: b.decode}, err
}

// maxRatio is more text than one byte of LZO1X can stand for.
const maxRatio = 256

func (b *block) decode(dst, src []byte, size int) ([]byte, error) {
	err := b.stored.verify(src)
	if err != nil {
		return dst, err
	}
	start := len(dst)
	if len(src) == size {
		dst = append(dst, src...)
	} else if dst, err = lzo.AppendBlock(slices.Grow(dst, size), src, size); err != nil {
		return dst, err
	}
	text := dst[start:]
	if b.filter > 0 {
		for i := b.filter; i < len(text); i++ {
			text[i] += text[i-b.filter]
		}
	}
	return dst, b.text.verify(text)
}
