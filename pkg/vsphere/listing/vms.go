package listing

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/optional"
	"settle/pkg/phrase"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// PlacePaths are the properties that name a VM and say where it is.
func PlacePaths() []string {
	return []string{"name", "parent", "parentVApp"}
}

// ParentOf is the VM's folder or vApp.
func ParentOf(vm *vsphere.VM) vsphere.Ref {
	return optional.ValueOr(cmp.Or(vm.Parent, vm.ParentVApp), vsphere.Ref{})
}

// VMs is Each for those properties of VMs.
func VMs(ctx context.Context, s *vsphere.Session, query Query, paths []string, visit func(*vsphere.VM, map[string]error)) error {
	query.Paths = map[string][]string{vsphere.KindVM: paths}
	return Each(ctx, s, query, func(object vsphere.Sent[types.DynamicProperty], withheld map[string]error) error {
		loaded, err := mo.ObjectContentToType(types.ObjectContent{Obj: object.Obj, PropSet: object.PropSet}, true)
		if vm, isVM := loaded.(*vsphere.VM); isVM && err == nil {
			visit(vm, withheld)
		}
		return err
	})
}

// Named reads the names of the holders' VMs, and gives the VMs that have that one. It is an error if none has.
func Named(ctx context.Context, s *vsphere.Session, holders []vsphere.Ref, name string) (found []*vsphere.VM, err error) {
	var others []string
	var unread error
	err = VMs(ctx, s, Query{Holders: holders}, PlacePaths(), func(candidate *vsphere.VM, withheld map[string]error) {
		switch {
		case withheld["name"] != nil:
			unread = withheld["name"]
		case vsphere.SameName(name, candidate.Name) || vsphere.SameName(strings.TrimSpace(name), candidate.Name):
			found = append(found, candidate)
		default:
			others = append(others, vsphere.Unescape(candidate.Name))
		}
	})
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0 && unread != nil:
		return nil, fmt.Errorf("cannot tell whether %s exists: %w", name, unread)
	case len(found) == 0:
		hint := phrase.Near(inventory.LastSegment(name), others)
		return nil, ansible.Missing(fmt.Errorf("the VM %s does not exist%s", name, hint.Clause()))
	case unread != nil:
		s.Run.Warn("Another VM may have the name %s too: %v.", name, unread)
	}
	return found, nil
}
