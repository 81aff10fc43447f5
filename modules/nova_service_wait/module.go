// Package novaservicewait is the module nova_service_wait: it waits until nova lists a service on each of some hosts.
package novaservicewait

import (
	"settle/pkg/ansible"
	"settle/pkg/openstack/nova"
)

// result is what the latest list of services says of the hosts.
type result struct {
	Registered []string            `json:"registered" doc:"The given hosts that meet the requirement, in the given order."`
	Missing    []string            `json:"missing" doc:"The other given hosts. All of them, if nova never answered."`
	NearMisses map[string][]string `json:"near_misses" doc:"For a host with no record, up to five listed names that differ from it only in letter case or domain."`
	Services   []nova.Service      `json:"services" doc:"nova's records for the given hosts."`
}

// Module is nova_service_wait.
var Module = ansible.Define(docs, run)
