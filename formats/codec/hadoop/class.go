package hadoop

import (
	"bytes"
	"strings"

	"allfs/formats"
	"allfs/formats/codec/bzip2"
	"allfs/formats/codec/gzip"
	"allfs/formats/codec/lzop"
	"allfs/formats/codec/zlib"
	"allfs/formats/codec/zstd"
	"allfs/formats/internal/framing"
)

const (
	apache        = "org.apache.hadoop.io.compress."
	hadoopLZO     = "com.hadoop.compression.lzo."
	aircompressor = "io.airlift.compress."
)

var classes = map[string]formats.Decompressor{
	apache + "BZip2Codec":       appendBzip2,
	apache + "DefaultCodec":     zlib.Append,
	apache + "DeflateCodec":     zlib.Append,
	apache + "GzipCodec":        gzip.Append,
	apache + "Lz4Codec":         AppendLZ4,
	apache + "LzoCodec":         appendLZO,
	apache + "LzopCodec":        lzop.Append,
	apache + "PassthroughCodec": appendPlain,
	apache + "SnappyCodec":      appendSnappy,
	apache + "ZStandardCodec":   zstd.Append,

	hadoopLZO + "LzoCodec":  appendLZO,
	hadoopLZO + "LzopCodec": lzop.Append,

	aircompressor + "bzip2.BZip2Codec":        appendBzip2,
	aircompressor + "deflate.JdkDeflateCodec": zlib.Append,
	aircompressor + "gzip.JdkGzipCodec":       gzip.Append,
	aircompressor + "lz4.Lz4Codec":            AppendLZ4,
	aircompressor + "lzo.LzoCodec":            appendLZO,
	aircompressor + "lzo.LzopCodec":           lzop.Append,
	aircompressor + "snappy.SnappyCodec":      appendSnappy,
	aircompressor + "zstd.ZstdCodec":          zstd.Append,
}

// Decompressor returns the decompressor for the codec that a SequenceFile or
// RCFile names by its Java class.
func Decompressor(class string) (formats.Decompressor, error) {
	// Version 3 of aircompressor moved its classes.
	if d, ok := classes[strings.Replace(class, aircompressor+"v3.", aircompressor, 1)]; ok {
		return d, nil
	}
	return nil, formats.Unsupportedf("codec class %q", class)
}

// appendBzip2 allows, as Hadoop does, a stream without its first two bytes.
func appendBzip2(dst, src []byte, limit int) ([]byte, error) {
	if bytes.HasPrefix(src, []byte("h")) {
		src = append([]byte("BZ"), src...)
	}
	return bzip2.Append(dst, src, limit)
}

func appendPlain(dst, src []byte, limit int) ([]byte, error) {
	if len(src) > limit {
		return dst, framing.OverLimit(limit)
	}
	return append(dst, src...), nil
}
