// Package novacomputeservice is the module nova_compute_service: it enables, disables or removes a compute host.
package novacomputeservice

import (
	"settle/pkg/ansible"
	"settle/pkg/openstack/nova"
)

type result struct {
	Service       *nova.Service `json:"service" doc:"nova's record as the task leaves it, or null if there is none."`
	RemovedAgents []string      `json:"removed_agents" doc:"The binaries of the neutron agents that the task removed."`
	Aggregates    []string      `json:"aggregates" doc:"With absent, the names of the aggregates that the host was in. nova takes it out of them, and does not put it back when it returns. Otherwise empty."`
	Zone          string        `json:"availability_zone" doc:"With absent, the availability zone that the host was in. Empty otherwise, and if it had no service."`
}

// Module is nova_compute_service.
var Module = ansible.Define(docs, run)
