// Package catalog lists every module, for the bundle and the generators.
package catalog

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/kube/claim"
	"settle/pkg/kube/datavolume"
	"settle/pkg/openstack/computeservice"
	"settle/pkg/openstack/drain"
	"settle/pkg/openstack/hostwait"
	"settle/pkg/openstack/register"
	"settle/pkg/openstack/servicewait"
	"settle/pkg/rook/info"
	"settle/pkg/rook/osds"
	"settle/pkg/rook/restart"
	"settle/pkg/vsphere/attributes"
	"settle/pkg/vsphere/category"
	"settle/pkg/vsphere/copyfile"
	"settle/pkg/vsphere/datastoreinfo"
	"settle/pkg/vsphere/deployovf"
	"settle/pkg/vsphere/folder"
	"settle/pkg/vsphere/guest"
	"settle/pkg/vsphere/guestdisk"
	"settle/pkg/vsphere/guestdiskinfo"
	"settle/pkg/vsphere/guestfind"
	"settle/pkg/vsphere/guestinfo"
	"settle/pkg/vsphere/guestnetwork"
	"settle/pkg/vsphere/powerstate"
	"settle/pkg/vsphere/snapshot"
	"settle/pkg/vsphere/snapshotinfo"
	"settle/pkg/vsphere/tag"
	"settle/pkg/vsphere/tagmanager"
	"settle/pkg/vsphere/toolswait"
	"settle/pkg/vsphere/vminfo"
	"settle/pkg/vsphere/vmshell"
)

// modules is in the order of their names. `make generate` reads this list to write each module's main.go.
var modules = []ansible.Module{
	register.Module,
	datavolume.Module,
	claim.Module,
	drain.Module,
	computeservice.Module,
	servicewait.Module,
	hostwait.Module,
	info.Module,
	restart.Module,
	osds.Module,
	folder.Module,
	category.Module,
	datastoreinfo.Module,
	deployovf.Module,
	guest.Module,
	attributes.Module,
	guestdisk.Module,
	guestdiskinfo.Module,
	guestfind.Module,
	guestinfo.Module,
	guestnetwork.Module,
	powerstate.Module,
	snapshot.Module,
	snapshotinfo.Module,
	toolswait.Module,
	tag.Module,
	tagmanager.Module,
	vminfo.Module,
	vmshell.Module,
	copyfile.Module,
}

// All returns the modules, by name.
func All() []ansible.Module { return slices.Clone(modules) }

// Find returns the module of that name.
func Find(name string) (ansible.Module, bool) {
	for _, module := range modules {
		if module.Name == name {
			return module, true
		}
	}
	return ansible.Module{}, false
}
