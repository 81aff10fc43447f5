package drain

import (
	"strings"
	"testing"

	"settle/pkg/openstack/internal/nova"
)

func TestWhatHappensToAServer(t *testing.T) {
	off := func(kind, status string) nova.Migration {
		return nova.Migration{ID: "m", Server: "s", Type: kind, Status: status, From: "here", To: "there"}
	}
	onto := func(kind, status string) nova.Migration {
		return nova.Migration{ID: "m", Server: "s", Type: kind, Status: status, From: "there", To: "here"}
	}
	for name, test := range map[string]struct {
		// With no vmState, the server is not on the host.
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
		"already on the target":           {migration: off(nova.Live, "running"), action: follow, kind: nova.Live, cause: causeMigrating},
		"migrated, and not confirmed":     {migration: off(nova.Cold, "finished"), action: follow, kind: nova.Cold, cause: causeMigrating},
		"resized, and not confirmed":      {migration: off("resize", "finished"), action: stay, cause: causeUnconfirmed},
		"being resized":                   {vmState: "active", task: "resize_prep", migration: off("resize", "pre-migrating"), action: await, cause: causeBusy},
		"being evacuated":                 {migration: off("evacuation", "accepted"), action: await, cause: causeBusy},
		"on its way here":                 {migration: onto(nova.Live, "running"), action: await, cause: causeBusy},
		"migrated here, not confirmed":    {vmState: "resized", migration: onto(nova.Cold, "finished"), action: await, cause: causeUnconfirmed},
		"migrated to the same host": {vmState: "resized", migration: nova.Migration{ID: "m", Type: nova.Cold, Status: "finished", From: "here", To: "here"},
			action: await, cause: causeUnconfirmed},
	} {
		t.Run(name, func(t *testing.T) {
			seen := snapshot{migrations: nova.Migrations{"s": test.migration, "gone long ago": off(nova.Live, "completed")}}
			if test.vmState != "" {
				seen.servers = []nova.Server{{ID: "s", VMState: test.vmState, Task: test.task}}
			}
			steps := plan(&options{Target: nova.Target{Host: "here"}, StoppedServers: test.stopped}, seen)
			if len(steps) != 1 || steps[0].action != test.action || steps[0].kind != test.kind || steps[0].cause != test.cause {
				t.Errorf("got %+v", steps)
			}
		})
	}
}

func TestOnlyAnUnexplainedAllocationIsAStray(t *testing.T) {
	steps := []step{
		{server: nova.Server{ID: "staying"}, migration: nova.Migration{ID: "failed", Status: "error"}},
		{server: nova.Server{ID: "moving"}, migration: nova.Migration{ID: "running", Status: "running"}},
	}
	strays := strayAllocations(steps, []string{"staying", "running", "leaked", "failed"})
	if len(strays) != 2 || strays[0].server.ID != "failed" || strays[1].server.ID != "leaked" {
		t.Errorf("got %+v", strays)
	}
}

func TestWhatCheckModeForesees(t *testing.T) {
	service := func(host, status, state string) nova.Service {
		return nova.Service{Host: host, Status: status, State: state}
	}
	here, there, tpm := service("here", "enabled", "up"), service("there", "enabled", "up"), nova.Server{Device: "a virtual TPM"}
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
		"a stopped one with TPM": {step{kind: nova.Cold, server: tpm}, here, there, ""},
	} {
		t.Run(name, func(t *testing.T) {
			got := foreseeRefusal(test.next, test.own, []nova.Service{test.own, test.other})
			if (got == "") != (test.want == "") || !strings.Contains(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
