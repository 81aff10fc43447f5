package vmwareguestsnapshot

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"settle/pkg/clock"
	"settle/pkg/pattern"
)

// age is a span such as 7d, 1d12h or "2 weeks".
type age time.Duration

var agePart = pattern.Lazy(`^(\d+(?:\.\d+)?)\s*([A-Za-z]+)[\s,]*`)

// UnmarshalText insists on a unit, since reading days as seconds would remove every snapshot.
func (a *age) UnmarshalText(text []byte) error {
	rest, seconds := strings.TrimSpace(string(text)), 0.0
	for {
		part := agePart().FindStringSubmatch(rest)
		if part == nil || secondsIn(part[2]) == 0 {
			return errors.New("must be a number with a unit, such as 7d or 1d12h; the units are s, m (minutes), h, d and w")
		}
		// The pattern admits only numbers, and one that is too large is read as infinite.
		count, _ := strconv.ParseFloat(part[1], 64)
		seconds, rest = seconds+count*secondsIn(part[2]), rest[len(part[0]):]
		if rest == "" {
			*a = age(clock.Seconds(seconds))
			return nil
		}
	}
}

// secondsIn is 0 for what is no unit. M is none, since it may mean months.
func secondsIn(unit string) float64 {
	if unit == "M" {
		return 0
	}
	switch strings.ToLower(unit) {
	case "s", "sec", "second", "seconds":
		return 1
	case "m", "min", "minute", "minutes":
		return 60
	case "h", "hour", "hours":
		return 60 * 60
	case "d", "day", "days":
		return 24 * 60 * 60
	case "w", "week", "weeks":
		return 7 * 24 * 60 * 60
	}
	return 0
}
