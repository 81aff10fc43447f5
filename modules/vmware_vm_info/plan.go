package vmwarevminfo

import (
	"fmt"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/listing"
	"settle/pkg/vsphere/vm/vmread"
)

// wantedPaths lists the properties that the options need, and no others.
func wantedPaths(want *options) []string {
	paths := []string{
		"name", "runtime.connectionState", "config.template", "summary.runtime.powerState", "summary.guest.ipAddress",
		"summary.config.name", "summary.config.guestFullName", "summary.config.uuid", "summary.config.instanceUuid",
	}
	add := func(wanted bool, more ...string) {
		if wanted {
			paths = append(paths, more...)
		}
	}
	add(want.ShowFolder || want.ShowDatacenter, "parent", "parentVApp")
	add(want.ShowHost || want.ShowCluster, "summary.runtime.host")
	add(want.ShowPool, "resourcePool")
	add(want.ShowMAC || want.ShowAllocated, "config.hardware.device")
	add(want.ShowAllocated, "config.hardware.numCPU", "config.hardware.memoryMB")
	add(want.ShowNet, "guest.net")
	add(want.ShowAttribute, "customValue")
	add(want.ShowDatastore, "config.datastoreUrl")
	return paths
}

// containersAt gives what the folder option names. As vCenter does, it ignores letter case, unless a path fits exactly.
func containersAt(layout listing.Layout, folder string) ([]*inventory.Entity, error) {
	typed := "/" + strings.Join(inventory.Split(strings.TrimSpace(folder)), "/")
	if typed == "/" {
		return layout.Everywhere(), nil
	}
	matches := lists.Keep(layout.Order, func(entity *inventory.Entity) bool {
		return vsphere.SameName(strings.ToLower(typed), strings.ToLower(layout.Path(entity)))
	})
	matches = lists.Prefer(matches, func(entity *inventory.Entity) bool { return vsphere.SameName(typed, layout.Path(entity)) })
	if len(matches) > 0 {
		return matches, nil
	}
	hint := layout.Unreadable(vsphere.KindFolder, vsphere.KindDatacenter)
	if ending := layout.Named(layout.Order, typed); len(ending) > 0 {
		hint = "; give a whole path, such as " + inventory.Listed(ending, layout.Path)
	}
	return nil, fmt.Errorf("the folder %s does not exist%s", folder, hint)
}

func isWanted(want *options, found *vsphere.VM) bool {
	isTemplate := found.Config != nil && found.Config.Template
	return want.Type == "all" || isTemplate == (want.Type == "template")
}

// problemOf says why what is listed of a VM may not be the whole truth, or is empty.
func problemOf(found *vsphere.VM, withheld map[string]error) string {
	state := vmread.OutOfTouch(found)
	switch {
	case state != "":
		return "These VMs are " + state + ", so only what vSphere last saw of them is known"
	case len(withheld) > 0:
		return "Some values of these VMs are missing, since " + listing.Unread(withheld)
	case found.Config == nil:
		return "These VMs have no configuration yet, as while they are being made, so some values are missing"
	}
	return ""
}
