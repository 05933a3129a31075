package scalar

import (
	"bytes"
	"encoding/hex"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
)

// Limits on a decimal, which callers check: a few stored bytes could otherwise
// ask for gigabytes of zeros or minutes of division. PostgreSQL, whose decimals
// are the widest in use, stays within both.
const (
	// MaxScale bounds the scale, on either side of zero.
	MaxScale = 1 << 14

	// MaxDecimalBytes bounds the unscaled value.
	MaxDecimalBytes = 1 << 16
)

// AppendDecimal spells a big-endian two's-complement integer, divided by ten to
// the power of scale, without an exponent: 150 at scale 2 is 1.50.
func AppendDecimal(dst, unscaled []byte, scale int) []byte {
	negative := len(unscaled) > 0 && unscaled[0] >= 0x80
	if negative {
		dst = append(dst, '-')
	}
	start := len(dst)
	if len(unscaled) <= 16 {
		dst = appendMagnitude128(dst, unscaled, negative)
	} else {
		n := new(big.Int).SetBytes(unscaled)
		if negative {
			n.Sub(new(big.Int).Lsh(big.NewInt(1), uint(8*len(unscaled))), n)
		}
		dst = n.Append(dst, 10)
	}
	return placePoint(dst, start, scale)
}

// appendMagnitude128 spares the usual decimals, of up to 38 digits, the
// allocations of package big.
func appendMagnitude128(dst, unscaled []byte, negative bool) []byte {
	var hi, lo uint64
	if negative {
		hi, lo = math.MaxUint64, math.MaxUint64
	}
	for _, b := range unscaled {
		hi, lo = hi<<8|lo>>56, lo<<8|uint64(b)
	}
	if negative {
		var borrow uint64
		lo, borrow = bits.Sub64(0, lo, 0)
		hi, _ = bits.Sub64(0, hi, borrow)
	}
	if hi == 0 {
		return strconv.AppendUint(dst, lo, 10)
	}
	const lowDigits = 19
	high, low := bits.Div64(hi, lo, 1e19) // hi is at most 2^63, so high fits
	dst = strconv.AppendUint(dst, high, 10)
	start := len(dst)
	return padZeros(strconv.AppendUint(dst, low, 10), start, lowDigits)
}

// AppendDecimal64 is [AppendDecimal] for an unscaled value that fits an int64.
func AppendDecimal64(dst []byte, unscaled int64, scale int) []byte {
	magnitude := uint64(unscaled)
	if unscaled < 0 {
		dst, magnitude = append(dst, '-'), -magnitude
	}
	return placePoint(strconv.AppendUint(dst, magnitude, 10), len(dst), scale)
}

// placePoint scales the digits in dst[start:].
func placePoint(dst []byte, start, scale int) []byte {
	if scale > 0 {
		dst = padZeros(dst, start, scale+1)
		return slices.Insert(dst, len(dst)-scale, '.')
	}
	if dst[start] == '0' {
		return dst
	}
	return padZeros(dst, len(dst), -scale)
}

// padZeros puts zeros before dst[start:] until it has width digits.
func padZeros(dst []byte, start, width int) []byte {
	missing := width - (len(dst) - start)
	if missing <= 0 {
		return dst
	}
	dst = slices.Grow(dst, missing)[:len(dst)+missing]
	copy(dst[start+missing:], dst[start:])
	for i := range missing {
		dst[start+i] = '0'
	}
	return dst
}

// AppendUUID spells 16 bytes as in RFC 4122.
func AppendUUID(dst, id []byte) []byte {
	dst = append(hex.AppendEncode(dst, id[:4]), '-')
	dst = append(hex.AppendEncode(dst, id[4:6]), '-')
	dst = append(hex.AppendEncode(dst, id[6:8]), '-')
	dst = append(hex.AppendEncode(dst, id[8:10]), '-')
	return hex.AppendEncode(dst, id[10:16])
}

// AppendFloat spells a float of 32 or 64 bits with the fewest digits that read
// back at that width: 1.0, 0.1, 1e-07, 1e+16, NaN, Infinity, -Infinity.
func AppendFloat(dst []byte, f float64, bits int) []byte {
	switch abs := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case abs != 0 && (abs < 1e-4 || abs >= 1e16):
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	}
	dst = strconv.AppendFloat(dst, f, 'f', -1, bits)
	if f == math.Trunc(f) {
		dst = append(dst, ".0"...)
	}
	return dst
}

// AppendJavaFloat spells a float of 32 or 64 bits as Float.toString and
// Double.toString are specified to: 1.0, 1.0E7, 1.0E-4. Before version 19, Java
// printed a needless further digit for some values.
func AppendJavaFloat(dst []byte, f float64, bits int) []byte {
	if abs := math.Abs(f); abs == 0 || 1e-3 <= abs && abs < 1e7 || math.IsNaN(f) || math.IsInf(f, 0) {
		return AppendFloat(dst, f, bits)
	}
	var room [32]byte
	text := strconv.AppendFloat(room[:0], f, 'e', -1, bits)
	if bytes.IndexByte(text, '.') < 0 {
		// Java prints two digits at least, and the closest two: 4.9E-324.
		text = strconv.AppendFloat(room[:0], f, 'e', 1, bits)
	}
	e := bytes.IndexByte(text, 'e')
	dst = append(append(dst, text[:e]...), 'E')
	if text[e+1] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimPrefix(text[e+2:], []byte("0"))...)
}
