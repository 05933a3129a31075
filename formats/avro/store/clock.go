package store

import (
	"math/big"
	"regexp"
	"strconv"
	"time"

	"allfs/formats/avro/internal/schema"
	"allfs/formats/internal/scalar"
)

const (
	secondsPerDay  = 24 * 60 * 60
	nanosPerSecond = 1_000_000_000

	// The Gregorian calendar repeats after an era.
	yearsPerEra   = 400
	secondsPerEra = 146_097 * secondsPerDay
)

// These take the years and hours that package time does not, and no fraction
// that it would cut short.
var (
	dateSyntax = regexp.MustCompile(`^([+-]?\d{4,9})(-[^.,]*(?:\.\d{1,9}0*(?:[Z+-].*)?)?)$`)
	timeSyntax = regexp.MustCompile(`^(-?)(\d{2,7}):([0-5]\d):([0-5]\d(?:\.\d{1,9})?)$`)
)

// parseClock returns the stored number for a date, time or timestamp.
func parseClock(t *schema.Type, s string) (int64, bool) {
	switch t.Kind {
	case schema.Date:
		seconds, _, ok := parseInstant(time.DateOnly, s)
		return seconds / secondsPerDay, ok
	case schema.Time:
		m := timeSyntax.FindStringSubmatch(s)
		if m == nil {
			return 0, false
		}
		d, err := time.ParseDuration(m[1] + m[2] + "h" + m[3] + "m" + m[4] + "s")
		ticks, ok := toTicks(t, 0, d.Nanoseconds())
		return ticks, ok && err == nil
	}
	layout := "2006-01-02T15:04:05"
	if t.UTC {
		layout = time.RFC3339
	}
	seconds, nanos, parsed := parseInstant(layout, s)
	ticks, ok := toTicks(t, seconds, nanos)
	return ticks, parsed && ok
}

// parseInstant has package time read a year from another era.
func parseInstant(layout, s string) (seconds, nanos int64, ok bool) {
	m := dateSyntax.FindStringSubmatch(s)
	if m == nil {
		return 0, 0, false
	}
	year, _ := strconv.ParseInt(m[1], 10, 64) // of nine digits at most
	standIn := 2000 + year%yearsPerEra
	at, err := time.Parse(layout, strconv.FormatInt(standIn, 10)+m[2])
	return at.Unix() + (year-standIn)/yearsPerEra*secondsPerEra, int64(at.Nanosecond()), err == nil
}

// toTicks fails for a time that is too fine or too far for the type.
func toTicks(t *schema.Type, seconds, nanos int64) (int64, bool) {
	tick := nanosPerSecond / t.PerSecond
	ticks := big.NewInt(seconds)
	ticks.Add(ticks.Mul(ticks, big.NewInt(t.PerSecond)), big.NewInt(nanos/tick))
	return ticks.Int64(), ticks.IsInt64() && nanos%tick == 0
}

func clockExample(t *schema.Type) []byte {
	const day, second = 19_782, 11_045 // 2024-02-29, 03:04:05
	switch t.Kind {
	case schema.Date:
		return scalar.AppendDate(nil, day)
	case schema.Time:
		return scalar.AppendTime(nil, second*nanosPerSecond, t.Digits)
	}
	return scalar.AppendTimestamp(nil, day*secondsPerDay+second, 0, t.Digits, t.UTC)
}
