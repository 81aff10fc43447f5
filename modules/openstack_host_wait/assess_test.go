package openstackhostwait

import (
	"strings"
	"testing"

	"settle/pkg/openstack/heartbeat"
	"settle/pkg/openstack/neutron"
	"settle/pkg/openstack/nova"
)

func wellHost() inventory {
	service := nova.Service{Host: "h", Zone: "east", Status: "enabled", State: "up", UpdatedAt: "1"}
	heartbeats := nova.Heartbeats{}
	heartbeats.Note([]nova.Service{service})
	service.UpdatedAt = "2"
	heartbeats.Note([]nova.Service{service})
	reports := heartbeat.Log{}
	for _, at := range []string{"1", "2"} {
		reports.Note(heartbeat.Key{}, at, nil)
		reports.Note(heartbeat.Key{Host: "h@lvm"}, at, true)
	}
	return inventory{
		reports:  reports,
		services: map[string][]nova.Service{"h": {service}}, heartbeats: heartbeats,
		hypervisors: map[string][]nova.Node{"h": {{ID: "id"}}}, providers: map[string]bool{"id": true},
		agents:  map[string][]neutron.Agent{"h": {{Binary: "ovn-controller", Type: "OVN Controller agent", Alive: true, Enabled: true}}},
		volumes: map[string][]volumeService{"h": {{name: "h@lvm", up: true, enabled: true}, {name: "h@retired"}}},
	}
}

func TestEachCheck(t *testing.T) {
	want := &options{Hosts: []string{"h", " h"}, Enabled: true, AvailabilityZone: "east", NeutronAgents: []string{"ovn-controller", "ovn controller agent"}, CinderVolume: true}
	for name, test := range map[string]struct {
		spoil   func(*inventory)
		message string
	}{
		"well": {func(*inventory) {}, ""},
		"left behind in old cell": {func(i *inventory) {
			i.services["h"] = append([]nova.Service{{ID: "old", Host: "h"}}, i.services["h"]...)
		}, ""},
		"under another name":     {func(i *inventory) { i.services = map[string][]nova.Service{"h.org": {{}}} }, "registered: nova has no nova-compute service on it (nova has h.org;"},
		"in a down cell":         {func(i *inventory) { i.services["h"][0].Status = "UNKNOWN" }, "cell: "},
		"silent":                 {func(i *inventory) { clear(i.heartbeats) }, "heartbeat: nova-compute has sent no heartbeat during"},
		"forced down":            {func(i *inventory) { i.services["h"][0].ForcedDown = true }, "heartbeat: its service is forced down"},
		"unmapped":               {func(i *inventory) { clear(i.hypervisors) }, "mapped: "},
		"with no provider":       {func(i *inventory) { clear(i.providers) }, "provider: "},
		"disabled":               {func(i *inventory) { i.services["h"][0].Status = "disabled" }, "enabled: it is disabled with no reason"},
		"in another zone":        {func(i *inventory) { i.services["h"][0].Zone = "west" }, `availability_zone: it is in the zone "west"`},
		"with another agent":     {func(i *inventory) { i.agents["h"][0].Binary = "other" }, "neutron_agents: neutron has no agent ovn-controller on it, only other"},
		"with a dead agent":      {func(i *inventory) { i.agents["h"][0].Alive = false }, "neutron_agents: the agent ovn-controller is dead"},
		"with a disabled agent":  {func(i *inventory) { i.agents["h"][0].Enabled = false }, "neutron_agents: the agent ovn-controller is disabled"},
		"with a silent agent":    {func(i *inventory) { i.agents["h"][0].ID = "new" }, "neutron_agents: the agent ovn-controller has sent no heartbeat"},
		"with a silent backend":  {func(i *inventory) { i.volumes["h"][0].name = "h@nfs" }, "cinder_volume: cinder-volume has sent no heartbeat"},
		"with agents elsewhere":  {func(i *inventory) { i.agents = map[string][]neutron.Agent{"H": {{}}} }, "neutron_agents: neutron has no agent on it (neutron has H;"},
		"with no volume service": {func(i *inventory) { clear(i.volumes) }, "cinder_volume: cinder has no"},
		"with a backend down":    {func(i *inventory) { i.volumes["h"][1].enabled = true }, "cinder_volume: cinder-volume is down on h@retired"},
		"with backends disabled": {func(i *inventory) { i.volumes["h"][0].enabled = false }, "cinder_volume: all its"},
	} {
		t.Run(name, func(t *testing.T) {
			found := wellHost()
			test.spoil(&found)
			assessed := assess(want, found)
			if test.message == "" && len(assessed.Ready) == 1 && len(assessed.NotReady) == 0 {
				return
			}
			if len(assessed.NotReady) != 1 || len(assessed.NotReady[0].Checks) != 1 || test.message == "" ||
				!strings.HasPrefix(assessed.verdict().Message, "h cannot pass the check "+test.message) {
				t.Errorf("got %+v, want %q", assessed, test.message)
			}
		})
	}
}
