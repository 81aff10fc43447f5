package lease

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"settle/pkg/kube"
	"settle/pkg/rook"
)

func TestCheck(t *testing.T) {
	ours := &Lease{holder: "ops-1/4242/K3ZQ7M2A"}
	for _, c := range []struct {
		name, annotation, unreadable string
		lost                         bool
	}{
		{name: "ours", annotation: versionOne},
		{name: "taken over", annotation: strings.Replace(versionOne, "ops-1", "ops-2", 1), lost: true},
		{name: "a newer format", annotation: strings.Replace(versionOne, `"version":1`, `"version":2`, 1), unreadable: "newer release", lost: true},
		{name: "a negative id", annotation: strings.Replace(versionOne, "[3,", "[-3,", 1), unreadable: "not a lease", lost: true},
		{name: "not JSON", annotation: "busy", unreadable: "not a lease", lost: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			cluster := rook.Cluster{Object: kube.Parse(fmt.Sprintf(`{"metadata":{"annotations":{%q:%q}}}`, Annotation, c.annotation))}
			if _, err := ours.Own(cluster); errors.Is(err, ErrLost) != c.lost {
				t.Errorf("the check gives %v", err)
			}
			if _, err := RecordOf(cluster); (err == nil) != (c.unreadable == "") || err != nil && !strings.Contains(err.Error(), c.unreadable) {
				t.Errorf("reading it gives %v", err)
			}
		})
	}
}
