package novacomputeservice

import (
	"strings"
	"testing"
	"time"

	"settle/pkg/openstack/neutron"
	"settle/pkg/openstack/nova"
)

func TestWhoseDisableStands(t *testing.T) {
	enabled := nova.Service{Status: "enabled"}
	disabled := func(reason string) nova.Service { return nova.Service{Status: "disabled", DisabledReason: reason} }
	for name, test := range map[string]struct {
		before, after nova.Service
		state         string
		force         bool
		warning       string
	}{
		"disable":                    {before: enabled, state: "disabled", after: disabled("ours")},
		"undo ours":                  {before: disabled("ours"), state: "enabled", after: enabled},
		"undo theirs":                {before: disabled("theirs"), state: "enabled", after: disabled("theirs"), warning: `"theirs"`},
		"undo one with no reason":    {before: disabled(""), state: "enabled", after: disabled(""), warning: "with no reason"},
		"overwrite theirs":           {before: disabled("theirs"), state: "disabled", after: disabled("theirs"), warning: `"theirs"`},
		"overwrite nova's":           {before: disabled("AUTO: libvirt"), state: "disabled", after: disabled("ours")},
		"undo nova's":                {before: disabled("AUTO: libvirt"), state: "enabled", after: enabled},
		"one that nova leaves alone": {before: disabled("AUTO:x"), state: "disabled", after: disabled("AUTO:x"), warning: "AUTO:x"},
		"undo theirs by force":       {before: disabled("theirs"), state: "enabled", force: true, after: enabled},
		"overwrite theirs, by force": {before: disabled("theirs"), state: "disabled", force: true, after: disabled("ours")},
	} {
		t.Run(name, func(t *testing.T) {
			after, warning := planStatus(&options{Target: nova.Target{Reason: "ours"}, State: test.state, Force: test.force}, test.before)
			if after != test.after || (warning == "") != (test.warning == "") || !strings.Contains(warning, test.warning) {
				t.Errorf("got %+v and %q", after, warning)
			}
		})
	}
}

func TestWhatBlocksARemoval(t *testing.T) {
	down, alive := &nova.Service{State: "down"}, []neutron.Agent{{Binary: "neutron-l3-agent", Alive: true}}
	finished := func(state string) []openMigration {
		return []openMigration{{nova.Migration{ID: "m", Type: nova.Cold, Status: "finished"}, nova.Server{ID: "s", VMState: state}}}
	}
	for name, test := range map[string]struct {
		has   holdings
		force bool
		want  string
	}{
		"nothing":                    {has: holdings{service: down}},
		"up, in spite of force":      {has: holdings{service: &nova.Service{State: "up"}}, force: true, want: "is up"},
		"a server":                   {has: holdings{service: down, servers: []nova.Server{{ID: "s", Name: "web"}}}, force: true, want: "web (s)"},
		"an unconfirmed migration":   {has: holdings{service: down, migrations: finished("resized")}, want: "confirm or revert"},
		"a stale migration":          {has: holdings{service: down, migrations: finished("active")}, force: true, want: "are stale"},
		"the name of a network node": {has: holdings{agents: alive}, want: "neutron-l3-agent are alive"},
		"a live agent, with force":   {has: holdings{service: down, agents: alive}, force: true},
	} {
		t.Run(name, func(t *testing.T) {
			err := refuseRemoval(&options{Force: test.force}, test.has, time.Time{})
			if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
}
