// Package scalar spells the values that several formats share, so that a date
// or a decimal reads the same from any of them. Each function appends to dst
// and returns it.
package scalar

import "strconv"

const (
	secondsPerDay  = 24 * 60 * 60
	nanosPerSecond = 1_000_000_000

	// The Gregorian calendar repeats after an era of 400 years.
	daysPerEra = 146_097

	// epochDay is 1970-01-01, counted from 0000-03-01.
	epochDay = 719_468
)

// AppendDate spells days since 1970 as 2024-02-29, in the proleptic Gregorian
// calendar. As in ISO 8601, a year outside 0 to 9999 has a sign.
func AppendDate(dst []byte, days int64) []byte {
	year, month, day := civil(days)
	if year < 0 || year > 9999 {
		dst, year = appendFarYear(dst, year)
	}
	c, y, m, d := pair(uint32(year)/100), pair(uint32(year)%100), pair(month), pair(day)
	return append(dst, c[0], c[1], y[0], y[1], '-', m[0], m[1], '-', d[0], d[1])
}

// appendFarYear spells all but the last four digits, which it returns.
func appendFarYear(dst []byte, year int64) ([]byte, int64) {
	if year < 0 {
		dst, year = append(dst, '-'), -year
	} else {
		dst = append(dst, '+')
	}
	if year > 9999 {
		dst = strconv.AppendInt(dst, year/10000, 10)
	}
	return dst, year % 10000
}

// civil works for every int64, which package time does not. It starts its years
// in March, so that the leap day comes last.
func civil(days int64) (year int64, month, day uint32) {
	era, rest := floorDiv(days, daysPerEra)
	era += (rest + epochDay) / daysPerEra
	dayOfEra := uint32((rest + epochDay) % daysPerEra)
	yearOfEra := (dayOfEra - dayOfEra/1460 + dayOfEra/36524 - dayOfEra/146096) / 365
	dayOfYear := dayOfEra - (365*yearOfEra + yearOfEra/4 - yearOfEra/100)
	sinceMarch := (5*dayOfYear + 2) / 153
	year, month, day = era*400+int64(yearOfEra), sinceMarch+3, dayOfYear-(153*sinceMarch+2)/5+1
	if month > 12 {
		year, month = year+1, month-12
	}
	return year, month, day
}

// AppendTime spells a time of day as 03:04:05.678, with 3, 6 or 9 fraction
// digits. A time outside the day keeps its sign and all its hours.
func AppendTime(dst []byte, nanosOfDay int64, digits int) []byte {
	nanos := uint64(nanosOfDay)
	if nanosOfDay < 0 {
		dst, nanos = append(dst, '-'), -nanos
	}
	hours, seconds := nanos/(3600*nanosPerSecond), uint32(nanos/nanosPerSecond%3600)
	if hours > 99 {
		dst, hours = strconv.AppendUint(dst, hours/100, 10), hours%100
	}
	h, m, s := pair(uint32(hours)), pair(seconds/60), pair(seconds%60)
	dst = append(dst, h[0], h[1], ':', m[0], m[1], ':', s[0], s[1], '.')
	fraction := uint32(nanos % nanosPerSecond)
	for ; digits > 0; digits -= 3 {
		group := fraction / 1_000_000
		low := pair(group % 100)
		dst = append(dst, byte('0'+group/100), low[0], low[1])
		fraction = fraction % 1_000_000 * 1000
	}
	return dst
}

// AppendTimestamp spells a time since 1970 as 2024-02-29T03:04:05.678, with a Z
// if it is in UTC. nanos must be at least zero and less than a second.
func AppendTimestamp(dst []byte, seconds, nanos int64, digits int, utc bool) []byte {
	days, seconds := floorDiv(seconds, secondsPerDay)
	dst = append(AppendDate(dst, days), 'T')
	dst = AppendTime(dst, seconds*nanosPerSecond+nanos, digits)
	if utc {
		dst = append(dst, 'Z')
	}
	return dst
}

// pair spells a number below 100 with two digits.
func pair(n uint32) [2]byte { return pairs[uint8(n)] }

var pairs = func() (pairs [256][2]byte) {
	for n := range byte(100) {
		pairs[n] = [2]byte{'0' + n/10, '0' + n%10}
	}
	return pairs
}()

func floorDiv(n, divisor int64) (quotient, rest int64) {
	quotient, rest = n/divisor, n%divisor
	if rest < 0 {
		return quotient - 1, rest + divisor
	}
	return quotient, rest
}
