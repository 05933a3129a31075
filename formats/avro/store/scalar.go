package store

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"allfs/formats/avro/internal/schema"
	"allfs/formats/internal/scalar"
)

// fitScalar rounds nothing but floats. In a default, a string spells bytes with
// one character for each.
func fitScalar(t *schema.Type, v *value, inDefault bool) (any, bool) {
	switch v.kind {
	case jsonNull:
		return nil, t.Kind == schema.Null
	case jsonBool:
		return v.text == "true", t.Kind == schema.Boolean
	case jsonNumber:
		return fitNumber(t, v.text)
	case jsonString:
		if inDefault && (t.Base == schema.Bytes || t.Base == schema.Fixed) {
			b, ok := latin1(v.text)
			return b, ok && hasSize(t, b)
		}
		return fitString(t, v.text)
	}
	return nil, false
}

func fitString(t *schema.Type, s string) (any, bool) {
	switch t.Kind {
	case schema.String:
		return s, true
	case schema.Enum:
		return s, slices.ContainsFunc(t.Symbols, func(symbol []byte) bool { return string(symbol) == s })
	case schema.Bytes, schema.Fixed:
		b, err := base64.StdEncoding.Strict().DecodeString(s)
		return b, err == nil && hasSize(t, b)
	case schema.UUID:
		id, err := uuid.Parse(s)
		return id[:], err == nil
	case schema.Float, schema.Double:
		if s == "NaN" || s == "Infinity" || s == "-Infinity" {
			return fitNumber(t, s)
		}
	case schema.Date, schema.Time, schema.Timestamp:
		if ticks, ok := parseClock(t, s); ok {
			return fitInteger(t, ticks)
		}
	}
	return nil, false
}

func hasSize(t *schema.Type, b []byte) bool { return t.Base != schema.Fixed || len(b) == t.Size }

func latin1(s string) ([]byte, bool) {
	b := make([]byte, 0, len(s))
	for _, r := range s {
		if r > math.MaxUint8 {
			return nil, false
		}
		b = append(b, byte(r))
	}
	return b, true
}

func fitNumber(t *schema.Type, number string) (any, bool) {
	switch {
	case t.Kind == schema.Float:
		f, err := strconv.ParseFloat(number, 32)
		return float32(f), err == nil
	case t.Kind == schema.Double:
		f, err := strconv.ParseFloat(number, 64)
		return f, err == nil
	case t.Kind == schema.Decimal:
		return fitDecimal(t, number)
	case t.Kind == schema.BigDecimal:
		unscaled, scale, ok := parseDecimal(number)
		if !ok {
			return nil, false
		}
		return binary.AppendVarint(appendBytes(nil, twosComplement(unscaled, 0)), int64(scale)), true
	case t.Base == schema.Int || t.Base == schema.Long:
		if n, err := strconv.ParseInt(number, 10, 64); err == nil {
			return fitInteger(t, n)
		}
		if n, ok := rescale(number, 0); ok && n.IsInt64() {
			return fitInteger(t, n.Int64())
		}
	}
	return nil, false
}

func fitInteger(t *schema.Type, n int64) (any, bool) {
	if t.Base == schema.Int {
		return int32(n), n == int64(int32(n))
	}
	return n, true
}

func fitDecimal(t *schema.Type, number string) (any, bool) {
	unscaled, ok := rescale(number, t.Scale)
	if !ok || len(strings.TrimPrefix(unscaled.String(), "-")) > t.Precision {
		return nil, false
	}
	return twosComplement(unscaled, t.Size), true // a valid precision fits the size
}

// parseDecimal splits a number in JSON's syntax: 1.50 is 150 at scale 2.
func parseDecimal(number string) (unscaled *big.Int, scale int, ok bool) {
	mantissa, exponent, scientific := strings.Cut(strings.ToLower(number), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	scale = len(fraction)
	if scientific {
		e, err := strconv.ParseInt(exponent, 10, 31)
		if err != nil {
			return nil, 0, false
		}
		scale -= int(e)
	}
	// Two digits fit a byte.
	if scale > scalar.MaxScale || scale < -scalar.MaxScale || len(mantissa) > 2*scalar.MaxDecimalBytes {
		return nil, 0, false
	}
	unscaled, ok = new(big.Int).SetString(whole+fraction, 10)
	return unscaled, scale, ok
}

// rescale returns number times ten to the power of scale, if that is whole.
func rescale(number string, scale int) (*big.Int, bool) {
	n, has, ok := parseDecimal(number)
	if !ok {
		return nil, false
	}
	if has <= scale {
		return n.Mul(n, powerOfTen(scale-has)), true
	}
	n, rest := n.QuoRem(n, powerOfTen(has-scale), new(big.Int))
	return n, rest.Sign() == 0
}

func powerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// twosComplement is big-endian, and as short as can be but at least size bytes.
func twosComplement(n *big.Int, size int) []byte {
	if n.Sign() >= 0 {
		return n.FillBytes(make([]byte, max(size, n.BitLen()/8+1)))
	}
	b := twosComplement(new(big.Int).Not(n), size)
	for i := range b {
		b[i] = ^b[i]
	}
	return b
}
