package rookosdrestart

import (
	"testing"
	"time"
)

func TestMoment(t *testing.T) {
	noon := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	for _, text := range []string{
		"2026-03-01T12:00:00Z", "2026-03-01t12:00:00z", "2026-03-01T12:00:00", "2026-03-01 12:00:00.000000", " 2026-03-01 12:00\n", "2026-03-01 12:00:00 UTC",
		"2026-03-01T13:00:00+01:00", "2026-03-01 07:00:00 -0500", "2026-03-01T13:00:00+0100", "1772366400", "1772366400.0",
	} {
		var parsed moment
		if err := parsed.UnmarshalText([]byte(text)); err != nil || !parsed.time.Equal(noon) {
			t.Errorf("%q is %s, %v", text, parsed.time, err)
		}
	}
	for _, text := range []string{"", "now", "20260301", "1772366400000", "2026-03-01 12:00:00 CET", "01/03/2026"} {
		if err := new(moment).UnmarshalText([]byte(text)); err == nil {
			t.Errorf("%q is taken", text)
		}
	}
}
