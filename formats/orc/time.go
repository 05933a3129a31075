package orc

import (
	"math"
	"time"

	"allfs/formats"
	"allfs/formats/orc/internal/zone"
)

const (
	secondsPerDay = 24 * 60 * 60

	// firstGregorianDay is 15 October 1582, in days from 1970.
	firstGregorianDay = -141427

	// year1900 is in seconds from 1970. Java's TimeZone knows no earlier rules.
	year1900 = -2208988800
)

// clock turns stored seconds, which count from the start of 2015 in the
// writer's time zone, into what the writer's wall clock showed.
type clock struct {
	location *time.Location
	epoch    int64
	byJava   bool

	// offset is that of the zone between from and until.
	offset, from, until int64
}

// newClock takes a file that names no zone to be in UTC. Other readers take it
// to be in their own, which would make the text depend on the machine.
func newClock(zoneName string, byJava bool) (clock, error) {
	location, ok := zone.Load(zoneName)
	if !ok {
		return clock{}, formats.Unsupportedf("the writer's time zone %.64q is unknown", zoneName)
	}
	epoch := time.Date(2015, time.January, 1, 0, 0, 0, 0, location).Unix()
	return clock{location: location, epoch: epoch, byJava: byJava}, nil
}

func (c *clock) wall(instant int64) int64 {
	if instant < c.from || instant >= c.until {
		c.lookUp(instant)
	}
	return instant + c.offset
}

func (c *clock) lookUp(instant int64) {
	if c.byJava && instant < year1900 {
		c.offset, c.from, c.until = zone.StandardOffset(c.location), math.MinInt64, year1900
		return
	}
	t := time.Unix(instant, 0).In(c.location)
	_, offset := t.Zone()
	c.offset, c.from, c.until = int64(offset), math.MinInt64, math.MaxInt64
	start, end := t.ZoneBounds()
	if !start.IsZero() {
		c.from = start.Unix()
	}
	if !end.IsZero() {
		c.until = end.Unix()
	}
	if c.byJava {
		c.from = max(c.from, year1900)
	}
}

// nanoFactors restore the trailing zeros that the low three bits count.
var nanoFactors = [8]int64{1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// readTimestamp puts seconds and nanoseconds on the tape.
func (c *column) readTimestamp(t *tape) {
	instant, packed := c.data.int()+c.clock.epoch, c.secondary.int()
	digits := packed >> 3
	nanos := digits * nanoFactors[packed&7]
	if max(digits, nanos) >= 1e9 || min(digits, nanos) <= -1e9 {
		c.secondary.corrupt("has a fraction of more than a second")
	}
	switch {
	case nanos < 0: // from Arrow, before 1970
		instant, nanos = instant-1, nanos+1e9
	case instant < 0 && nanos >= 1e6:
		// Writers divide milliseconds by 1000, which rounds up before 1970.
		instant--
	}
	t.numbers = append(t.numbers, c.clock.wall(instant), nanos)
}

// gregorianDay returns the day that has the date that the writer meant.
func (ft *footer) gregorianDay(day int64) int64 {
	if !ft.julian || day >= firstGregorianDay || day < math.MinInt32 {
		return day
	}
	// In years that start in March, the leap day is the last of four years, and
	// the months of both calendars are alike.
	const marchOfYear0, fourYears = -719470, 4*365 + 1
	cycle := floorDiv(day-marchOfYear0, fourYears)
	rest := day - marchOfYear0 - cycle*fourYears
	year := min(rest/365, 3)
	return time.Date(int(4*cycle+year), time.March, int(1+rest-365*year), 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay
}

func (ft *footer) gregorianSecond(second int64) int64 {
	if second >= firstGregorianDay*secondsPerDay {
		return second
	}
	day := floorDiv(second, secondsPerDay)
	return second + (ft.gregorianDay(day)-day)*secondsPerDay
}

func floorDiv(a, b int64) int64 { return a/b + a%b>>63 }
