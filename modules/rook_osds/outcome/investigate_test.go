package outcome

import (
	"strings"
	"testing"
)

func TestRank(t *testing.T) {
	pending := []awaited{{Cause: causeNoOSD}, {Cause: causeNotReady}, {Cause: causeClaimPending}}
	for _, c := range []struct {
		name              string
		pending, refusals []awaited
		want              string
	}{
		{"Ceph does not refuse", pending, nil, "claim_pending osd_not_ready index_without_osd"},
		{"an OSD that is down is why Ceph refuses", pending, []awaited{{Cause: "not_ok_to_stop"}}, "osd_not_ready not_ok_to_stop claim_pending index_without_osd"},
		{"every OSD has rolled out", pending[2:], []awaited{{Cause: "pgs_not_clean"}}, "pgs_not_clean claim_pending"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var causes []string
			for _, entry := range rank(c.pending, c.refusals) {
				causes = append(causes, entry.Cause)
			}
			if got := strings.Join(causes, " "); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}
