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
	switch {
	case year < 0:
		dst, year = append(dst, '-'), -year
	case year > 9999:
		dst = append(dst, '+')
	}
	dst = appendPair(dst, uint64(year/100))
	dst = appendPair(dst, uint64(year%100))
	return append(dst, '-', byte('0'+month/10), byte('0'+month%10), '-', byte('0'+day/10), byte('0'+day%10))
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
	dst = appendPair(dst, nanos/(3600*nanosPerSecond))
	seconds := uint32(nanos / nanosPerSecond % 3600)
	m, s := seconds/60, seconds%60
	dst = append(dst, ':', byte('0'+m/10), byte('0'+m%10), ':', byte('0'+s/10), byte('0'+s%10), '.')
	fraction := uint32(nanos % nanosPerSecond)
	for ; digits > 0; digits -= 3 {
		group := fraction / 1_000_000
		dst = append(dst, byte('0'+group/100), byte('0'+group/10%10), byte('0'+group%10))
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

// appendPair spells n with at least two digits.
func appendPair(dst []byte, n uint64) []byte {
	if n > 99 {
		return strconv.AppendUint(dst, n, 10)
	}
	return append(dst, byte('0'+n/10), byte('0'+n%10))
}

func floorDiv(n, divisor int64) (quotient, rest int64) {
	quotient, rest = n/divisor, n%divisor
	if rest < 0 {
		return quotient - 1, rest + divisor
	}
	return quotient, rest
}
