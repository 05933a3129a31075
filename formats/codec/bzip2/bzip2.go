// Package bzip2 decodes bzip2 files.
package bzip2

import (
	"bytes"
	"compress/bzip2"
	"io"
	"math"

	"allfs/formats"
)

// Codec is bzip2.
var Codec = &formats.Codec{
	Name:       "bzip2",
	Extensions: []string{"bz2"},
	Probe: func(head []byte) bool {
		return len(head) >= 10 && string(head[:3]) == "BZh" && (string(head[4:10]) == "1AY&SY" || head[4] == 0x17)
	},
	Open: func(in formats.Input, _ formats.Checkpoint, _ formats.Observer) (io.ReadCloser, error) {
		return io.NopCloser(bzip2.NewReader(io.NewSectionReader(in, 0, math.MaxInt64))), nil
	},
}

// Append is the [formats.Decompressor] for one or more bzip2 streams.
func Append(dst, src []byte, limit int) ([]byte, error) {
	if bytes.HasPrefix(src, []byte("h")) {
		src = append([]byte("BZ"), src...)
	}
	out := bytes.NewBuffer(dst)
	n, err := out.ReadFrom(io.LimitReader(bzip2.NewReader(bytes.NewReader(src)), int64(limit)+1))
	if err != nil {
		return out.Bytes(), formats.Corruptf("%v", err.Error())
	}
	if n > int64(limit) {
		return dst, formats.Limitf("a bzip2 payload holds more than %d bytes", limit)
	}
	return out.Bytes(), nil
}
