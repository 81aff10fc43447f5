// Package catalog lists every module, for the bundle and the generators.
package catalog

import (
	"slices"

	"settle/modules/k8s"
	"settle/modules/k8s_cluster_info"
	"settle/modules/k8s_cp"
	"settle/modules/k8s_drain"
	"settle/modules/k8s_exec"
	"settle/modules/k8s_info"
	"settle/modules/k8s_json_patch"
	"settle/modules/k8s_log"
	"settle/modules/k8s_scale"
	"settle/modules/k8s_taint"
	"settle/modules/keystone_register"
	"settle/modules/kubevirt_datavolume"
	"settle/modules/kubevirt_pvc"
	"settle/modules/nova_compute_drain"
	"settle/modules/nova_compute_service"
	"settle/modules/nova_service_wait"
	"settle/modules/openstack_host_wait"
	"settle/modules/rook_osd_info"
	"settle/modules/rook_osd_restart"
	"settle/modules/rook_osds"
	"settle/modules/vcenter_folder"
	"settle/modules/vmware_category"
	"settle/modules/vmware_datastore_info"
	"settle/modules/vmware_deploy_ovf"
	"settle/modules/vmware_guest"
	"settle/modules/vmware_guest_custom_attributes"
	"settle/modules/vmware_guest_disk"
	"settle/modules/vmware_guest_disk_info"
	"settle/modules/vmware_guest_find"
	"settle/modules/vmware_guest_info"
	"settle/modules/vmware_guest_network"
	"settle/modules/vmware_guest_powerstate"
	"settle/modules/vmware_guest_snapshot"
	"settle/modules/vmware_guest_snapshot_info"
	"settle/modules/vmware_guest_tools_wait"
	"settle/modules/vmware_resource_pool"
	"settle/modules/vmware_tag"
	"settle/modules/vmware_tag_manager"
	"settle/modules/vmware_vm_info"
	"settle/modules/vmware_vm_shell"
	"settle/modules/vsphere_copy"
	"settle/pkg/ansible"
)

// modules is in the order of their names.
var modules = []ansible.Module{
	k8s.Module,
	k8sclusterinfo.Module,
	k8scp.Module,
	k8sdrain.Module,
	k8sexec.Module,
	k8sinfo.Module,
	k8sjsonpatch.Module,
	k8slog.Module,
	k8sscale.Module,
	k8staint.Module,
	keystoneregister.Module,
	kubevirtdatavolume.Module,
	kubevirtpvc.Module,
	novacomputedrain.Module,
	novacomputeservice.Module,
	novaservicewait.Module,
	openstackhostwait.Module,
	rookosdinfo.Module,
	rookosdrestart.Module,
	rookosds.Module,
	vcenterfolder.Module,
	vmwarecategory.Module,
	vmwaredatastoreinfo.Module,
	vmwaredeployovf.Module,
	vmwareguest.Module,
	vmwareguestcustomattributes.Module,
	vmwareguestdisk.Module,
	vmwareguestdiskinfo.Module,
	vmwareguestfind.Module,
	vmwareguestinfo.Module,
	vmwareguestnetwork.Module,
	vmwareguestpowerstate.Module,
	vmwareguestsnapshot.Module,
	vmwareguestsnapshotinfo.Module,
	vmwareguesttoolswait.Module,
	vmwareresourcepool.Module,
	vmwaretag.Module,
	vmwaretagmanager.Module,
	vmwarevminfo.Module,
	vmwarevmshell.Module,
	vspherecopy.Module,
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
