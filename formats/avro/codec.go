package avro

import (
	"encoding/binary"
	"hash/crc32"

	"allfs/formats"
	"allfs/formats/codec/bzip2"
	"allfs/formats/codec/inflate"
	"allfs/formats/codec/snappy"
	"allfs/formats/codec/xz"
	"allfs/formats/codec/zstd"
)

var codecs = map[string]formats.Decompressor{
	"":          nil,
	"null":      nil,
	"deflate":   inflate.Append,
	"snappy":    appendSnappy,
	"bzip2":     bzip2.Append,
	"xz":        xz.Append,
	"zstandard": zstd.Append,
}

func decompressor(codec string) (formats.Decompressor, error) {
	decompress, ok := codecs[codec]
	if !ok {
		return nil, formats.Unsupportedf("the Avro codec %.100q; allfs reads null, deflate, snappy, bzip2, xz and zstandard", codec)
	}
	return decompress, nil
}

// appendSnappy decodes a raw block, which the CRC of its data follows.
func appendSnappy(dst, src []byte, limit int) ([]byte, error) {
	end := len(src) - crc32.Size
	if end < 0 {
		return dst, formats.Corruptf("the snappy data has no checksum")
	}
	out, err := snappy.AppendBlock(dst, src[:end], limit)
	if err != nil {
		return dst, err
	}
	if crc32.ChecksumIEEE(out[len(dst):]) != binary.BigEndian.Uint32(src[end:]) {
		return dst, formats.Corruptf("the snappy data fails its checksum")
	}
	return out, nil
}
