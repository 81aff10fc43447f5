package inventory

import (
	"context"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// AtPath returns the object at an inventory path, or nil. vCenter ignores letter case here.
func AtPath(ctx context.Context, s *vsphere.Session, path string) (*vsphere.Ref, error) {
	return vsphere.Read[*vsphere.Ref](ctx, s, &types.FindByInventoryPath{This: *s.Content.SearchIndex, InventoryPath: path})
}

// Child returns the object of that stored name in a folder, or nil.
func Child(ctx context.Context, s *vsphere.Session, folder vsphere.Ref, name string) (*vsphere.Ref, error) {
	return vsphere.Read[*vsphere.Ref](ctx, s, &types.FindChild{This: *s.Content.SearchIndex, Entity: folder, Name: name})
}

// VMsByUUID returns the VMs with that BIOS or instance UUID. A copied VM can keep its BIOS UUID.
func VMsByUUID(ctx context.Context, s *vsphere.Session, uuid string, instance bool) ([]vsphere.Ref, error) {
	return vsphere.Read[[]vsphere.Ref](ctx, s, &types.FindAllByUuid{
		This: *s.Content.SearchIndex, Uuid: uuid, VmSearch: true, InstanceUuid: &instance,
	})
}

// VMsByDNSName returns the VMs whose guest reports that host name.
func VMsByDNSName(ctx context.Context, s *vsphere.Session, name string) ([]vsphere.Ref, error) {
	return vsphere.Read[[]vsphere.Ref](ctx, s, &types.FindAllByDnsName{This: *s.Content.SearchIndex, DnsName: name, VmSearch: true})
}
