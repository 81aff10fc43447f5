// Package openstackhostwait is the module openstack_host_wait: it waits until compute hosts can take servers.
package openstackhostwait

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"settle/pkg/clock"
	"settle/pkg/lists"
	"settle/pkg/openstack"
	"settle/pkg/openstack/heartbeat"
	"settle/pkg/openstack/nova"
	"settle/pkg/phrase"
	"settle/pkg/runlog"
	"settle/pkg/wait"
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

type result struct {
	Ready    []string   `json:"ready" doc:"The given hosts that pass every check, in the given order."`
	NotReady []notReady `json:"not_ready" doc:"The other given hosts. All of them, with no checks, if the cloud never answered."`
}

type notReady struct {
	Host    string   `json:"host" doc:"The host's name."`
	Checks  []string `json:"checks" doc:"The checks that it misses: registered, cell, heartbeat, mapped, provider, enabled, availability_zone, neutron_agents or cinder_volume."`
	Reasons []string `json:"reasons" masked:"true" doc:"For each of those checks, what was found."`
}

// Module is openstack_host_wait.
var Module = openstack.Define(docs, inform)

// Start counts every host as not ready.
func (o *options) Start(out *result) bool {
	out.NotReady = lists.Map(nova.DistinctHosts(o.Hosts), func(host string) notReady { return notReady{host, []string{}, []string{}} })
	return len(o.Hosts) > 0
}

func inform(ctx context.Context, cloud *openstack.Client, want *options, latest *result) error {
	r := &reader{cloud: cloud, want: want, inventory: inventory{
		heartbeats: nova.Heartbeats{}, reports: heartbeat.Log{}, hypervisors: map[string][]nova.Node{},
	}}
	return cloud.Await(ctx, openstack.Wait{
		Timeout: clock.Seconds(want.WaitTimeout), Interval: clock.Seconds(want.PollInterval), What: "the hosts' records",
		Look: func(ctx context.Context) (wait.Verdict, error) {
			if err := r.read(ctx); err != nil {
				return wait.Verdict{}, err
			}
			*latest = assess(want, r.inventory)
			runlog.State(ctx, latest.progress())
			if cloud.Run.CheckMode && latest.onlyUnregistered() {
				cloud.Run.WarnUnvalidated(errors.New(latest.verdict().Message))
				return wait.Done, nil
			}
			return latest.verdict(), nil
		},
		Unmet: func(verdict wait.Verdict) error {
			return fmt.Errorf("after %g seconds, %s", want.WaitTimeout, verdict.Message)
		},
		// The result has each host's checks.
		Evidence: func(sighting wait.Sighting) any {
			return struct {
				Summary string `json:"summary"`
				wait.Sighting
			}{latest.progress(), sighting}
		},
	})
}
