package lz4

import (
	"slices"

	"github.com/pierrec/lz4/v4"

	"allfs/formats"
	"allfs/formats/internal/framing"
)

var errBlock = formats.Corruptf("bad lz4 data")

// AppendBlock is the [formats.Decompressor] for one raw block.
func AppendBlock(dst, src []byte, limit int) ([]byte, error) {
	return appendLinked(dst, src, nil, limit)
}

// appendLinked decodes a block whose matches may reach back into history.
func appendLinked(dst, src, history []byte, limit int) ([]byte, error) {
	start := len(dst)
	if room := min(cap(dst)-start, limit); room > 0 {
		if n, err := lz4.UncompressBlockWithDict(src, dst[start:start+room:start+room], history); err == nil {
			return dst[:start+n], nil
		}
	}
	// The library has one error for bad data and for too little room.
	size, ok := textSize(src)
	if !ok {
		return dst, errBlock
	}
	if size > int64(limit) {
		return dst, framing.OverLimit(limit)
	}
	if size == 0 {
		return dst, nil
	}
	end := start + int(size)
	dst = slices.Grow(dst, int(size))
	n, err := lz4.UncompressBlockWithDict(src, dst[start:end:end], history)
	if err != nil {
		return dst, errBlock
	}
	return dst[:start+n], nil
}

// textSize adds up the lengths of a block's sequences, if they fill it exactly.
func textSize(src []byte) (size int64, ok bool) {
	const minMatch, offsetSize = 4, 2
	for len(src) > 0 {
		token := src[0]
		var literals, match int64
		if literals, src, ok = length(token>>4, src[1:]); !ok || literals > int64(len(src)) {
			return 0, false
		}
		size, src = size+literals, src[literals:]
		if len(src) == 0 {
			break
		}
		if len(src) < offsetSize {
			return 0, false
		}
		if match, src, ok = length(token&15, src[offsetSize:]); !ok {
			return 0, false
		}
		size += match + minMatch
	}
	return size, true
}

// length completes a length that starts as half of a token.
func length(nibble byte, src []byte) (n int64, rest []byte, ok bool) {
	if n = int64(nibble); nibble < 15 {
		return n, src, true
	}
	for i, b := range src {
		if n += int64(b); b < 255 {
			return n, src[i+1:], true
		}
	}
	return 0, nil, false
}
