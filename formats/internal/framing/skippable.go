package framing

import (
	"encoding/binary"
	"slices"

	"allfs/formats/internal/wire"
)

// zstd and lz4 share the skippable frame: one of 16 magics, a length, and data
// that is no part of the text.
const skippableHeader = 8

var skippableMagics = func() (magics []string) {
	for i := range 16 {
		magics = append(magics, string([]byte{0x50 + byte(i), 0x2a, 0x4d, 0x18}))
	}
	return magics
}()

// Frames lists the magics that may start a frame of zstd or lz4.
type Frames []string

// NewFrames adds the skippable frames to a format's own.
func NewFrames(magics ...string) Frames { return slices.Concat(magics, skippableMagics) }

// Next is [NextMember], but passes over skippable frames.
func (f Frames) Next(r *wire.Reader) (string, error) {
	for {
		magic, err := NextMember(r, f...)
		if err != nil || !slices.Contains(skippableMagics, magic) {
			return magic, err
		}
		header, err := r.Next(skippableHeader)
		if err != nil {
			return "", err
		}
		if err := Skip(r, int64(binary.LittleEndian.Uint32(header[4:]))); err != nil {
			return "", err
		}
	}
}

// TrimSkippable returns what follows the skippable frames that start head.
func TrimSkippable(head []byte) []byte {
	for len(head) >= 4 && slices.Contains(skippableMagics, string(head[:4])) {
		if len(head) < skippableHeader {
			return nil
		}
		size := skippableHeader + int64(binary.LittleEndian.Uint32(head[4:]))
		head = head[min(size, int64(len(head))):]
	}
	return head
}
