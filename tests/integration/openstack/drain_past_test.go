package openstack_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

// bootMigrating makes a server whose live migration runs, and does not converge.
func (z zone) bootMigrating(name string) string {
	id := z.boot(name)
	z.Script(z.t, id, openstacklab.Hold)
	z.Act(z.t, id, lab.Args{"os-migrateLive": lab.Args{"host": nil, "block_migration": "auto"}}, "MIGRATING")
	lab.Eventually(z.t, "its migration runs", func() bool { return slices.Contains(z.Migrations(z.t, id), "running") })
	return id
}

func TestDrainOfAHostWithAPast(t *testing.T) {
	t.Parallel()
	z := newZone(t, "leftovers")
	old, reset, suspended := z.Boot(t, "a", z.name, z.target), z.bootStopped("b"), z.boot("c")
	stale := z.AddMigration(t, openstacklab.PastMigration{
		Server: old, Type: "live-migration", Status: "running", From: z.source, To: z.target, Age: 72 * time.Hour,
	})
	z.Act(t, reset, lab.Args{"migrate": nil}, "VERIFY_RESIZE")
	z.Act(t, reset, lab.Args{"os-resetState": lab.Args{"state": "active"}}, "ACTIVE")
	z.Act(t, suspended, lab.Args{"suspend": nil}, "SUSPENDED")
	slow := z.bootMigrating("d")

	result := z.drain(lab.Args{"leave_statuses": "SUSPENDED", "server_timeout": 5, "on_server_timeout": "force_complete"})
	warns(t, result.Changed(t).Expect(t, lab.Args{
		"ops.#.op": []string{"disable", "force_complete"}, "moved.#.id": []string{slow},
		"left.#.id": []string{suspended, reset}, "left.#.cause": []string{"allowed", "unconfirmable"},
	}), stale, "3 days ago", "can no longer be confirmed")
}

func TestDrainAbortsAndMigratesCold(t *testing.T) {
	t.Parallel()
	z := newZone(t, "abort")
	slow := z.bootMigrating("a")
	warns(t, z.drain(lab.Args{"server_timeout": 15, "on_server_timeout": "abort", "cold_fallback": "if_failed"}).Changed(t).Expect(t, lab.Args{
		"ops.#.op": []string{"disable", "abort", "cold_migrate", "confirm"}, "moved.#.migration": []string{"cold"},
	}), "restarted")
	equal(t, "its migrations", z.Migrations(t, slow), []string{"confirmed", "cancelled"})
	equal(t, "the server", z.Where(t, slow), "ACTIVE on "+z.target)
}

func TestDrainForeseesWhatTheSchedulerRefuses(t *testing.T) {
	t.Parallel()
	z := newZone(t, "group")
	image := z.Server(t, z.boot("free")).Get("image.id").Str
	bootInGroup := func(name, policy string, hosts ...string) {
		group := z.Compute(t, http.MethodPost, "os-server-groups", lab.Args{"server_group": lab.Args{"name": name, "policy": policy}})
		for _, host := range hosts {
			z.Await(t, z.Compute(t, http.MethodPost, "servers", lab.Args{
				"server": lab.Args{
					"name": name, "availability_zone": z.name, "host": host, "flavorRef": openstacklab.SmallFlavor, "networks": "none",
					"imageRef": image,
				},
				"os:scheduler_hints": lab.Args{"group": group.Get("server_group.id").Str},
			}).Get("server.id").Str, "ACTIVE")
		}
	}
	bootInGroup("alone", "affinity", z.source)
	bootInGroup("spread", "anti-affinity", z.source, z.target)
	for _, mode := range []lab.Args{lab.CheckMode, nil} {
		result := z.drain(mode).Expect(t, lab.Args{"left.#.name": []string{"alone", "spread"}})
		contains(t, result.Get("left.0.reason").Str, "alone", "policy affinity")
		contains(t, result.Get("left.1.reason").Str, "spread", "policy anti-affinity")
	}
	result := z.drain(lab.CheckMode, lab.Args{"target_host": openstacklab.OtherHost})
	contains(t, result.Get("left.1.reason").Str, "pinned to the zone group")
}
