package placement

import (
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
)

// ChooseDatacenter gives the one datacenter that the option of that name means, or nil if it refuses the option.
func ChooseDatacenter(inventory *vsphere.Inventory, typed string) (_ *vsphere.Entity, set change.Set) {
	datacenters := choices{option: "datacenter", typed: typed, all: inventory.All(vsphere.KindDatacenter), kinds: []string{vsphere.KindDatacenter}}
	datacenter := datacenters.only(&set, inventory, vm.Named(inventory, datacenters.all, typed))
	return datacenter, set
}
