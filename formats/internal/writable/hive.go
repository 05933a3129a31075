package writable

import "allfs/formats/internal/scalar"

// Hive's decimals have 38 digits. These bounds leave room for its first
// releases, which had no limit.
const (
	maxDecimalScale = 400
	maxDecimalBytes = 200
)

// AppendDecimal reads a decimal of Hive and appends its digits.
func (c *Cursor) AppendDecimal(dst []byte) []byte {
	scale, unscaled := c.VInt(), c.Text()
	if len(unscaled) == 0 || len(unscaled) > maxDecimalBytes || max(scale, -scale) > maxDecimalScale {
		c.Fail()
		return dst
	}
	return scalar.AppendDecimal(dst, unscaled, scale)
}

// Timestamp reads a timestamp of Hive.
func (c *Cursor) Timestamp() (seconds int64, nanos int32) {
	const more = 1 << 31
	first := c.Uint(4)
	seconds = int64(first &^ more)
	if first&more == 0 {
		return seconds, 0
	}
	// The digits are reversed so that trailing zeros take no room.
	reversed := c.VInt()
	if reversed < 0 {
		reversed = ^reversed
		seconds |= c.VLong() << 31
	}
	for range 9 {
		nanos, reversed = nanos*10+int32(reversed%10), reversed/10
	}
	if reversed != 0 {
		c.Fail()
	}
	return seconds, nanos
}
