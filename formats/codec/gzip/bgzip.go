package gzip

import (
	"encoding/binary"
	"errors"
	"io"

	"allfs/formats"
)

// A bgzip member holds at most 64 KiB, and its header has one extra field: the
// stored size of the member, less one.
const (
	bgzipStart      = magic + "\x08\x04"
	bgzipExtra      = "\x06\x00BC\x02\x00"
	bgzipHeaderSize = headerSize + len(bgzipExtra) + 2
	bgzipMaxText    = 64 << 10
)

// measure hops from one bgzip member to the next, adding up their trailers.
func measure(in formats.Input, obs formats.Observer) (size int64, ok bool) {
	var buf [4 + bgzipHeaderSize]byte
	length, head := buf[:4], buf[4:] // they adjoin in the file
	if n, _ := in.ReadAt(head, 0); n < len(head) {
		return 0, false
	}
	for offset := int64(0); ; {
		stored, ok := bgzipMemberSize(head)
		if !ok {
			return 0, false
		}
		offset += stored
		n, err := in.ReadAt(buf[:], offset-int64(len(length)))
		text := int64(binary.LittleEndian.Uint32(length))
		atEnd := n == len(length) && errors.Is(err, io.EOF)
		if text > bgzipMaxText || n < len(buf) && !atEnd {
			return 0, false
		}
		size += text
		if atEnd {
			return size, true
		}
		if obs.Due(size) {
			obs.Mark(formats.Checkpoint{Text: size, Position: formats.Position{Offset: offset}})
		}
	}
}

func bgzipMemberSize(head []byte) (int64, bool) {
	extra, field := head[headerSize:bgzipHeaderSize-2], head[bgzipHeaderSize-2:]
	size := int(binary.LittleEndian.Uint16(field)) + 1
	ok := string(head[:len(bgzipStart)]) == bgzipStart && string(extra) == bgzipExtra
	return int64(size), ok && size > bgzipHeaderSize+trailerSize
}
