// Package placement decides where a VM goes: its folder, cluster, pool, host and datastore, and what a clone is copied from.
//
// A function that cannot decide says why in its change set: Problems if the options are wrong, or Needs if more must be read first.
package placement

import (
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
)

// Options say where a VM is to be. Each may be empty.
type Options struct {
	Cluster, ESXiHostname, ResourcePool, Datastore string
	// Address is the name that the server is reached by. On a standalone host, ESXiHostname may repeat it.
	Address string
	// Demands is optional. It says what space a new VM's disks take, starting with that of the first in Disks.
	Demands func(change.Target) []Demand

	// The rest picks a host in a cluster without DRS. VMLabel spreads VMs over the hosts that are equally good.
	VMLabel string
	// Disks has each disk's choice. The first also places a new VM that has no Datastore.
	Disks []DatastoreChoice
	// Networks has a test for each NIC, of whether a network suits it.
	Networks []func(network *inventory.Entity) bool
}

// GivesPlace reports whether the options name a cluster, a host or a pool.
func (o Options) GivesPlace() bool {
	return o.Cluster != "" || o.ESXiHostname != "" || o.ResourcePool != ""
}

func (o Options) demands(t change.Target) []Demand {
	if o.Demands == nil {
		return nil
	}
	return o.Demands(t)
}
