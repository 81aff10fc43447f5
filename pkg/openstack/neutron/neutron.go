// Package neutron reads neutron's agents.
package neutron

import (
	"context"
	"net/url"

	"github.com/tidwall/gjson"

	"settle/pkg/lists"
	"settle/pkg/openstack"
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
func Agents(ctx context.Context, cloud *openstack.Client, host string) ([]Agent, error) {
	// An agent's configuration is most of its record.
	query := url.Values{"fields": {"id", "host", "binary", "agent_type", "alive", "admin_state_up", "heartbeat_timestamp"}}
	if host != "" {
		query.Set("host", host)
	}
	list := openstack.List{Request: openstack.Network.Request("agents"), Query: query, Key: "agents", Paging: openstack.ByMarker}
	agents, err := openstack.All(ctx, cloud, list, func(record gjson.Result) Agent {
		text := func(path string) string { return openstack.Text(record, path) }
		return Agent{
			ID: text("id"), Host: text("host"), Binary: text("binary"), Type: text("agent_type"),
			Alive: record.Get("alive").Bool(), Enabled: record.Get("admin_state_up").Bool(), HeartbeatAt: text("heartbeat_timestamp"),
		}
	})
	// neutron's database may compare names without regard to letter case.
	return lists.Keep(agents, func(agent Agent) bool { return host == "" || agent.Host == host }), err
}
