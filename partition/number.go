package partition

import (
	"cmp"
	"strconv"
	"strings"
)

// number is an exact decimal, sign × 0.digits × 10^exponent. A float64 would
// take neighbouring 64-bit ids, or nanosecond times, for equal.
type number struct {
	sign     int
	digits   string // no zero at either end
	exponent int
}

// parseNumber accepts decimal notation with an optional sign and exponent.
func parseNumber(s string) (number, bool) {
	n := number{sign: 1}
	if rest, ok := strings.CutPrefix(s, "-"); ok {
		n.sign, s = -1, rest
	} else {
		s = strings.TrimPrefix(s, "+")
	}
	if i := strings.IndexAny(s, "eE"); i >= 0 {
		exponent, err := strconv.ParseInt(s[i+1:], 10, 16)
		if err != nil {
			return number{}, false
		}
		n.exponent, s = int(exponent), s[:i]
	}
	whole, fraction, _ := strings.Cut(s, ".")
	digits := whole + fraction
	if digits == "" || strings.Trim(digits, "0123456789") != "" {
		return number{}, false
	}
	digits = strings.TrimLeft(digits, "0")
	if digits == "" {
		return number{}, true
	}
	n.exponent += len(digits) - len(fraction)
	n.digits = strings.TrimRight(digits, "0")
	return n, true
}

func (n number) compare(m number) int {
	if n.sign != m.sign {
		return cmp.Compare(n.sign, m.sign)
	}
	return n.sign * cmp.Or(cmp.Compare(n.exponent, m.exponent), strings.Compare(n.digits, m.digits))
}
