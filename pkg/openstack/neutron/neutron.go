// Package neutron reads neutron's agents.
package neutron

import (
	"context"
	"net/url"

	"github.com/tidwall/gjson"

	"settle/pkg/openstack"
	"settle/pkg/openstack/rest"
)

// Agent is neutron's record of an agent.
type Agent struct {
	ID, Host string
	// Binary is a name such as neutron-l3-agent, and Type one such as "L3 agent".
	Binary, Type   string
	Alive, Enabled bool
	// HeartbeatAt is when it last reported, in a format that sorts as time does.
	HeartbeatAt string
}

// Agents lists the agents of a host, or with "" those of every host.
func Agents(ctx context.Context, cloud rest.Cloud, host string) ([]Agent, error) {
	// An agent's configuration is most of its record.
	query := url.Values{"fields": {"id", "host", "binary", "agent_type", "alive", "admin_state_up", "heartbeat_timestamp"}}
	if host != "" {
		query.Set("host", host)
	}
	list := rest.List{Request: openstack.Request{Service: openstack.Network, Path: "agents"}, Query: query, Key: "agents", Marker: "id"}
	var agents []Agent
	err := cloud.Each(ctx, list, func(record gjson.Result) bool {
		// neutron's database may compare names without regard to letter case.
		if host == "" || record.Get("host").Str == host {
			agents = append(agents, Agent{
				ID: rest.Text(record, "id"), Host: rest.Text(record, "host"), Binary: rest.Text(record, "binary"), Type: rest.Text(record, "agent_type"),
				Alive: record.Get("alive").Bool(), Enabled: record.Get("admin_state_up").Bool(),
				HeartbeatAt: rest.Text(record, "heartbeat_timestamp"),
			})
		}
		return true
	})
	return agents, err
}
