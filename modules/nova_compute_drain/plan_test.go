package novacomputedrain

import (
	"slices"
	"strings"
	"testing"
	"time"

	"settle/modules/nova_compute_drain/evidence"
	"settle/pkg/openstack/nova"
)

func TestWhatHappensToAServer(t *testing.T) {
	off := func(kind, status string) nova.Migration {
		return nova.Migration{ID: "m", Server: "s", Type: kind, Status: status, From: "here", To: "there"}
	}
	onto := func(kind, status string) nova.Migration {
		return nova.Migration{ID: "m", Server: "s", Type: kind, Status: status, From: "there", To: "here"}
	}
	for name, test := range map[string]struct {
		away                   bool
		vmState, task, stopped string
		migration              nova.Migration
		action                 action
		kind, cause            string
	}{
		"running":                         {vmState: "active", action: start, kind: nova.Live, cause: causeNotStarted},
		"paused":                          {vmState: "paused", action: start, kind: nova.Live, cause: causeNotStarted},
		"stopped":                         {vmState: "stopped", action: start, kind: nova.Cold, cause: causeNotStarted},
		"stopped, and to be left":         {vmState: "stopped", stopped: "leave", action: stay, cause: causeStopped},
		"starting, where stopped is left": {vmState: "stopped", task: "powering-on", stopped: "leave", action: await, cause: causeBusy},
		"being built":                     {vmState: "building", action: await, cause: causeBusy},
		"being deleted":                   {vmState: "error", task: "deleting", action: await, cause: causeBusy},
		"suspended":                       {vmState: "suspended", action: stay, cause: causeUnmovable},
		"rescued":                         {vmState: "rescued", action: stay, cause: causeUnmovable},
		"in error":                        {vmState: "error", action: stay, cause: causeUnmovable},
		"migrating, with no record yet":   {vmState: "active", task: "migrating", action: await, cause: causeBusy},
		"after a failed migration":        {vmState: "active", migration: off(nova.Live, "error"), action: start, kind: nova.Live, cause: causeNotStarted},
		"with a record never closed":      {vmState: "active", migration: off(nova.Live, "running"), action: start, kind: nova.Live, cause: causeNotStarted},
		"migrating":                       {vmState: "active", task: "migrating", migration: off(nova.Live, "queued"), action: follow, kind: nova.Live, cause: causeMigrating},
		"already on the target":           {away: true, task: "migrating", migration: off(nova.Live, "running"), action: follow, kind: nova.Live, cause: causeMigrating},
		"migrated, and not confirmed":     {away: true, vmState: "resized", migration: off(nova.Cold, "finished"), action: follow, kind: nova.Cold, cause: causeMigrating},
		"resized, and not confirmed":      {away: true, vmState: "resized", migration: off("resize", "finished"), action: stay, cause: causeUnconfirmed},
		"being resized":                   {vmState: "active", task: "resize_prep", migration: off("resize", "pre-migrating"), action: await, cause: causeBusy},
		"being evacuated":                 {away: true, task: "rebuilding", migration: off("evacuation", "accepted"), action: await, cause: causeBusy},
		"on its way here":                 {away: true, task: "migrating", migration: onto(nova.Live, "running"), action: await, cause: causeBusy},
		"migrated here, not confirmed":    {vmState: "resized", migration: onto(nova.Cold, "finished"), action: await, cause: causeUnconfirmed},
		"reset before its confirmation":   {away: true, vmState: "active", migration: off(nova.Cold, "finished"), action: stay, cause: causeUnconfirmable},
		"a stale record, and stopping":    {vmState: "active", task: "powering-off", migration: off(nova.Live, "running"), action: await, cause: causeBusy},
		"migrated to the same host": {vmState: "resized", migration: nova.Migration{ID: "m", Type: nova.Cold, Status: "finished", From: "here", To: "here"},
			action: await, cause: causeUnconfirmed},
	} {
		t.Run(name, func(t *testing.T) {
			seen := snapshot{migrations: nova.Migrations{"s": test.migration, "gone long ago": off(nova.Live, "completed")}}
			server := nova.Server{ID: "s", VMState: test.vmState, Task: test.task}
			if test.away {
				seen.away = []awayServer{{server: server, migration: test.migration}}
			} else {
				seen.servers = []nova.Server{server}
			}
			steps := planSteps(&options{Target: nova.Target{Host: "here"}, StoppedServers: test.stopped}, seen)
			if len(steps) != 1 || steps[0].action != test.action || steps[0].kind != test.kind || steps[0].cause != test.cause {
				t.Errorf("got %+v", steps)
			}
		})
	}
}

func TestAStatusThatMayStayOutweighsOnlyADeletion(t *testing.T) {
	want := &options{LeaveStatuses: []string{"ERROR", "SUSPENDED"}}
	stuck := nova.Server{Status: "ERROR", VMState: "error", Task: "deleting"}
	if next := planServer(want, stuck, nova.Migration{}); next.action != stay || next.cause != causeAllowed {
		t.Errorf("stuck in its deletion: got %+v", next)
	}
	waking := nova.Server{Status: "SUSPENDED", VMState: "suspended", Task: "resuming"}
	if next := planServer(want, waking, nova.Migration{}); next.action != await || next.cause != causeBusy {
		t.Errorf("about to run again: got %+v", next)
	}
}

func TestOnlyAnUnexplainedAllocationIsAStray(t *testing.T) {
	steps := []step{
		{server: nova.Server{ID: "staying"}, migration: nova.Migration{ID: "failed", Status: "error"}},
		{server: nova.Server{ID: "moving"}, migration: nova.Migration{ID: "running", Status: "running"}},
	}
	strays := unaccounted(steps, []string{"staying", "running", "leaked", "failed", "leaked"})
	if !slices.Equal(strays, []string{"failed", "leaked"}) {
		t.Errorf("got %+v", strays)
	}
}

func TestWhichAllocationsAreWaitedForOrTolerated(t *testing.T) {
	now := time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)
	lenient := &options{Target: nova.Target{Host: "here"}, AllowLeakedAllocations: true}
	record := func(status, day string) nova.Migration {
		return nova.Migration{ID: "m", Status: status, UpdatedAt: "2026-01-" + day + "T00:00:00.000000"}
	}
	for name, test := range map[string]struct {
		got    step
		action action
		cause  string
	}{
		"a migration that is just ending": {heldByMigration(&options{}, record("running", "02"), now), await, causeLeaked},
		"one that has just ended":         {heldByMigration(lenient, record("completed", "02"), now), await, causeLeaked},
		"one that ended long ago":         {heldByMigration(&options{}, record("completed", "01"), now), await, causeAllocation},
		"one that has just failed":        {heldByMigration(&options{}, record("error", "02"), now), stay, causeLeaked},
		"a server that is being built":    {heldByServer(lenient, nova.Server{VMState: "building"}, nil), await, causeAllocation},
		"a server that has just come":     {heldByServer(lenient, nova.Server{Host: "here"}, nil), await, causeAllocation},
		"a server at rest elsewhere":      {heldByServer(lenient, nova.Server{Host: "there"}, nil), stay, causeLeaked},
	} {
		if test.got.action != test.action || test.got.cause != test.cause {
			t.Errorf("%s: got %+v", name, test.got)
		}
	}
}

func TestWhatCheckModeForesees(t *testing.T) {
	service := func(host, status, state string) nova.Service {
		return nova.Service{Host: host, Status: status, State: state}
	}
	here, there, tpm := service("here", "enabled", "up"), service("there", "enabled", "up"), nova.Server{Device: nova.Device{Name: "a virtual TPM", Limit: nova.NeverLive}}
	accelerated := nova.Server{Device: nova.Device{Name: "an accelerator", Limit: nova.NeverMigrates}}
	for name, test := range map[string]struct {
		next       step
		own, other nova.Service
		want       string
	}{
		"nothing in the way":     {step{kind: nova.Live}, here, there, ""},
		"the host is down":       {step{kind: nova.Cold}, service("here", "enabled", "down"), there, "down on this host"},
		"the other is disabled":  {step{kind: nova.Live}, here, service("there", "disabled", "up"), "no other host"},
		"the other is down":      {step{kind: nova.Live}, here, service("there", "enabled", "down"), "no other host"},
		"a running one with TPM": {step{kind: nova.Live, server: tpm}, here, there, "virtual TPM"},
		"a stopped accelerator":  {step{kind: nova.Cold, server: accelerated}, here, there, "accelerator"},
		"a stopped one with TPM": {step{kind: nova.Cold, server: tpm}, here, there, ""},
	} {
		t.Run(name, func(t *testing.T) {
			want := &options{ColdFallback: "never"}
			noGroups := &evidence.Scheduler{Own: test.own, Services: []nova.Service{test.own, test.other}, GroupOf: map[string]evidence.Group{}}
			got := (&forecast{want: want, scheduler: noGroups}).judge(t.Context(), test.next).reason
			if (got == "") != (test.want == "") || !strings.Contains(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
