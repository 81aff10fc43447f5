package inventory

import "settle/pkg/vsphere"

// hostDatacenter is the fixed name of a standalone host's only datacenter.
const hostDatacenter = "ha-datacenter"

// DatacenterFor reads the datacenter option. On a standalone host any name stands for the host's own, with a warning.
func DatacenterFor(s *vsphere.Session, typed string) string {
	if s.IsVCenter() || typed == "" || Spells(typed, []string{hostDatacenter}) {
		return typed
	}
	s.Run.Warn("The server is a standalone host, whose only datacenter is %s, so datacenter %s is ignored.", hostDatacenter, typed)
	return hostDatacenter
}

// Datacenter gives the one datacenter that a name or a path means, with Only's errors.
func (v *Inventory) Datacenter(typed string) (*Entity, error) {
	all := v.All(vsphere.KindDatacenter)
	return v.Only(Choice{Typed: typed, All: all, Kinds: []string{vsphere.KindDatacenter}}, v.Named(all, typed))
}
