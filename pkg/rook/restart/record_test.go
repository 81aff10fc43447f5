package restart

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"settle/pkg/kube"
	"settle/pkg/rook"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// Clusters hold this text, so every later release must read it.
const versionOne = `{"version":1,"holder":"ops-1/4242/K3ZQ7M2A","renewed":"2026-03-01T12:00:00Z","duration_seconds":60,"batch":2,"noout":[3,7]}`

func TestRecordFormat(t *testing.T) {
	want := record{Version: 1, Holder: "ops-1/4242/K3ZQ7M2A", Renewed: noon, Duration: 60, Batch: 2, Noout: []int{3, 7}}
	for _, text := range []string{versionOne, `{"later":true,` + versionOne[1:]} {
		got, err := recordOf(rook.Cluster{Object: kube.Parse(fmt.Sprintf(`{"metadata":{"annotations":{"settle.infra/osd-restart":%q}}}`, text))})
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Error(err, diff)
		}
	}
	if written, _ := json.Marshal(want); string(written) != versionOne {
		t.Errorf("it is written as %s", written)
	}
}

func TestAbandoned(t *testing.T) {
	for _, c := range []struct {
		name, holder    string
		renewed, silent time.Duration
		want            bool
	}{
		{"live", "x", -10 * time.Second, 10 * time.Second, false},
		{"lapsed, which may be its clock", "x", -time.Hour, 15 * time.Second, false},
		{"lapsed, and it missed a renewal", "x", -time.Hour, 21 * time.Second, true},
		{"silent, and not yet lapsed", "x", -30 * time.Second, 30 * time.Second, false},
		{"from the future, and silent throughout", "x", time.Hour, 61 * time.Second, true},
		{"handed on", "", 0, 0, true},
	} {
		var other sighting
		other.see(record{Version: 1, Holder: c.holder, Renewed: noon.Add(c.renewed), Duration: 60}, noon.Add(-c.silent))
		if got := other.abandoned(noon); got != c.want {
			t.Errorf("%s: abandoned is %v", c.name, got)
		}
	}
}

func TestMoment(t *testing.T) {
	for _, text := range []string{
		"2026-03-01T12:00:00Z", "2026-03-01t12:00:00z", "2026-03-01T12:00:00", "2026-03-01 12:00:00.000000", " 2026-03-01 12:00\n", "2026-03-01 12:00:00 UTC",
		"2026-03-01T13:00:00+01:00", "2026-03-01 07:00:00 -0500", "2026-03-01T13:00:00+0100", "1772366400", "1772366400.0",
	} {
		var moment Moment
		if err := moment.UnmarshalText([]byte(text)); err != nil || !moment.time.Equal(noon) {
			t.Errorf("%q is %s, %v", text, moment.time, err)
		}
	}
	for _, text := range []string{"", "now", "20260301", "1772366400000", "2026-03-01 12:00:00 CET", "01/03/2026"} {
		if err := new(Moment).UnmarshalText([]byte(text)); err == nil {
			t.Errorf("%q is taken", text)
		}
	}
}
