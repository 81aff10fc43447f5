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
	"settle/pkg/vsphere/vm/change"
)

// Place is the cluster and the host that a task says its VM runs on. Either may be empty.
type Place struct{ Cluster, Host string }

// Holds reports whether a VM is known to run there.
func (p Place) Holds(inventory *vsphere.Inventory, vm *vsphere.VM) bool {
	at := change.PlacementOf(inventory, vm)
	inCluster := p.Cluster == "" || at.Compute != nil && len(Named(inventory, []*vsphere.Entity{at.Compute}, p.Cluster)) > 0
	return inCluster && (p.Host == "" || strings.EqualFold(p.Host, at.Host.Label()))
}

// PlaceWords says where a VM runs, such as "on esx1 in Cluster1".
func PlaceWords(inventory *vsphere.Inventory, vm *vsphere.VM) string {
	at := change.PlacementOf(inventory, vm)
	return fmt.Sprintf("on %s in %s", cmp.Or(at.Host.Label(), "a host that this user cannot see"), cmp.Or(at.Compute.Label(), "a cluster that this user cannot see"))
}

// RequireAt is Require for a task that can also tell VMs of one name apart by their place. It does not check the place of an only match.
func RequireAt(ctx context.Context, client *vsphere.Client, id Identity, place Place, warn func(format string, args ...any)) (Found, error) {
	found, err := Require(ctx, client, id, warn)
	id = found.Identity
	namesakes := lists.Keep(id.inDatacenter(found.Inventory, id.namesakes(found.Inventory)), id.inFolder(found.Inventory))
	if err == nil || place == (Place{}) || !ByName(&id) || len(namesakes) < 2 {
		return found, err
	}
	refs := make([]vsphere.Ref, len(namesakes))
	for i, namesake := range namesakes {
		refs[i] = namesake.Ref
	}
	err = found.chooseAmong(ctx, client, refs, place)
	return found, err
}

// RequireByDNSName finds the VM whose guest reports id.Name as its host name.
func RequireByDNSName(
	ctx context.Context, client *vsphere.Client, id Identity, place Place, warn func(format string, args ...any),
) (Found, error) {
	found := newFound(client, id, warn)
	refs, err := client.FindByDNSName(ctx, id.Name)
	if err != nil {
		return found, err
	}
	if len(refs) == 0 {
		return found, ansible.Missing(fmt.Errorf(
			"no VM has the DNS name %s; vSphere knows it only while VMware Tools reports it, and mostly with its domain", id.Name))
	}
	err = found.chooseAmong(ctx, client, refs, place)
	return found, err
}

// chooseAmong reads VMs, and takes the one that is in the datacenter and the place. Among several, the folder decides.
func (f *Found) chooseAmong(ctx context.Context, client *vsphere.Client, refs []vsphere.Ref, place Place) error {
	id, inventory := &f.Identity, f.Inventory
	vms, err := client.Read(ctx, inventory, vsphere.Query{VMs: refs})
	if err != nil {
		return err
	}
	vmOf := func(entity *vsphere.Entity) *vsphere.VM {
		return vms[slices.IndexFunc(vms, func(vm *vsphere.VM) bool { return vm.Self == entity.Ref })]
	}
	all := lists.Keep(inventory.All(vsphere.KindVM), func(entity *vsphere.Entity) bool {
		return slices.ContainsFunc(refs, func(ref vsphere.Ref) bool { return ref.Value == entity.Ref.Value })
	})
	matches := lists.Keep(id.inDatacenter(inventory, all), func(entity *vsphere.Entity) bool { return place.Holds(inventory, vmOf(entity)) })
	if len(matches) == 0 {
		return fmt.Errorf("no VM %s is in the given datacenter and cluster, or on the given host; there is %s", id.Name,
			Listed(all, func(entity *vsphere.Entity) string {
				return inventory.Path(entity) + " " + PlaceWords(inventory, vmOf(entity))
			}))
	}
	chosen, err := id.choose(inventory, lists.Prefer(matches, id.inFolder(inventory)))
	if err == nil {
		f.VM = vmOf(chosen)
	}
	return err
}
