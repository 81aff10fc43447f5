package openstack_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"settle/modules/nova_compute_drain"
	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

// modelled is a stand-in with a host to drain, a spare one, and the one that takes the servers.
type modelled struct {
	*openstacklab.Model
	t              *testing.T
	source, target string
}

func newModelled(t *testing.T) modelled {
	t.Parallel()
	model := openstacklab.NewModel(t, 3)
	return modelled{model, t, model.Hosts[0], model.Hosts[2]}
}

func (m modelled) args(more ...lab.Args) lab.Args {
	return lab.Args{"host": m.source, "poll_interval": 0.02, "wait_timeout": 15}.With(more...)
}

func (m modelled) drain(more ...lab.Args) lab.Result {
	return lab.Execute(m.t, novacomputedrain.Module, m.Connection.With(m.args(more...)))
}

func (m modelled) add(name string, outcomes ...openstacklab.Outcome) string {
	return m.AddServer(openstacklab.ModelServer{Name: name, Outcomes: outcomes})
}

func (m modelled) addWith(name, status string, specs map[string]string) string {
	return m.AddServer(openstacklab.ModelServer{Name: name, Status: status, Specs: specs})
}

// addGone makes a server on the target, and a day-old record of its migration off the source.
func (m modelled) addGone(name, kind, status string) (server, migration string) {
	server = m.AddServer(openstacklab.ModelServer{Name: name, Host: m.target})
	return server, m.AddMigration(openstacklab.PastMigration{
		Server: server, Type: kind, Status: status, From: m.source, To: m.target, Age: 24 * time.Hour,
	})
}

func warns(t *testing.T, result lab.Result, phrases ...string) {
	t.Helper()
	contains(t, result.Get("warnings").Raw, phrases...)
}

func TestDrainStopsAtTheFirstServerThatItBreaks(t *testing.T) {
	m := newModelled(t)
	for _, name := range []string{"a", "b", "c"} {
		m.add(name, openstacklab.BreaksServer)
	}
	lenient := lab.Args{"max_parallel": 3, "max_attempts": 2, "cold_fallback": "if_failed", "leave_statuses": "ERROR"}
	m.drain(lenient).Failed(t, "wait", "was ACTIVE and is now in ERROR", "Unable to establish connection").Expect(t, lab.Args{
		"diagnosis.cause": "server_broken", "ops.#.op": []string{"disable", "live_migrate"},
		"left.#.cause": []string{"migration_failed", "not_started", "not_started"}, "left.#.status": []string{"ERROR", "ACTIVE", "ACTIVE"},
	})
}

func TestABrokenDrainStillEndsTheMovesUnderWay(t *testing.T) {
	m := newModelled(t)
	m.add("a")
	m.add("b", openstacklab.BreaksServer)
	m.addWith("c", "SHUTOFF", nil)
	m.add("d")
	m.drain(lab.Args{"max_parallel": 2}).Failed(t, "wait", "now in ERROR").Expect(t, lab.Args{
		"moved.#.status": []string{"ACTIVE", "SHUTOFF"}, "left.#.cause": []string{"migration_failed", "not_started"},
	})
}

func TestDrainRefusesBareMetal(t *testing.T) {
	m := newModelled(t)
	m.SetHost(0, openstacklab.ModelHost{HypervisorType: "ironic"})
	m.add("a")
	for _, cellDown := range []bool{false, true} {
		m.SetHost(1, openstacklab.ModelHost{InDownCell: cellDown})
		for _, mode := range []lab.Args{lab.CheckMode, nil} {
			m.drain(mode).Failed(t, "validate", "ironic", "nova_compute_service").Expect(t, lab.Args{"changed": false})
		}
	}
}

func TestAServerThatIsStillListedHasNotMoved(t *testing.T) {
	m := newModelled(t)
	ghost := m.add("ghost", openstacklab.StaysBehind)
	log, awaitLog := logged(t)
	finish := lab.Background(t, novacomputedrain.Module, m.Connection.With(m.args(log, lab.Args{"max_attempts": 2})))
	awaitLog("live migration completed")
	m.ResetState(ghost)
	finish().Failed(t, "wait", "still lists it on this host").Expect(t, lab.Args{
		"moved": []string{}, "left.#.id": []string{ghost}, "ops.#.op": []string{"disable", "live_migrate"},
	})
}

func TestDrainReplacesNovasOwnDisable(t *testing.T) {
	m := newModelled(t)
	m.SetHost(0, openstacklab.ModelHost{DisabledReason: "AUTO: Connection to libvirt lost: 1"})
	for _, mode := range []lab.Args{lab.CheckMode, nil} {
		m.drain(mode).Changed(t).Expect(t, lab.Args{"ops.#.op": []string{"disable"}, "disabled_reason": defaultReason})
	}
	m.drain().Unchanged(t).Expect(t, lab.Args{"warnings": nil})
}

func TestStaleMigrationsHoldNothingUp(t *testing.T) {
	m := newModelled(t)
	_, live := m.addGone("old", "live-migration", "running")
	_, evacuation := m.addGone("lost", "evacuation", "accepted")
	// Its owner's later resize must not be taken for the drain's to confirm.
	resized := m.AddServer(openstacklab.ModelServer{Name: "resized", Status: "VERIFY_RESIZE", Host: m.target})
	hidden := m.AddMigration(openstacklab.PastMigration{Server: resized, Type: "migration", Status: "confirming", From: m.source, To: m.target})
	m.AddMigration(openstacklab.PastMigration{Server: resized, Type: "resize", Status: "finished", From: m.target, To: m.target})
	app := m.add("app")
	for _, mode := range []lab.Args{lab.CheckMode, nil} {
		result := m.drain(mode).Changed(t).Expect(t, lab.Args{"moved.#.id": []string{app}, "left": []string{}})
		warns(t, result, live, "24 hours ago", evacuation, hidden)
	}
	warns(t, m.drain().Unchanged(t), live)
}

func TestAMigrationThatCanNoLongerBeConfirmed(t *testing.T) {
	m := newModelled(t)
	reset, _ := m.addGone("reset", "migration", "finished")
	app := m.add("app")
	for _, mode := range []lab.Args{lab.CheckMode, nil} {
		warns(t, m.drain(mode).Changed(t).Expect(t, lab.Args{
			"moved.#.id": []string{app}, "left.#.id": []string{reset}, "left.0.name": "reset", "left.0.cause": "unconfirmable",
		}), "can no longer be confirmed")
	}
}

func TestAnUnconfirmedResizeIsNamed(t *testing.T) {
	m := newModelled(t)
	id := m.AddServer(openstacklab.ModelServer{Name: "db", Status: "VERIFY_RESIZE", Host: m.target})
	m.AddMigration(openstacklab.PastMigration{Server: id, Type: "resize", Status: "finished", From: m.source, To: m.target})
	named := lab.Args{"left.#.name": []string{"db"}, "left.0.project_id": "2", "left.0.status": "VERIFY_RESIZE", "left.0.cause": "unconfirmed"}
	m.drain(lab.CheckMode).Expect(t, named)
	m.drain().Failed(t, "wait", "db (").Expect(t, named)
}

func TestDrainBesideADownCell(t *testing.T) {
	m := newModelled(t)
	m.SetHost(1, openstacklab.ModelHost{InDownCell: true})
	m.SetHost(0, openstacklab.ModelHost{Node: "alias"})
	m.drain().Failed(t, "lookup", "a cell is down").Expect(t, lab.Args{"changed": false, "diagnosis.cause": "cell_down"})

	// A server names the hypervisor, and later its migration does.
	app := m.add("app")
	m.drain().Changed(t).Expect(t, lab.Args{"moved.#.id": []string{app}})
	m.LeakAllocation("stray")
	m.drain(lab.Args{"server_timeout": 1}).Failed(t, "wait", "stray")
}

func TestServersThatMayStay(t *testing.T) {
	m := newModelled(t)
	statuses := []string{"ERROR", "PAUSED", "RESCUE", "SHELVED", "SHUTOFF", "SUSPENDED"}
	for _, status := range statuses {
		m.addWith(status, status, nil)
	}
	byID, app := m.add("twin"), m.add("twin")
	m.add("pet")
	warns(t, m.drain(lab.CheckMode), "add ERROR to leave_statuses")
	m.drain(lab.Args{"leave_servers": "twin"}).Failed(t, "validate", byID, app).Expect(t, lab.Args{"changed": false})
	m.drain(lab.Args{"leave_statuses": "ACTIVE"}).Failed(t, "args", "must be one of")

	leave := lab.Args{"leave_statuses": statuses, "leave_servers": []string{byID, "pet", "on another host"}}
	stayed := lab.Args{`left.#(cause=="allowed")#|#`: 8, "left.#": 8, "warnings": nil}
	for _, mode := range []lab.Args{lab.CheckMode, nil} {
		m.drain(leave, mode).Changed(t).Expect(t, stayed).Expect(t, lab.Args{"moved.#.id": []string{app}})
	}
	m.drain(leave).Unchanged(t).Expect(t, stayed)
}

func TestLeakedAllocations(t *testing.T) {
	m := newModelled(t)
	retried, failed := m.addGone("retried", "live-migration", "error")
	m.AddMigration(openstacklab.PastMigration{Server: retried, Type: "live-migration", Status: "completed", From: m.source, To: m.target})
	evacuated, _ := m.addGone("evacuated", "evacuation", "done")
	_, stale := m.addGone("old", "live-migration", "running")
	for _, consumer := range []string{failed, evacuated, stale} {
		m.LeakAllocation(consumer)
	}
	for _, mode := range []lab.Args{lab.CheckMode, nil, nil} {
		result := m.drain(mode).Expect(t, lab.Args{"failed": false, "left.#.cause": []string{"leaked", "leaked", "leaked"}})
		warns(t, result, "failed live-migration "+failed, "was evacuated", stale)
	}

	m.LeakAllocation("unknown")
	m.LeakAllocation(m.addWith("binned", "SOFT_DELETED", nil))
	m.drain(lab.Args{"server_timeout": 1}).Failed(t, "wait", "binned", "SOFT_DELETED", "no such server", "allow_leaked_allocations")
	warns(t, m.drain(lab.Args{"allow_leaked_allocations": true}).Unchanged(t).Expect(t, lab.Args{"left.#": 5}), "unknown", "binned")
}

func TestDrainNamesTheGroupInTheWay(t *testing.T) {
	m := newModelled(t)
	elsewhere := func(host string) string { return m.AddServer(openstacklab.ModelServer{Host: host}) }
	m.AddGroup("pair", "affinity", m.add("a"), m.add("b"))
	m.AddGroup("spread", "anti-affinity", m.add("c"), elsewhere(m.Hosts[1]), elsewhere(m.target))
	m.AddGroup("roomy", "anti-affinity", m.add("d"), elsewhere(m.Hosts[1]))
	m.AddGroup("soft", "soft-affinity", m.add("e"), m.add("f"))
	m.AddGroup("split", "affinity", m.add("g"), elsewhere(m.target))
	for _, mode := range []lab.Args{lab.CheckMode, nil} {
		result := m.drain(mode).Expect(t, lab.Args{"moved.#.name": []string{"d", "e", "f", "g"}, "left.#.name": []string{"a", "b", "c"}})
		contains(t, result.Get("left.1.reason").Str, "pair", "policy affinity")
		contains(t, result.Get("left.2.reason").Str, "spread", "policy anti-affinity")
	}
}

func TestDrainNamesTheZoneInTheWay(t *testing.T) {
	m := newModelled(t)
	m.SetHost(0, openstacklab.ModelHost{Zone: "east"})
	m.SetHost(1, openstacklab.ModelHost{Zone: "east"})
	m.AddServer(openstacklab.ModelServer{Name: "pinned", Pinned: true})
	m.add("free")
	m.drain(lab.CheckMode).Expect(t, lab.Args{"moved.#": 2, "warnings": nil})
	toTarget := lab.Args{"target_host": m.target}
	for _, mode := range []lab.Args{lab.CheckMode, nil} {
		result := m.drain(toTarget, mode).Expect(t, lab.Args{"moved.#.name": []string{"free"}, "left.#.name": []string{"pinned"}})
		contains(t, result.Get("left.0.reason").Str, "pinned to the zone east", "target_host")
	}
	m.UseOldRelease()
	warns(t, m.drain(toTarget, lab.CheckMode).Expect(t, lab.Args{"moved.#": 1}), "may be pinned to the zone east")
}

func TestServersThatCannotGoLive(t *testing.T) {
	m := newModelled(t)
	m.addWith("gpu", "ACTIVE", map[string]string{"pci_passthrough:alias": "a100:1"})
	m.addWith("modern", "ACTIVE", map[string]string{"hw:tpm_version": "2.0", "hw:tpm_secret_security": "host"})
	m.addWith("paused", "PAUSED", map[string]string{"hw:tpm_version": "2.0"})
	m.addWith("tpm", "ACTIVE", map[string]string{"hw:tpm_version": "2.0"})
	m.add("unlucky", openstacklab.RollsBack, openstacklab.RollsBack, openstacklab.RollsBack)

	warns(t, m.drain(lab.CheckMode).Expect(t, lab.Args{"left.#.name": []string{"paused", "tpm"}}), "gpu (", "PCI device", "cold_fallback")
	m.drain().Failed(t, "wait", "PCI device", "cold_fallback").Expect(t, lab.Args{"moved.#.name": []string{"modern"}})

	ifRefused := lab.Args{"cold_fallback": "if_refused"}
	m.drain(ifRefused, lab.CheckMode).Expect(t, lab.Args{`moved.#(name=="tpm").migration`: "cold", "left.#.name": []string{"paused"}})
	warns(t, m.drain(ifRefused).Failed(t, "wait").Expect(t, lab.Args{
		"moved.#.migration": []string{"cold", "cold"}, "moved.#.status": []string{"ACTIVE", "ACTIVE"}, "left.#.name": []string{"paused", "unlucky"},
	}), "gpu (", "tpm (", "restarted")

	m.drain(lab.Args{"cold_fallback": "if_failed", "leave_statuses": "PAUSED"}).Changed(t).Expect(t, lab.Args{
		"ops.#.op": []string{"live_migrate", "cold_migrate", "confirm"}, "moved.#.name": []string{"unlucky"},
	})
}

func TestAFailedColdFallbackGivesBothReasons(t *testing.T) {
	m := newModelled(t)
	m.AddGroup("pair", "affinity", m.addWith("tpm", "ACTIVE", map[string]string{"hw:tpm_version": "2.0"}))
	m.drain(lab.Args{"cold_fallback": "if_refused"}).Failed(t, "wait", "vTPM", "Nor did it move cold: No valid host", "pair")
}

func TestDrainTriesAgain(t *testing.T) {
	m := newModelled(t)
	m.add("a", openstacklab.RollsBack, openstacklab.RollsBack, openstacklab.RollsBack)
	m.add("b", openstacklab.RollsBack)
	m.drain(lab.Args{"max_attempts": 2}).Failed(t, "wait", "2 attempts").Expect(t, lab.Args{
		"ops.#": 5, "moved.#.name": []string{"b"}, "left.#.name": []string{"a"}, "left.0.cause": "migration_failed",
	})
}

func TestWhatHappensAtServerTimeout(t *testing.T) {
	for name, test := range map[string]struct{ args, want lab.Args }{
		"leave": {nil, lab.Args{"ops.#": 2, "left.#.cause": []string{"migrating", "not_started"}}},
		"force": {lab.Args{"on_server_timeout": "force_complete"}, lab.Args{"failed": false, "ops.2.op": "force_complete", "moved.#": 2}},
		"abort": {lab.Args{"on_server_timeout": "abort"}, lab.Args{
			"ops.2.op": "abort", "moved.#.name": []string{"b"}, "left.#.cause": []string{"migration_failed"}, "left.0.status": "ACTIVE",
		}},
		"abort, and try again": {lab.Args{"on_server_timeout": "abort", "max_attempts": 2}, lab.Args{"failed": false, "moved.#.name": []string{"b", "a"}}},
	} {
		t.Run(name, func(t *testing.T) {
			m := newModelled(t)
			m.add("a", openstacklab.NeverEnds)
			m.add("b")
			// Each write's reply is lost, and none may be sent twice.
			proxy := lab.NewProxy(t)
			proxy.Reset(func(r lab.Request) lab.Fault {
				if isWrite(r) {
					return lab.DropReply
				}
				return lab.Pass
			})
			result := m.drain(m.Through(t, proxy), lab.Args{"server_timeout": 1}, test.args).Expect(t, test.want)
			equal(t, "writes", int64(count(proxy, isWrite)), result.Get(`ops.#(outcome=="applied")#|#`).Int())
		})
	}
}

func TestNovaForcesNoPausedServer(t *testing.T) {
	m := newModelled(t)
	m.AddServer(openstacklab.ModelServer{Status: "PAUSED", Outcomes: []openstacklab.Outcome{openstacklab.NeverEnds}})
	m.drain(lab.Args{"server_timeout": 1, "on_server_timeout": "force_complete"}).Failed(t, "wait", "vm_state paused").Expect(t, lab.Args{
		"ops.#.outcome": []string{"applied", "applied", "failed"}, "left.#.cause": []string{"migrating"},
	})
}

func TestNoMigrationStartsOnASilentHost(t *testing.T) {
	m := newModelled(t)
	m.add("a")
	m.SetHost(0, openstacklab.ModelHost{Silent: true})
	// nova stores the disable, and then waits in vain for nova-compute.
	proxy := lab.NewProxy(t)
	proxy.Reset(lab.Once(lab.DropReply, func(r lab.Request) bool {
		if isWrite(r) {
			time.Sleep(2 * time.Second)
		}
		return isWrite(r)
	}))
	log, awaitLog := logged(t)
	finish := lab.Background(t, novacomputedrain.Module, m.Through(t, proxy).With(m.args(log)))
	awaitLog("waiting for a heartbeat")
	m.SwitchOff()
	finish().Failed(t, "wait", "no heartbeat").Expect(t, lab.Args{
		"diagnosis.cause": "no_heartbeat", "ops.#.op": []string{"disable"}, "left.#.cause": []string{"not_started"},
	})
}

func TestARerunWaitsForALateHeartbeat(t *testing.T) {
	m := newModelled(t)
	m.add("a")
	m.SetHost(0, openstacklab.ModelHost{Silent: true, DisabledReason: defaultReason})
	m.drain(lab.Args{"wait_timeout": 1}).Failed(t, "wait").Expect(t, lab.Args{"changed": false, "diagnosis.cause": "no_heartbeat"})
	log, awaitLog := logged(t)
	finish := lab.Background(t, novacomputedrain.Module, m.Connection.With(m.args(log)))
	awaitLog("waiting for a heartbeat")
	m.SetHost(0, openstacklab.ModelHost{})
	finish().Changed(t).Expect(t, lab.Args{"moved.#": 1})
}

func TestADrainThatMayNotReadHasACause(t *testing.T) {
	t.Parallel()
	connection := openstacklab.StandIn(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	lab.Execute(t, novacomputedrain.Module, connection.With(lab.Args{"host": "any"})).Failed(t, "lookup", "403").Expect(t, lab.Args{"diagnosis.cause": "forbidden"})
}

func TestTheLastServersMoveIsShown(t *testing.T) {
	m := newModelled(t)
	m.add("web3", openstacklab.NeverEnds)
	task := lab.StartWorker(t).Begin(t, "nova_compute_drain", m.Connection.With(m.args(lab.Args{
		"_settle_progress": true, "server_timeout": 2.5, "on_server_timeout": "force_complete",
	})))
	task.Result(t).Changed(t)
	contains(t, strings.Join(task.Progress(), "\n"), m.source+": web3 has moved to "+m.target)
}
