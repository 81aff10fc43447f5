package novaservicewait

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"settle/pkg/openstack/nova"
	"settle/pkg/wait"
)

func up(host string) nova.Service {
	return nova.Service{Host: host, Status: "enabled", State: "up", UpdatedAt: "2026-01-01T00:00:00.000000"}
}

func TestWhichRecordsCount(t *testing.T) {
	beat := up("h").UpdatedAt
	for name, test := range map[string]struct {
		records        []nova.Service
		registered, up bool
	}{
		"beating":                      {[]nova.Service{up("h")}, true, true},
		"disabled":                     {[]nova.Service{{Host: "h", Status: "disabled", State: "up", UpdatedAt: beat}}, true, true},
		"down":                         {[]nova.Service{{Host: "h", State: "down", UpdatedAt: beat}}, true, false},
		"new, which nova calls up":     {[]nova.Service{{Host: "h", State: "up"}}, true, false},
		"forced down":                  {[]nova.Service{{Host: "h", State: "up", UpdatedAt: beat, ForcedDown: true}}, true, false},
		"in a down cell":               {[]nova.Service{{Host: "h", Status: "UNKNOWN"}}, false, false},
		"left behind in another cell":  {[]nova.Service{{Host: "h", State: "down", UpdatedAt: beat}, up("h")}, true, true},
		"under another name, and only": {[]nova.Service{up("H"), up("h.example.org")}, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			counts := func(isUp func(nova.Service) bool) bool {
				return len(assess([]string{"h"}, isUp, test.records).Registered) == 1
			}
			if counts(nil) != test.registered || counts(nova.Service.SendsHeartbeats) != test.up {
				t.Errorf("registered %v and up %v, want %v and %v", counts(nil), counts(nova.Service.SendsHeartbeats), test.registered, test.up)
			}
		})
	}
}

func TestVerdicts(t *testing.T) {
	silent, cutOff := nova.Service{Host: "a", State: "down"}, nova.Service{Host: "a", Status: "UNKNOWN"}
	for name, test := range map[string]struct {
		services []nova.Service
		want     wait.Verdict
	}{
		"all are up":          {[]nova.Service{up("a"), up("b")}, wait.Done},
		"one is silent":       {[]nova.Service{silent, up("b")}, wait.NotYet("services_down", "x is registered but down, or has sent no heartbeat, on a")},
		"one is unregistered": {[]nova.Service{up("a")}, wait.NotYet("hosts_missing", "x is not registered on b")},
		"a down cell outweighs a missing host": {[]nova.Service{cutOff}, wait.NotYet("cell_down",
			"x is not registered on b; a cell is down, and nova cannot list that cell's new hosts; the state of x is unknown on a, whose cell is down")},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, assess([]string{"a", "b"}, nova.Service.SendsHeartbeats, test.services).verdict("x")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestNearMisses(t *testing.T) {
	found := assess([]string{"short", "long.example.org", "Case", "10.0.0.1", "node1"}, nil,
		[]nova.Service{up("short.example.org"), up("long"), up("case.example.org"), up("case"), up("10.0.0.2"), up("node10")})
	want := map[string][]string{"short": {"short.example.org"}, "long.example.org": {"long"}, "Case": {"case", "case.example.org"}}
	if diff := cmp.Diff(want, found.NearMisses); diff != "" {
		t.Fatal(diff)
	}
}

func TestALongMessageIsAbridgedButKeepsItsNearMisses(t *testing.T) {
	var hosts []string
	for i := range 1000 {
		hosts = append(hosts, fmt.Sprint("node", i))
	}
	message := assess(hosts, nil, []nova.Service{up("node999.example.org")}).describe("nova-compute")
	if !strings.Contains(message, "node999 (nova has node999.example.org") || !strings.HasSuffix(message, "and 990 more") {
		t.Fatal(message)
	}
}

func TestHostsAreSplitInTheirOrder(t *testing.T) {
	names := rapid.SliceOfDistinct(rapid.StringMatching(`[aAb]{1,2}(\.x)?`), rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		hosts, listed := names.Draw(t, "hosts"), names.Draw(t, "listed")
		var services []nova.Service
		for _, host := range listed {
			services = append(services, up(host))
		}
		var want [2][]string
		for _, host := range hosts {
			if slices.Contains(listed, host) {
				want[0] = append(want[0], host)
			} else {
				want[1] = append(want[1], host)
			}
		}
		found := assess(slices.Repeat(hosts, 2), nil, services)
		if diff := cmp.Diff(want, [2][]string{found.Registered, found.Missing}, cmpopts.EquateEmpty()); diff != "" {
			t.Fatal(diff)
		}
	})
}
