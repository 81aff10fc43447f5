package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/vsphere"
)

// Sought says which object to find.
type Sought struct {
	// Kind is the object's type. A network, a switch and a compute resource include the types that extend them.
	Kind string
	// Name is its name, or the end of its path.
	Name string
	// Datacenter, as a name or the end of a path, and Within each limit the search to what lies below them, if given.
	Datacenter string
	Within     *Entity
	// Advice says how the task can choose among several, if not by a longer path.
	Advice string
}

// Noun is the word for a type of object in messages.
func Noun(kind string) string {
	return cmp.Or(map[string]string{
		vsphere.KindVM: "VM", vsphere.KindCluster: "cluster", vsphere.KindCompute: "cluster or host", vsphere.KindHost: "host",
		vsphere.KindPool: "resource pool", vsphere.KindVApp: "vApp", vsphere.KindPod: "datastore cluster",
		vsphere.KindSwitch: "distributed switch", vsphere.KindPortgroup: "portgroup",
	}[kind], strings.ToLower(kind))
}

// Find reads the objects of a kind into the inventory, in one paged request, and picks the one that is sought.
// For a VM, vApps take a second request.
func Find(ctx context.Context, s *vsphere.Session, inv *Inventory, sought Sought) (*Entity, error) {
	scan := Scan{Kinds: []string{sought.Kind}}
	if sought.Kind == vsphere.KindVM {
		scan.KeepVM = func(string) bool { return true }
	}
	if err := inv.Scan(ctx, s, scan); err != nil {
		return nil, err
	}
	sought.Datacenter = DatacenterFor(s, sought.Datacenter)
	return inv.Pick(sought)
}

// Pick gives the one object that is sought, among those that have been read. If there is none, the error is marked as
// missing, unless it is the datacenter that is not there, or the server has failed to read an object that could be the one.
func (v *Inventory) Pick(sought Sought) (*Entity, error) {
	containers, where := []*Entity{sought.Within}, ""
	if sought.Datacenter != "" {
		datacenter, err := v.Pick(Sought{Kind: vsphere.KindDatacenter, Name: sought.Datacenter})
		if err != nil {
			// This drops the mark, so that a slip in the datacenter does not pass for an object that is gone.
			return nil, errors.New(err.Error())
		}
		containers = append(containers, datacenter)
	}
	extending := map[string][]string{
		vsphere.KindNetwork: {vsphere.KindPortgroup, vsphere.KindOpaque},
		vsphere.KindSwitch:  {vsphere.KindVMwareSwitch},
		vsphere.KindCompute: {vsphere.KindCluster},
	}
	noun, kinds := Noun(sought.Kind), slices.Concat(extending[sought.Kind], []string{sought.Kind})
	all := v.All(kinds...)
	for _, container := range slices.Backward(containers) {
		if container != nil {
			all, where = lists.Keep(all, func(entity *Entity) bool { return v.IsBelow(entity, container) }), " in "+v.Path(container)
		}
	}
	// A whole path may be the end of a longer one too.
	matches := lists.Prefer(v.Named(all, sought.Name), func(entity *Entity) bool { return vsphere.SameName(sought.Name, v.Path(entity)) })
	kinds = append(kinds, vsphere.KindFolder, vsphere.KindDatacenter)
	switch broken := cmp.Or(v.Broken(kinds...)...); {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return nil, fmt.Errorf("the %s %s could be any of %s; %s",
			noun, sought.Name, Listed(matches, v.Path), cmp.Or(sought.Advice, "give more of its path"))
	case broken != nil:
		return nil, fmt.Errorf("cannot tell whether the %s %s exists: %w", noun, sought.Name, broken)
	}
	_, names := lists.Group(all, (*Entity).Label)
	hint := phrase.Near(LastSegment(sought.Name), names)
	return nil, ansible.Missing(fmt.Errorf("the %s %s was not found%s%s; the choices here are %s%s",
		noun, sought.Name, where, hint.Clause(), cmp.Or(phrase.List(names), "none"), v.Unreadable(kinds...)))
}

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
