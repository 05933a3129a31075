package parquet

import "math"

const (
	halfSign     = 0x8000
	halfInfinity = 0x7c00
)

// shortestHalf returns the number with the fewest decimal digits that rounds to
// a float of 16 bits, so that a stored 0.1 does not print as 0.099975586.
func shortestHalf(h uint16) float32 {
	switch {
	case h&halfSign != 0:
		return -shortestHalf(h &^ halfSign)
	case h == 0:
		return 0
	case h == halfInfinity:
		return float32(math.Inf(1))
	case h > halfInfinity:
		return float32(math.NaN())
	}
	// All products below are exact: halves have 11 bits, and 1e8 has 19.
	exact := halfValue(h)
	low, high := (halfValue(h-1)+exact)/2, (exact+halfValue(h+1))/2
	for exponent := 4; ; exponent-- {
		step, scale := math.Pow10(max(exponent, 0)), math.Pow10(max(-exponent, 0))
		nearest := math.RoundToEven(exact*scale/step) * step
		// Above a power of two the interval is wider, so the next one up may fit.
		for _, n := range [...]float64{nearest, nearest + step} {
			tie := n == low*scale || n == high*scale
			if low*scale < n && n < high*scale || tie && h%2 == 0 {
				return float32(n / scale)
			}
		}
	}
}

// halfValue takes a half that is not negative, and treats infinity as 65536.
func halfValue(h uint16) float64 {
	exponent, fraction := int(h>>10), float64(h&0x3ff)
	if exponent == 0 {
		return math.Ldexp(fraction, -24)
	}
	return math.Ldexp(1024+fraction, exponent-25)
}
