package openstack_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"settle/modules/nova_compute_drain"
	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

// cloud has its own Keystone, since a catalog has room for one nova in a region.
var cloud = lab.Shared(func(t lab.T) *openstacklab.Cloud {
	return openstacklab.StartCloud(t, openstacklab.StartKeystone(t))
})

const defaultReason = "Maintenance (settle.infra)"

// zone is a test's own part of the cloud: a host to drain, and one to take its servers.
type zone struct {
	*openstacklab.Cloud
	t                    *testing.T
	name, source, target string
}

func newZone(t *testing.T, name string, moreHosts ...string) zone {
	z := zone{Cloud: cloud(t), t: t, name: name, source: name + "-source", target: name + "-target"}
	z.AddZone(t, name, append(moreHosts, z.source, z.target)...)
	return z
}

func (z zone) boot(name string) string { return z.Boot(z.t, name, z.name, z.source) }

func (z zone) bootStopped(name string) string {
	id := z.boot(name)
	z.Act(z.t, id, lab.Args{"os-stop": nil}, "SHUTOFF")
	return id
}

func (z zone) args(more ...lab.Args) lab.Args {
	return z.Connection().With(lab.Args{"host": z.source, "poll_interval": 0.5, "wait_timeout": 300}).With(more...)
}

func (z zone) drain(more ...lab.Args) lab.Result {
	return lab.Execute(z.t, novacomputedrain.Module, z.args(more...))
}

func (z zone) setStatus(host, status string) {
	z.Compute(z.t, http.MethodPut, "os-services/"+status, lab.Args{"host": host, "binary": "nova-compute"})
}

// logged gives a log_file option, and a function that waits until the log has a text.
func logged(t *testing.T) (lab.Args, func(text string)) {
	log := lab.WriteFile(t, filepath.Join(t.TempDir(), "log"), "")
	return lab.Args{"log_file": log}, func(text string) {
		t.Helper()
		lab.Eventually(t, "the log has "+text, func() bool { return strings.Contains(lab.ReadFile(t, log), text) })
	}
}

func TestDrainKeepsEveryPowerState(t *testing.T) {
	t.Parallel()
	z := newZone(t, "power", "power-other")
	// Four servers make two pages.
	running, paused, stopped, second := z.boot("a"), z.boot("b"), z.bootStopped("c"), z.boot("d")
	z.Act(t, paused, lab.Args{"pause": nil}, "PAUSED")
	toTarget := lab.Args{"target_host": z.target, "max_parallel": 2}

	z.drain(toTarget, lab.CheckMode, lab.DiffMode).Changed(t).Expect(t, lab.Args{
		"ops.#.op":          []string{"disable", "live_migrate", "live_migrate", "cold_migrate", "confirm", "live_migrate"},
		"moved.#.migration": []string{"live", "live", "cold", "live"}, "left": []string{},
		"diff.before.servers.#": 4, "diff.after": lab.Args{"status": "disabled", "disabled_reason": defaultReason, "servers": []string{}},
	})
	equal(t, "the status after check mode", z.Service(t, z.source).Get("status").Str, "enabled")

	leave := toTarget.With(lab.Args{"stopped_servers": "leave", "reason": " Kernel: 6.1 → 6.12\n"})
	z.drain(leave).Changed(t).Expect(t, lab.Args{
		"moved.#.id": []string{running, paused, second}, "moved.#.status": []string{"ACTIVE", "PAUSED", "ACTIVE"}, "moved.0.to": z.target,
		"left.#.id": []string{stopped}, "left.0.cause": "stopped", "disabled_reason": "Kernel: 6.1 → 6.12",
	})
	z.drain(leave).Unchanged(t).Expect(t, lab.Args{"moved": []string{}, "left.#.id": []string{stopped}, "warnings": nil})

	result := z.drain(toTarget).Changed(t).Expect(t, lab.Args{"ops.#.op": []string{"cold_migrate", "confirm"}, "moved.#.status": []string{"SHUTOFF"}, "left": []string{}})
	contains(t, result.Get("warnings").Raw, "already disabled", "Kernel: 6.1")
	for id, status := range map[string]string{running: "ACTIVE", paused: "PAUSED", stopped: "SHUTOFF", second: "ACTIVE"} {
		equal(t, "the server", z.Where(t, id), status+" on "+z.target)
		equal(t, "its migrations", len(z.Migrations(t, id)), 1)
	}

	proxy := lab.NewProxy(t)
	z.drain(z.Through(t, proxy)).Unchanged(t)
	// The login, services, hypervisors, two pages of migrations, servers and allocations.
	equal(t, "requests of an unchanged drain", len(proxy.Requests()), 7)
}

func TestDrainRefusesWrongHostsBeforeAnyWrite(t *testing.T) {
	t.Parallel()
	z := newZone(t, "typo")
	z.boot("a")
	z.setStatus(z.target, "disable")
	for name, test := range map[string]struct {
		args        lab.Args
		op, message string
	}{
		"the hypervisor's name": {lab.Args{"host": z.source + ".example.org"}, "lookup", "must match exactly, and it has typo-source"},
		"a slip":                {lab.Args{"host": "typo-suorce"}, "lookup", "it has typo-source"},
		"a query in the name":   {lab.Args{"host": z.source + "&host=x"}, "lookup", "no nova-compute service"},
		"an unknown target":     {lab.Args{"target_host": "TYPO-target"}, "validate", "target_host: nova has no nova-compute service"},
		"a disabled target":     {lab.Args{"target_host": z.target}, "validate", "is disabled with no reason"},
		"itself as the target":  {lab.Args{"target_host": z.source}, "args", "target_host is the host to drain"},
		"too long a reason":     {lab.Args{"reason": strings.Repeat("é", 256)}, "args", "256 characters"},
	} {
		t.Run(name, func(t *testing.T) {
			lab.Execute(t, novacomputedrain.Module, z.args(test.args)).Failed(t, test.op, test.message).Expect(t, lab.Args{"changed": false})
		})
	}
}

func TestDrainWithNowhereToGo(t *testing.T) {
	t.Parallel()
	z := newZone(t, "full")
	running, stopped, suspended := z.boot("a"), z.bootStopped("b"), z.boot("c")
	z.Act(t, suspended, lab.Args{"suspend": nil}, "SUSPENDED")
	z.setStatus(z.target, "disable")

	result := z.drain().Failed(t, "wait", "is not drained", "No valid host", "SUSPENDED").Expect(t, lab.Args{
		"changed": true, "diagnosis.cause": "servers_left", "moved": []string{},
		"left.#.id": []string{running, stopped, suspended}, "left.#.cause": []string{"migration_failed", "migration_failed", "unmovable"},
	})
	for i, id := range []string{running, stopped} {
		contains(t, result.Get("left").Array()[i].Get("reason").Str, "No valid host")
		equal(t, "its migrations", z.Migrations(t, id), []string{"error"})
	}
	equal(t, "the host", z.Service(t, z.source).Get("status").Str, "disabled")
}

func TestDrainGoesOnAfterAMigrationFailsHalfWay(t *testing.T) {
	t.Parallel()
	z := newZone(t, "half")
	failing, other := z.boot("a"), z.boot("b")
	z.Script(t, failing, openstacklab.Fail)
	z.drain().Failed(t, "wait", `ended as "failed"`, "look for req-").Expect(t, lab.Args{
		"moved.#.id": []string{other}, "left.#.id": []string{failing}, "left.0.cause": "migration_failed", "left.0.status": "ACTIVE",
	})
	z.drain().Changed(t).Expect(t, lab.Args{"moved.#.id": []string{failing}})
	equal(t, "its migrations", z.Migrations(t, failing), []string{"completed", "failed"})
}

func TestDrainSeesServersComeAndGo(t *testing.T) {
	t.Parallel()
	z := newZone(t, "churn")
	first, moving, queued := z.boot("a"), z.boot("b"), z.boot("c")
	z.Script(t, first, openstacklab.Hold)
	z.Script(t, moving, openstacklab.Hold)
	log, awaitLog := logged(t)
	finish := lab.Background(t, novacomputedrain.Module, z.args(log))

	awaitLog("0 moved, 3 to go; a: live migration running 45%")
	equal(t, "migrations beyond max_parallel", z.Migrations(t, moving), nil)
	z.Compute(t, http.MethodDelete, "servers/"+queued, nil)
	// The scheduler puts no server on a disabled host, even if it is told to.
	z.setStatus(z.source, "enable")
	late := z.boot("d")
	z.setStatus(z.source, "disable")
	z.Script(t, first, openstacklab.Finish)
	awaitLog("b: live migration running")
	z.Compute(t, http.MethodDelete, "servers/"+moving, nil)
	awaitLog("d: live migration")
	z.Script(t, moving, openstacklab.Fail)

	finish().Changed(t).Expect(t, lab.Args{"moved.#.id": []string{first, late}, "left": []string{}})
}

func TestRerunAdoptsTheMigrationOfAStoppedDrain(t *testing.T) {
	t.Parallel()
	z := newZone(t, "stop")
	held, waiting := z.boot("a"), z.bootStopped("b")
	z.Script(t, held, openstacklab.Hold)
	log, awaitLog := logged(t)
	stopped := lab.Spawn(t, "nova_compute_drain", z.args(log))
	awaitLog("running 45%")
	lab.Must(t, stopped.Process.Signal(syscall.SIGTERM))
	unfinished := lab.Args{"failed": true, "left.#.id": []string{held, waiting}, "left.#.cause": []string{"migrating", "not_started"}}
	stopped.Result(t).Expect(t, unfinished).Expect(t, lab.Args{"changed": true, "diagnosis.cause": "cancelled"})

	z.drain(lab.Args{"server_timeout": 1}).Failed(t, "wait", "still running after server_timeout").Expect(t, unfinished).Expect(t, lab.Args{"changed": false})

	log, awaitLog = logged(t)
	finish := lab.Background(t, novacomputedrain.Module, z.args(log))
	awaitLog("running")
	z.Script(t, held, openstacklab.Finish)
	finish().Changed(t).Expect(t, lab.Args{"ops.#.op": []string{"cold_migrate", "confirm"}, "moved.#.id": []string{held, waiting}})
	equal(t, "its migrations", z.Migrations(t, held), []string{"completed"})
}

// meetingOfTwo gives a function whose first call waits for its second.
func meetingOfTwo() func() {
	meeting := make(chan struct{})
	return func() {
		select {
		case meeting <- struct{}{}:
		case <-meeting:
		case <-time.After(20 * time.Second):
		}
	}
}

func TestTwoDrainsAtOnce(t *testing.T) {
	t.Parallel()
	z := newZone(t, "twice")
	running, stopped := z.boot("a"), z.bootStopped("b")
	z.Script(t, running, openstacklab.Hold)
	// Both ask for each migration at the same moment.
	meetings := map[string]func(){`"os-migrateLive"`: meetingOfTwo(), `"migrate"`: meetingOfTwo()}
	proxy := lab.NewProxy(t)
	proxy.Reset(func(r lab.Request) lab.Fault {
		for action, meet := range meetings {
			if strings.Contains(r.Body, action) {
				meet()
			}
		}
		return lab.Pass
	})
	args := z.args(z.Through(t, proxy), lab.Args{"poll_interval": 1})
	oneLog, awaitOne := logged(t)
	otherLog, awaitOther := logged(t)
	one, other := lab.Background(t, novacomputedrain.Module, args.With(oneLog)), lab.Background(t, novacomputedrain.Module, args.With(otherLog))
	awaitOne("running")
	awaitOther("running")
	z.Script(t, running, openstacklab.Finish)
	for _, result := range []lab.Result{one(), other()} {
		result.Expect(t, lab.Args{"failed": false, "moved.0.id": running, "left": []string{}})
	}
	equal(t, "the live migrations", z.Migrations(t, running), []string{"completed"})
	equal(t, "the cold migrations", z.Migrations(t, stopped), []string{"confirmed"})
	equal(t, "confirmations", count(proxy, func(r lab.Request) bool { return strings.Contains(r.Body, "confirmResize") }), 1)
	equal(t, "the stopped server", z.Where(t, stopped), "SHUTOFF on "+z.target)
}

func TestDrainConfirmsOnlyColdMigrationsOffTheHost(t *testing.T) {
	t.Parallel()
	z := newZone(t, "confirm")
	resized, migrated, incoming := z.boot("a"), z.boot("b"), z.Boot(t, "c", z.name, z.target)
	z.Act(t, resized, lab.Args{"resize": lab.Args{"flavorRef": openstacklab.LargeFlavor}}, "VERIFY_RESIZE")
	z.Act(t, migrated, lab.Args{"migrate": nil}, "VERIFY_RESIZE")
	z.Act(t, incoming, lab.Args{"migrate": nil}, "VERIFY_RESIZE")

	z.drain().Failed(t, "wait", "change of flavor", "to this host").Expect(t, lab.Args{
		"ops.#.op": []string{"disable", "confirm"}, "moved.#.id": []string{migrated}, "moved.0.status": "ACTIVE",
		"left.#.id": []string{incoming, resized}, "left.#.cause": []string{"unconfirmed", "unconfirmed"},
	})
	equal(t, "the resize", z.Migrations(t, resized), []string{"finished"})
	equal(t, "the incoming migration", z.Migrations(t, incoming), []string{"finished"})
}

func TestAHostWithAnAllocationIsNotEmpty(t *testing.T) {
	t.Parallel()
	const host, consumer = "leak-alias", "11111111-2222-4333-8444-555555555555"
	z := newZone(t, "leak", host)
	provider := z.CallPlacement(t, http.MethodGet, "resource_providers?name=saila-kael", nil).Get("resource_providers.0.uuid").Str
	z.CallPlacement(t, http.MethodPut, "allocations/"+consumer, lab.Args{"allocations": []lab.Args{{"resource_provider": lab.Args{"uuid": provider}, "resources": lab.Args{"VCPU": 1}}}})
	z.drain(lab.Args{"host": host, "server_timeout": 1}).Failed(t, "wait", consumer, "placement audit").Expect(t, lab.Args{"left.#.cause": []string{"allocation"}})

	log, awaitLog := logged(t)
	finish := lab.Background(t, novacomputedrain.Module, z.args(log, lab.Args{"host": host}))
	awaitLog("allocation")
	z.setStatus(host, "enable")
	z.CallPlacement(t, http.MethodDelete, "allocations/"+consumer, nil)
	finish().Failed(t, "wait", "was enabled by someone else").Expect(t, lab.Args{"diagnosis.cause": "host_enabled", "left": []string{}})
}

func TestALostReplyStartsNoSecondMigration(t *testing.T) {
	t.Parallel()
	z := newZone(t, "lost")
	running, stopped := z.boot("a"), z.bootStopped("b")
	proxy := lab.NewProxy(t)
	proxy.Reset(func(r lab.Request) lab.Fault {
		if isWrite(r) {
			return lab.DropReply
		}
		return lab.Pass
	})
	z.drain(z.Through(t, proxy)).Changed(t).Expect(t, lab.Args{
		"ops.#.outcome": []string{"applied", "applied", "applied", "applied"}, "moved.#.id": []string{running, stopped},
	})
	equal(t, "writes", count(proxy, isWrite), 4)
}

func TestThePlanFor500ServersIsSmall(t *testing.T) {
	t.Parallel()
	model := openstacklab.NewModel(t, 2000)
	model.AddServers(500, "ACTIVE")
	result, peak := lab.PeakMemory(t, "nova_compute_drain", model.Connection.With(lab.CheckMode, lab.Args{"host": model.Hosts[0]}))
	result.Changed(t).Expect(t, lab.Args{"moved.#": 500})
	expectSmall(t, peak)
}

func expectSmall(t *testing.T, peak int64) {
	t.Helper()
	t.Logf("the peak is %d MB", peak/1e6)
	if peak > 100e6 {
		t.Error("that is over 100 MB")
	}
}
