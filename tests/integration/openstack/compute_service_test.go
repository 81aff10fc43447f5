package openstack_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"settle/modules/nova_compute_service"
	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

var neutron = lab.Shared(func(t lab.T) *openstacklab.Neutron { return openstacklab.StartNeutron(t, cloud(t).Keystone) })

func (z zone) service(state string, more ...lab.Args) lab.Result {
	return lab.Execute(z.t, novacomputeservice.Module, z.Connection().With(lab.Args{"host": z.source, "state": state}).With(more...))
}

func TestOnlyTheOwnerOfADisableUndoesIt(t *testing.T) {
	t.Parallel()
	z := newZone(t, "owner")
	standing := func() string { return z.Service(t, z.source).Get("[status,disabled_reason]").Raw }
	theirs, force := lab.Args{"reason": "Bad DIMM"}, lab.Args{"force": true}

	z.service("enabled").Unchanged(t)
	z.service("disabled", lab.CheckMode, lab.DiffMode).Changed(t).Expect(t, lab.Args{"diff.after.disabled_reason": defaultReason})
	z.service("disabled", theirs).Changed(t).Expect(t, lab.Args{"service.status": "disabled"})
	z.service("disabled", theirs).Unchanged(t).Expect(t, lab.Args{"warnings": nil})
	contains(t, z.service("disabled").Unchanged(t).Get("warnings").Raw, "Bad DIMM")
	for _, mode := range []lab.Args{lab.CheckMode, nil} {
		z.service("enabled", mode).Failed(t, "validate", "Bad DIMM", "force: true").Expect(t, nothingWritten).
			Expect(t, lab.Args{"diagnosis.cause": "disabled_by_another", "service.status": "disabled"})
	}
	equal(t, "the service", standing(), `["disabled","Bad DIMM"]`)
	z.service("enabled", force).Changed(t)

	z.drain().Changed(t)
	z.service("enabled").Changed(t).Expect(t, lab.Args{"op": "enable"})
	equal(t, "the service", standing(), `["enabled",null]`)
	z.service("disabled", lab.Args{"host": "Owner-Source"}).Failed(t, "lookup", "it has owner-source")
}

func TestADisableByNovaIsNobodysClaim(t *testing.T) {
	t.Parallel()
	const automatic = "AUTO: Connection to libvirt lost: 1"
	z := newZone(t, "auto")
	loseLibvirt := func() {
		z.Compute(t, http.MethodPut, "os-services/disable-log-reason", lab.Args{"host": z.source, "binary": "nova-compute", "disabled_reason": automatic})
	}
	loseLibvirt()
	for _, mode := range []lab.Args{lab.CheckMode, nil} {
		z.service("disabled", mode, lab.DiffMode).Changed(t).
			Expect(t, lab.Args{"diff.before.disabled_reason": automatic, "diff.after.disabled_reason": defaultReason})
	}
	equal(t, "the reason", z.Service(t, z.source).Get("disabled_reason").Str, defaultReason)
	z.service("disabled", lab.Args{"reason": "AUTO: patching"}).Failed(t, "args", "nova would enable the host by itself")

	loseLibvirt()
	contains(t, z.service("enabled").Changed(t).Get("warnings").Raw, automatic)
}

func TestEnablingAHostThatTakesNoServersWarns(t *testing.T) {
	t.Parallel()
	z := newZone(t, "forced")
	z.service("disabled").Changed(t)
	z.Compute(t, http.MethodPut, "os-services/force-down", lab.Args{"host": z.source, "binary": "nova-compute", "forced_down": true})
	z.service("disabled").Unchanged(t).Expect(t, lab.Args{"warnings": nil})
	for _, result := range []lab.Result{z.service("enabled", lab.CheckMode).Changed(t), z.service("enabled").Changed(t), z.service("enabled").Unchanged(t)} {
		contains(t, result.Get("warnings").Raw, "forced down", "takes no servers")
	}

	target := lab.Args{"host": z.target}
	z.service("enabled", target).Unchanged(t).Expect(t, lab.Args{"warnings": nil})
	z.SwitchOff(t, z.target)
	contains(t, z.service("enabled", target).Unchanged(t).Get("warnings").Raw, "is down", "takes no servers")
}

func TestRemovingAHostNamesItsAggregates(t *testing.T) {
	t.Parallel()
	neutron(t)
	z := newZone(t, "east")
	gpu := z.Compute(t, http.MethodPost, "os-aggregates", lab.Args{"aggregate": lab.Args{"name": "gpu"}}).Get("aggregate.id").String()
	z.Compute(t, http.MethodPost, "os-aggregates/"+gpu+"/action", lab.Args{"add_host": lab.Args{"host": z.source}})
	z.SwitchOff(t, z.source)
	for _, mode := range []lab.Args{lab.CheckMode, nil} {
		result := z.service("absent", mode, lab.DiffMode).Changed(t).Expect(t, lab.Args{
			"aggregates": []string{"east", "gpu"}, "availability_zone": "east",
			"diff.before.aggregates": []string{"east", "gpu"}, "diff.before.availability_zone": "east",
		})
		contains(t, result.Get("warnings").Raw, "east, gpu", "add it")
	}
	equal(t, "the hosts of gpu", z.Compute(t, http.MethodGet, "os-aggregates/"+gpu, nil).Get("aggregate.hosts").Raw, "[]")
	z.service("absent").Unchanged(t).Expect(t, lab.Args{"aggregates": []string{}, "availability_zone": "", "warnings": nil})
}

func TestRemovingAHostNeedsNoRightToReadAggregates(t *testing.T) {
	t.Parallel()
	connection := openstacklab.StandIn(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/os-aggregates") {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = io.WriteString(w, `{"services": [{"id": "1", "host": "h", "binary": "nova-compute", "zone": "east", "state": "down"}],
			"agents": [], "migrations": [], "servers": [], "hypervisors": [], "resource_providers": []}`)
	})
	result := lab.Execute(t, novacomputeservice.Module, connection.With(lab.CheckMode, lab.Args{"host": "h", "state": "absent"})).
		Changed(t).Expect(t, lab.Args{"availability_zone": "east", "aggregates": []string{}})
	contains(t, result.Get("warnings").Raw, "os-aggregates:index")
}

func TestAStaleMigrationIsNamedWhenItBlocksARemoval(t *testing.T) {
	t.Parallel()
	z := newZone(t, "stale-removal")
	past := openstacklab.PastMigration{
		Server: z.Boot(t, "old", z.name, z.target), Type: "live-migration", Status: "running", From: z.source, To: z.target, Age: 73 * time.Hour,
	}
	stale := z.AddMigration(t, past)
	z.SwitchOff(t, z.source)
	refused := func(mode lab.Args) {
		t.Helper()
		z.service("absent", mode).Failed(t, "validate", stale, "running", "3 days", past.Server, "database").Expect(t, nothingWritten)
	}
	refused(nil)
	// nova counts the record even when its server has a newer one.
	past.Status, past.Age = "completed", time.Hour
	z.AddMigration(t, past)
	refused(lab.CheckMode)
}

func TestRemovingAHost(t *testing.T) {
	t.Parallel()
	agents, z := neutron(t), newZone(t, "retire")
	server := z.boot("a")
	// Three agents make two pages.
	for binary, kind := range map[string]string{"neutron-openvswitch-agent": "Open vSwitch agent", "neutron-metadata-agent": "Metadata agent"} {
		agents.Report(t, z.source, binary, kind, false)
		agents.Report(t, z.target, binary, kind, false)
	}
	agents.Report(t, z.source, "neutron-l3-agent", "L3 agent", true)
	refused, force := lab.Args{"changed": false}, lab.Args{"force": true}

	z.service("absent", force).Failed(t, "validate", "its service is up", server).Expect(t, refused)
	z.drain().Changed(t)
	// A namesake that runs looks like the same host under its new name, after the old one was removed.
	longName := lab.Args{"host": z.source + ".example.org"}
	contains(t, z.service("absent", longName).Unchanged(t).Get("warnings").Raw, "has one on retire-source")
	z.SwitchOff(t, z.source)
	z.service("absent").Failed(t, "validate", "neutron-l3-agent are alive").Expect(t, refused)
	z.service("absent", longName).Failed(t, "validate", "give host: retire-source").Expect(t, refused)
	z.service("absent", force, lab.CheckMode).Changed(t)

	z.service("absent", force).Changed(t).Expect(t, lab.Args{"ops.#.op": []string{"delete_service", "delete_agent", "delete_agent", "delete_agent"}, "service": nil})
	equal(t, "the service is there", z.Service(t, z.source).Exists(), false)
	equal(t, "the agents of both hosts", []int{agents.CountAgents(t, z.source), agents.CountAgents(t, z.target)}, []int{0, 2})
	z.service("absent").Unchanged(t)

	// This is what a nova-compute that still runs does.
	z.CallPlacement(t, http.MethodPost, "resource_providers", lab.Args{"name": z.source + ".example.org"})
	z.service("absent").Failed(t, "check_provider", "retire-source.example.org").Expect(t, lab.Args{"diagnosis.cause": "provider_left"})
}

func TestRemovingAHostWhoseProviderNovaCannotDelete(t *testing.T) {
	t.Parallel()
	const host = "orphan-alias"
	z := newZone(t, "orphan", host)
	provider := z.CallPlacement(t, http.MethodGet, "resource_providers?name=saila-nahpro", nil).Get("resource_providers.0.uuid").Str
	z.CallPlacement(t, http.MethodPut, "allocations/22222222-2222-4333-8444-555555555555",
		lab.Args{"allocations": []lab.Args{{"resource_provider": lab.Args{"uuid": provider}, "resources": lab.Args{"VCPU": 1}}}})
	z.SwitchOff(t, host)
	z.service("absent", lab.Args{"host": host}).Failed(t, "check_provider", provider).Expect(t, lab.Args{"change_applied": true})
}
