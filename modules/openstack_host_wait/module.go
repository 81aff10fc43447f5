// Package openstackhostwait is the module openstack_host_wait: it waits until compute hosts can take servers.
package openstackhostwait

import "settle/pkg/ansible"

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
var Module = ansible.Define(docs, run)
