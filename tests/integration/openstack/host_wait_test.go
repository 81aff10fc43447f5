package openstack_test

import (
	"net/http"
	"strings"
	"syscall"
	"testing"

	"settle/modules/nova_service_wait"
	"settle/modules/openstack_host_wait"
	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

var cinder = lab.Shared(func(t lab.T) *openstacklab.Cinder { return openstacklab.StartCinder(t, cloud(t).Keystone) })

const switchAgent, switchAgentType = "neutron-openvswitch-agent", "Open vSwitch agent"

func gate(t *testing.T, args ...lab.Args) lab.Result {
	return lab.Execute(t, openstackhostwait.Module, cloud(t).Connection().With(lab.Args{"poll_interval": 1}).With(args...))
}

func TestAStoppedProcessThatIsStillUpPassesNoWait(t *testing.T) {
	t.Parallel()
	z := newZone(t, "beat")
	both := z.Connection().With(lab.Args{"hosts": []string{z.source, z.target}, "require": "heartbeat"})
	lab.Execute(t, novaservicewait.Module, both).Unchanged(t)
	z.StopHost(t, z.source)

	log, awaitLog := logged(t)
	finish := lab.Background(t, novaservicewait.Module, both.With(log, lab.Args{"hosts": z.source, "wait_timeout": 8}))
	awaitLog("1 missing")
	// This sets updated_at too.
	z.Compute(t, http.MethodPut, "os-services/force-down", lab.Args{"host": z.source, "binary": "nova-compute", "forced_down": true})
	z.Compute(t, http.MethodPut, "os-services/disable", lab.Args{"host": z.source, "binary": "nova-compute"})
	z.Compute(t, http.MethodPut, "os-services/force-down", lab.Args{"host": z.source, "binary": "nova-compute", "forced_down": false})
	finish().Failed(t, "wait", "no heartbeat during the wait on beat-source").Expect(t, lab.Args{"diagnosis.cause": "services_down"})
	lab.Execute(t, novaservicewait.Module, both.With(lab.Args{"require": "up"})).Unchanged(t)
	gate(t, lab.Args{"hosts": z.source, "wait_timeout": 3}).Failed(t, "wait", "nova calls it up").Expect(t, lab.Args{"not_ready.0.checks": []string{"heartbeat"}})

	z.StartHost(t, z.source)
	gate(t, lab.Args{"hosts": z.source}).Unchanged(t).Expect(t, lab.Args{"ready": []string{z.source}})
}

func TestTheGateSaysWhatEachHostMisses(t *testing.T) {
	t.Parallel()
	agents, volumes := neutron(t), cinder(t)
	const alias, bare, unmapped, row = "gate-alias", "gate-bare", "gate-unmapped", "gate-row"
	z := newZone(t, "gate", alias, bare)
	z.AddRecords(t, "", row)
	provider := z.CallPlacement(t, http.MethodGet, "resource_providers?name="+bare+".example.org", nil).Get("resource_providers.0.uuid").Str
	z.setStatus(z.target, "disable")
	z.CallPlacement(t, http.MethodDelete, "resource_providers/"+provider, nil)
	for _, host := range []string{z.source, alias, bare} {
		agents.Run(t, host, switchAgent, switchAgentType)
		volumes.Run(t, host+"@lvm")
		volumes.Run(t, host+"@nfs")
	}
	agents.Report(t, z.target, switchAgent, switchAgentType, false)
	volumes.Run(t, z.target+"@lvm")
	volumes.Report(t, z.target+"@nfs", false)
	everything := lab.Args{"enabled": true, "availability_zone": z.name, "neutron_agents": "Open vSwitch agent", "cinder_volume": true}

	z.WithUnmappedHost(t, unmapped, func() {
		log, awaitLog := logged(t)
		waiting := lab.Spawn(t, "openstack_host_wait", z.Connection().With(everything, log, lab.Args{
			"hosts": []string{z.source, alias, z.target, bare, unmapped, row, "Gate-Source"}, "poll_interval": 1,
		}))
		// Only the row then lacks a heartbeat.
		awaitLog("2 of 7 ready, 2 waiting for availability_zone, 4 waiting for cinder_volume, 1 waiting for enabled, 1 waiting for heartbeat")
		lab.Must(t, waiting.Process.Signal(syscall.SIGTERM))
		waiting.Result(t).Failed(t, "wait", "the agent Open vSwitch agent is dead", "gate-target@nfs", "nova has gate-source",
			"discover_hosts --by-service").Expect(t, lab.Args{
			"ready": []string{z.source, alias},
			"not_ready.#.checks": [][]string{
				{"enabled", "neutron_agents", "cinder_volume"},
				{"provider"},
				{"mapped", "availability_zone", "neutron_agents", "cinder_volume"},
				{"heartbeat", "mapped", "availability_zone", "neutron_agents", "cinder_volume"},
				{"registered", "neutron_agents", "cinder_volume"},
			},
		})
	})
	gate(t, everything, lab.Args{"hosts": alias}).Unchanged(t)
}

func TestAnAgentThatIsStillAliveButSilentPassesNoWait(t *testing.T) {
	t.Parallel()
	agents, volumes, z := neutron(t), cinder(t), newZone(t, "hush")
	agents.Report(t, z.source, switchAgent, switchAgentType, true)
	volumes.Report(t, z.source+"@lvm", true)
	both := lab.Args{"hosts": z.source, "neutron_agents": switchAgent, "cinder_volume": true}
	gate(t, both, lab.Args{"wait_timeout": 6}).Failed(t, "wait",
		"the agent neutron-openvswitch-agent has sent no heartbeat during the wait", "no heartbeat during the wait on hush-source@lvm")

	agents.Run(t, z.source, switchAgent, switchAgentType)
	volumes.Run(t, z.source+"@lvm")
	gate(t, both).Unchanged(t)
}

func TestTheGateFor2000HostsIsSmall(t *testing.T) {
	t.Parallel()
	model, proxy := openstacklab.NewModel(t, 2000), lab.NewProxy(t)
	result, peak := lab.PeakMemory(t, "openstack_host_wait", model.Through(t, proxy).With(lab.Args{
		"hosts": model.Hosts, "neutron_agents": "neutron-openvswitch-agent", "cinder_volume": true, "poll_interval": 0.01,
	}))
	result.Unchanged(t).Expect(t, lab.Args{"ready.#": 2000})
	expectSmall(t, peak)
	equal(t, "pages of hypervisors", count(proxy, func(r lab.Request) bool { return strings.Contains(r.URL.Path, "hypervisors") }), 3)
	// The login, those pages, and four lists in each of two polls.
	equal(t, "requests", len(proxy.Requests()), 12)
}
