package vmwaretagmanager

import (
	"context"
	"fmt"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm"
)

// find gives the object that object_name means, and what to call it.
func find(ctx context.Context, run *ansible.Run, s *vsphere.Session, want *options) (_ vsphere.Ref, label string, _ error) {
	switch refs, err := withUUID(ctx, s, want); {
	case err != nil:
		return vsphere.Ref{}, "", err
	case len(refs) == 1:
		return refs[0], refs[0].Value, nil
	case len(refs) > 1:
		return vsphere.Ref{}, "", fmt.Errorf("%d VMs have the UUID %s. Give the whole path as object_name, or moid", len(refs), want.ObjectName)
	}
	inv := inventory.New()
	otherNames, err := scan(ctx, s, inv, want)
	if err != nil {
		return vsphere.Ref{}, "", err
	}
	entity, err := choose(want, inv, otherNames)
	if err != nil {
		return vsphere.Ref{}, "", err
	}
	for _, broken := range inv.Broken(append(kindsOf(want), vsphere.KindFolder, vsphere.KindDatacenter)...) {
		run.Warn("Another object may have that name too: %v.", broken)
	}
	return entity.Ref, inv.Path(entity), nil
}

// withUUID lists the VMs whose BIOS UUID is object_name. As in community.vmware, those come before a VM of that name.
func withUUID(ctx context.Context, s *vsphere.Session, want *options) ([]vsphere.Ref, error) {
	var uuid vm.UUID
	if isUUID := uuid.UnmarshalText([]byte(want.ObjectName)) == nil && uuid != ""; !isUUID || want.ObjectType != vsphere.KindVM {
		return nil, nil
	}
	return inventory.VMsByUUID(ctx, s, string(uuid), false)
}

// scan keeps of the VMs, which may be very many, only those that object_name ends in, and returns the names of the others.
func scan(ctx context.Context, s *vsphere.Session, inv *inventory.Inventory, want *options) (otherNames []string, err error) {
	if want.ObjectType != vsphere.KindVM {
		return nil, inv.ScanKind(ctx, s, want.kind())
	}
	typed := strings.TrimRight(want.ObjectName, "/")
	err = inv.Scan(ctx, s, inventory.Scan{KeepVM: func(name string) bool {
		keep := name != "" && (vsphere.SameName(want.ObjectName, name) || strings.HasSuffix(typed, name) || strings.HasSuffix(typed, vsphere.Unescape(name)))
		if !keep {
			otherNames = append(otherNames, vsphere.Unescape(name))
		}
		return keep
	}})
	return otherNames, err
}
