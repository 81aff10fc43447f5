package openstack_test

import (
	"strings"
	"testing"
	"time"

	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

// This is not parallel, since a down cell fails every list of hypervisors.
func TestARollingRebootGetsThroughACloudWithAPast(t *testing.T) {
	agents, z := neutron(t), newZone(t, "past")
	web, old := z.boot("web"), z.Boot(t, "old", z.name, z.target)
	suspended := z.BootForCustomer(t, "asleep", z.name, z.source)
	z.Act(t, suspended, lab.Args{"suspend": nil}, "SUSPENDED")
	past := func(server, status string) string {
		return z.AddMigration(t, openstacklab.PastMigration{
			Server: server, Type: "live-migration", Status: status, From: z.source, To: z.target, Age: 72 * time.Hour,
		})
	}
	stale, failed := past(old, "running"), past(web, "error")
	z.LeakAllocation(t, z.source, failed)
	for _, host := range []string{z.source, z.target} {
		agents.Run(t, host, switchAgent, switchAgentType)
	}
	z.BreakCell(t, openstacklab.OtherCell)

	output := z.deployment().play(rebootExample, "-e", "nova_compute_maintenance_leave_statuses=SUSPENDED", "-vvv")
	equal(t, "rebooted hosts", rebooted(output), []string{z.source, z.target})
	contains(t, output, stale, failed, `"`+switchAgent+`"`)
	for server, want := range map[string]string{web: "ACTIVE", old: "ACTIVE", suspended: "SUSPENDED"} {
		equal(t, "the server", z.Where(t, server), want+" on "+z.source)
	}
	equal(t, "the migrations of web", z.Migrations(t, web), []string{"completed", "completed", "error"})
	equal(t, "the migrations of old", z.Migrations(t, old), []string{"completed", "running"})
	equal(t, "the migrations of the suspended server", z.Migrations(t, suspended), nil)
	for _, host := range []string{z.source, z.target} {
		equal(t, host, z.Service(t, host).Get("status").Str, "enabled")
	}
}

func TestARollingRebootStopsAtTheFirstServerThatItBreaks(t *testing.T) {
	t.Parallel()
	z := newZone(t, "breaks")
	first, others := z.boot("a"), []string{z.boot("b"), z.boot("c")}
	z.BreakPreCheck(t, z.target)

	// Leave for servers in ERROR does not cover one that the drain has put there.
	output, _ := z.deployment().run(rebootExample, "-e", "nova_compute_maintenance_leave_statuses=ERROR")
	expectRecap(t, output, "failed", z.source)
	contains(t, output, "server_broken", "was ACTIVE and is now in ERROR")
	equal(t, "rebooted hosts", rebooted(output), nil)
	equal(t, "the first server", z.Where(t, first), "ERROR on "+z.source)
	for _, server := range others {
		equal(t, "a later server", z.Where(t, server), "ACTIVE on "+z.source)
		equal(t, "its migrations", z.Migrations(t, server), nil)
	}
	equal(t, "the host", z.Service(t, z.source).Get("status").Str, "disabled")
	equal(t, "the next host was touched", strings.Contains(output, z.target), false)
}

func TestNoFlagRebootsAHostThatWasNotDrained(t *testing.T) {
	t.Parallel()
	model := openstacklab.NewModel(t, 2)
	model.AddServers(3, "ACTIVE")
	before := model.State()
	for _, flags := range [][]string{{"--tags", "reboot"}, {"--start-at-task", "Reboot the host"}, {"--skip-tags", "untagged"}} {
		output, _ := lab.KollaAnsible(t).Try(t, lab.Playbook{
			Path: rebootExample, Collections: withoutReboot(t), Flags: flags,
			Inventory: computeGroup(model.Hosts...), Vars: lab.Args{"cloud": model.Connection},
		})
		equal(t, "hosts that "+flags[0]+" reboots", rebooted(output), nil)
		expectRecap(t, output, "failed", model.Hosts[0])
		contains(t, output, "was not drained")
	}
	equal(t, "the cloud", model.State(), before)
}
