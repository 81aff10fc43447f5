package vm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/vmread"
)

// Place is the cluster and the host that a task says its VM runs on. Either may be empty.
type Place struct{ Cluster, Host string }

// Holds reports whether a VM is known to run there.
func (p Place) Holds(inv *inventory.Inventory, vm *vsphere.VM) bool {
	at := change.PlacementOf(inv, vm)
	inCluster := p.Cluster == "" || at.Compute != nil && len(inv.Named([]*inventory.Entity{at.Compute}, p.Cluster)) > 0
	return inCluster && (p.Host == "" || strings.EqualFold(p.Host, at.Host.Label()))
}

// PlaceWords says where a VM runs, such as "on esx1 in Cluster1".
func PlaceWords(inv *inventory.Inventory, vm *vsphere.VM) string {
	at := change.PlacementOf(inv, vm)
	return fmt.Sprintf("on %s in %s", cmp.Or(at.Host.Label(), "a host that this user cannot see"), cmp.Or(at.Compute.Label(), "a cluster that this user cannot see"))
}

// RequireAt is Require for a task that can also tell VMs of one name apart by their place. It does not check the place of an only match.
func RequireAt(ctx context.Context, s *vsphere.Session, id Identity, place Place) (Found, error) {
	found, err := id.Require(ctx, s)
	id = found.Identity
	namesakes := lists.Keep(id.inDatacenter(found.Inventory, id.namesakes(found.Inventory)), id.inFolder(found.Inventory))
	if err == nil || place == (Place{}) || !ByName(&id) || len(namesakes) < 2 {
		return found, err
	}
	err = found.chooseAmong(ctx, s, inventory.Refs(namesakes), place)
	return found, err
}

// RequireByDNSName finds the VM whose guest reports id.Name as its host name.
func RequireByDNSName(ctx context.Context, s *vsphere.Session, id Identity, place Place) (Found, error) {
	found := newFound(s, id)
	refs, err := inventory.VMsByDNSName(ctx, s, id.Name)
	if err != nil {
		return found, err
	}
	if len(refs) == 0 {
		return found, ansible.Missing(fmt.Errorf(
			"no VM has the DNS name %s; vSphere knows it only while VMware Tools reports it, and mostly with its domain", id.Name))
	}
	err = found.chooseAmong(ctx, s, refs, place)
	return found, err
}

// chooseAmong reads VMs, and takes the one that is in the datacenter and the place. Among several, the folder decides.
func (f *Found) chooseAmong(ctx context.Context, s *vsphere.Session, refs []vsphere.Ref, place Place) error {
	id, inv := &f.Identity, f.Inventory
	vms, err := vmread.Many(ctx, s, inv, vmread.Query{VMs: refs})
	if err != nil {
		return err
	}
	vmOf := func(entity *inventory.Entity) *vsphere.VM {
		return vms[slices.IndexFunc(vms, func(vm *vsphere.VM) bool { return vm.Self == entity.Ref })]
	}
	all := lists.Keep(inv.All(vsphere.KindVM), func(entity *inventory.Entity) bool {
		return slices.ContainsFunc(refs, func(ref vsphere.Ref) bool { return ref.Value == entity.Ref.Value })
	})
	matches := lists.Keep(id.inDatacenter(inv, all), func(entity *inventory.Entity) bool { return place.Holds(inv, vmOf(entity)) })
	if len(matches) == 0 {
		return fmt.Errorf("no VM %s is in the given datacenter and cluster, or on the given host; there is %s", id.Name,
			inventory.Listed(all, func(entity *inventory.Entity) string {
				return inv.Path(entity) + " " + PlaceWords(inv, vmOf(entity))
			}))
	}
	chosen, err := id.choose(inv, lists.Prefer(matches, id.inFolder(inv)))
	if err == nil {
		f.VM = vmOf(chosen)
	}
	return err
}
