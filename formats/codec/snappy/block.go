// Package snappy reads raw Snappy blocks and two of the stream formats that are
// made of them. The third is in package hadoop.
package snappy

import (
	"encoding/binary"
	"slices"

	"github.com/klauspost/compress/snappy"

	"allfs/formats"
	"allfs/formats/internal/framing"
	"allfs/formats/internal/wire"
)

// maxRatio is more text than one stored byte can stand for.
const maxRatio = 22

// AppendBlock is the [formats.Decompressor] for one raw block.
func AppendBlock(dst, src []byte, limit int) ([]byte, error) {
	size, err := textSize(src, len(src))
	if err != nil {
		return dst, err
	}
	if size > int64(limit) {
		return dst, framing.OverLimit(limit)
	}
	end := len(dst) + int(size)
	dst = slices.Grow(dst, int(size))
	if _, err := snappy.Decode(dst[len(dst):end:end], src); err != nil {
		return dst, formats.Corruptf("bad snappy data")
	}
	return dst[:end], nil
}

// textSize reads the size that starts a block of so many stored bytes.
func textSize(head []byte, stored int) (int64, error) {
	size, n := binary.Uvarint(head)
	if n <= 0 || size > maxRatio*uint64(stored) {
		return 0, formats.Corruptf("snappy data states an impossible size")
	}
	return int64(size), nil
}

// peekBlock describes the raw block at r, whose text may be up to most bytes.
func peekBlock(r *wire.Reader, stored, most int) (framing.Block, error) {
	head, err := r.Peek(min(stored, binary.MaxVarintLen32))
	if err != nil {
		return framing.Block{}, err
	}
	size, err := textSize(head, stored)
	if err == nil && size > int64(most) {
		err = framing.OverLimit(most)
	}
	if err != nil {
		return framing.Block{}, framing.BlockError(r.Offset(), err)
	}
	return framing.Block{Stored: stored, Size: int(size), Decode: AppendBlock}, nil
}
