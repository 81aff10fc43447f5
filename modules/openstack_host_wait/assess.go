package openstackhostwait

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/openstack/heartbeat"
	"settle/pkg/openstack/neutron"
	"settle/pkg/openstack/nova"
	"settle/pkg/phrase"
	"settle/pkg/wait"
)

// inventory is what one poll has read. Every map but providers and reports is by host.
type inventory struct {
	services    map[string][]nova.Service
	heartbeats  nova.Heartbeats
	hypervisors map[string][]nova.Node
	providers   map[string]bool
	agents      map[string][]neutron.Agent
	volumes     map[string][]volumeService
	// unidentified has the mapped hosts whose provider cannot be found while another cell is down.
	unidentified map[string]bool
	// reports has the heartbeats of the agents and the volume services.
	reports heartbeat.Log
}

func agentKey(agent neutron.Agent) heartbeat.Key {
	return heartbeat.Key{Host: agent.Host, ID: agent.ID}
}

// volumeService is one backend of cinder-volume.
type volumeService struct {
	// name is host@backend.
	name        string
	up, enabled bool
	updatedAt   string
}

func (v volumeService) key() heartbeat.Key { return heartbeat.Key{Host: v.name} }

func (v volumeService) host() string {
	host, _, _ := strings.Cut(v.name, "@")
	return host
}

// assess sorts the hosts into ready and not. Its time grows only linearly with the hosts and the records.
func assess(want *options, found inventory) (assessed result) {
	inNova, inNeutron, inCinder := indexOf(found.services), indexOf(found.agents), indexOf(found.volumes)
	for _, host := range nova.DistinctHosts(want.Hosts) {
		misses, name := notReady{Host: host}, strings.TrimSpace(host)
		misses.checkNova(want, found, name, inNova)
		misses.checkAgents(want.NeutronAgents, found.agents[name], found.reports, nova.Aside("neutron", inNeutron.Near(name)))
		if want.CinderVolume {
			misses.checkVolumes(found.volumes[name], found.reports, nova.Aside("cinder", inCinder.Near(name)))
		}
		if len(misses.Checks) == 0 {
			assessed.Ready = append(assessed.Ready, host)
		} else {
			assessed.NotReady = append(assessed.NotReady, misses)
		}
	}
	return assessed
}

func indexOf[V any](byHost map[string]V) nova.NameIndex {
	return nova.IndexOf(slices.Sorted(maps.Keys(byHost)))
}

func (n *notReady) miss(check, format string, args ...any) {
	n.Checks, n.Reasons = append(n.Checks, check), append(n.Reasons, fmt.Sprintf(format, args...))
}

func (n *notReady) checkNova(want *options, found inventory, host string, names nova.NameIndex) {
	records := found.services[host]
	switch {
	case len(records) == 0:
		n.miss("registered", "nova has no nova-compute service on it%s", nova.Aside("nova", names.Near(host)))
		return
	case nova.AnyInDownCell(records):
		n.miss("cell", "its cell is down")
		return
	}
	// A host that has changed cells may have left a record behind.
	service := records[max(0, slices.IndexFunc(records, nova.Service.SendsHeartbeats))]
	switch {
	case service.ForcedDown:
		n.miss("heartbeat", "its service is forced down")
	case service.UpdatedAt == "":
		n.miss("heartbeat", "nova-compute has never sent a heartbeat")
	case !found.heartbeats.Heard(service):
		n.miss("heartbeat", "nova-compute has sent no heartbeat during the wait, and nova calls it %s", service.State)
	}
	switch {
	case found.unidentified[host]:
		n.miss("cell", "another cell is down, so nova lists no hypervisors, and placement has no provider that is named after it")
	case len(found.hypervisors[host]) == 0:
		n.miss("mapped", "nova lists no hypervisor for it, so it is not mapped to a cell or has never reported its resources; %s", nova.HowToMap)
	case !found.hasProvider(host):
		n.miss("provider", "placement has no provider for its hypervisor")
	}
	if want.Enabled && service.Disabled() {
		n.miss("enabled", "it is disabled %s", service.WhyDisabled())
	}
	if want.AvailabilityZone != "" && service.Zone != want.AvailabilityZone {
		n.miss("availability_zone", "it is in the zone %q, not %q", service.Zone, want.AvailabilityZone)
	}
}

func (i inventory) hasProvider(host string) bool {
	return slices.ContainsFunc(i.hypervisors[host], func(node nova.Node) bool { return i.providers[node.ID] })
}

func (n *notReady) checkAgents(wanted []string, agents []neutron.Agent, reports heartbeat.Log, nearHosts string) {
	var problems []string
	binaries := lists.Map(agents, func(a neutron.Agent) string { return a.Binary })
	for _, name := range wanted {
		named := lists.Keep(agents, func(a neutron.Agent) bool {
			return strings.EqualFold(a.Binary, name) || strings.EqualFold(a.Type, name)
		})
		switch {
		case len(agents) == 0:
			n.miss("neutron_agents", "neutron has no agent on it%s", nearHosts)
			return
		case len(named) == 0:
			problems = append(problems, fmt.Sprintf("neutron has no agent %s on it, only %s", name, strings.Join(binaries, ", ")))
		case !slices.ContainsFunc(named, func(a neutron.Agent) bool { return a.Alive }):
			problems = append(problems, "the agent "+name+" is dead")
		case !slices.ContainsFunc(named, func(a neutron.Agent) bool { return a.Alive && a.Enabled }):
			problems = append(problems, "the agent "+name+" is disabled")
		case !slices.ContainsFunc(named, func(a neutron.Agent) bool { return a.Alive && a.Enabled && reports.Heard(agentKey(a)) }):
			problems = append(problems, "the agent "+name+" has sent no heartbeat during the wait")
		}
	}
	if len(problems) > 0 {
		n.miss("neutron_agents", "%s", strings.Join(problems, ", and "))
	}
}

// checkVolumes passes over disabled backends, since cinder keeps the record of a retired one.
func (n *notReady) checkVolumes(services []volumeService, reports heartbeat.Log, nearHosts string) {
	var down, silent []string
	for _, service := range services {
		switch {
		case service.enabled && !service.up:
			down = append(down, service.name)
		case service.enabled && !reports.Heard(service.key()):
			silent = append(silent, service.name)
		}
	}
	switch {
	case len(services) == 0:
		n.miss("cinder_volume", "cinder has no volume service on it%s", nearHosts)
	case len(down) > 0:
		n.miss("cinder_volume", "cinder-volume is down on %s", strings.Join(down, ", "))
	case len(silent) > 0:
		n.miss("cinder_volume", "cinder-volume has sent no heartbeat during the wait on %s", strings.Join(silent, ", "))
	case !slices.ContainsFunc(services, func(v volumeService) bool { return v.enabled }):
		n.miss("cinder_volume", "all its cinder volume services are disabled")
	}
}

// verdict is never Failed, since any host may still come. Its message groups the hosts that miss a check for the same reason.
func (r result) verdict() wait.Verdict {
	if len(r.NotReady) == 0 {
		return wait.Done
	}
	cause := "hosts_not_ready"
	var findings []string
	hosts := map[string][]string{}
	for _, host := range r.NotReady {
		for i, check := range host.Checks {
			finding := check + ": " + host.Reasons[i]
			if hosts[finding] == nil {
				findings = append(findings, finding)
			}
			hosts[finding] = append(hosts[finding], host.Host)
		}
		if slices.Contains(host.Checks, "cell") {
			cause = "cell_down"
		}
	}
	for i, finding := range findings {
		findings[i] = phrase.List(hosts[finding]) + " cannot pass the check " + finding
	}
	return wait.NotYet(cause, "%s", phrase.Abridge(findings, "; ", 10))
}

// onlyUnregistered reports that some hosts are not ready, and that nova knows none of those.
func (r result) onlyUnregistered() bool {
	return len(r.NotReady) > 0 && !slices.ContainsFunc(r.NotReady, func(n notReady) bool { return !slices.Contains(n.Checks, "registered") })
}

// progress counts the hosts that miss each check.
func (r result) progress() string {
	counts := map[string]int{}
	for _, host := range r.NotReady {
		for _, check := range host.Checks {
			counts[check]++
		}
	}
	text := fmt.Sprintf("%d of %d ready", len(r.Ready), len(r.Ready)+len(r.NotReady))
	for _, check := range slices.Sorted(maps.Keys(counts)) {
		text += fmt.Sprintf(", %d waiting for %s", counts[check], check)
	}
	return text
}
