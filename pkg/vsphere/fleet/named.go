package fleet

import (
	"context"
	"fmt"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// PlacePaths are the properties that name a VM and say where it is.
func PlacePaths() []string {
	return []string{"name", "parent", "parentVApp"}
}

// Named reads the names of the holders' VMs, and gives the VMs that have that one. It is an error if none has.
func Named(ctx context.Context, s *vsphere.Session, holders []vsphere.Ref, name string, warn func(string, ...any)) ([]*vsphere.VM, error) {
	var found []*vsphere.VM
	var others []string
	var unread error
	listing := inventory.Listing{Holders: holders, Paths: map[string][]string{vsphere.KindVM: PlacePaths()}}
	err := inventory.ListVMs(ctx, s, listing, func(candidate *vsphere.VM, withheld map[string]error) {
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
		return nil, ansible.Missing(fmt.Errorf("the VM %s does not exist%s", name, inventory.New().NearPath(name, others)))
	case unread != nil:
		warn("Another VM may have the name %s too: %v.", name, unread)
	}
	return found, nil
}
