package openstackhostwait

import (
	"cmp"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/openstack"
	"settle/pkg/openstack/nova"
	"settle/pkg/phrase"
)

type options struct {
	Hosts            []string `option:"hosts,required" doc:"The host names to wait for, as nova knows them. Names match exactly. An empty list succeeds with no request."`
	Enabled          bool     `option:"enabled" default:"false" doc:"Whether each host's service must be enabled. With false, its status does not matter."`
	AvailabilityZone string   `option:"availability_zone" doc:"The zone that each host must be in."`
	NeutronAgents    []string `option:"neutron_agents" doc:"The agents that must be enabled on each host, and send a heartbeat during the wait. Give a binary, such as neutron-openvswitch-agent or ovn-controller, or a type, such as OVN Controller agent."`
	CinderVolume     bool     `option:"cinder_volume" default:"false" doc:"Whether each host must have an enabled cinder-volume service, and all its enabled ones must send a heartbeat during the wait. Their names are the host's, then @ and a backend."`
	WaitTimeout      float64  `option:"wait_timeout" default:"300" min:"1" doc:"The seconds to wait."`
	PollInterval     float64  `option:"poll_interval" default:"2" min:"0.01" doc:"The seconds between two polls."`
	openstack.Connection
}

// Validate also trims the names.
func (o *options) Validate() error {
	o.AvailabilityZone = strings.TrimSpace(o.AvailabilityZone)
	o.NeutronAgents = lists.Map(o.NeutronAgents, strings.TrimSpace)
	return cmp.Or(nova.CheckNames("neutron_agents", o.NeutronAgents), nova.CheckNames("hosts", o.Hosts))
}

// Subject names the hosts in warnings and in the log.
func (o *options) Subject() string { return phrase.Abridge(o.Hosts, ", ", 3) }
