package lease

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
	want := Record{Version: 1, Holder: "ops-1/4242/K3ZQ7M2A", Renewed: noon, Duration: 60, Batch: 2, Noout: []int{3, 7}}
	for _, text := range []string{versionOne, `{"later":true,` + versionOne[1:]} {
		got, err := RecordOf(rook.Cluster{Object: kube.Parse(fmt.Sprintf(`{"metadata":{"annotations":{"settle.infra/osd-restart":%q}}}`, text))})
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
		t.Run(c.name, func(t *testing.T) {
			var other Rival
			other.See(Record{Version: 1, Holder: c.holder, Renewed: noon.Add(c.renewed), Duration: 60}, noon.Add(-c.silent))
			if got := other.Abandoned(noon); got != c.want {
				t.Errorf("abandoned is %v", got)
			}
		})
	}
}
