package vmwarevminfo

import "settle/pkg/vsphere"

type options struct {
	Type   string `option:"vm_type" default:"all" choices:"all,vm,template" doc:"Whether to list VMs, templates or both."`
	Folder string `option:"folder" doc:"List only what is in or below this inventory path, such as /DC1/vm/prod. It may also be that of a datacenter, cluster, host, pool or vApp."`
	Name   string `option:"vm_name" doc:"List only the VM of this name, which must exist. If several have it, all are listed, with a warning."`

	ShowAllocated  bool `option:"show_allocated" default:"false" doc:"Return allocated."`
	ShowAttribute  bool `option:"show_attribute" default:"false" doc:"Return attributes."`
	ShowCluster    bool `option:"show_cluster" default:"true" doc:"Return cluster."`
	ShowDatacenter bool `option:"show_datacenter" default:"true" doc:"Return datacenter."`
	ShowDatastore  bool `option:"show_datastore" default:"true" doc:"Return datastore_url."`
	ShowHost       bool `option:"show_esxi_hostname" default:"true" doc:"Return esxi_hostname."`
	ShowFolder     bool `option:"show_folder" default:"true" doc:"Return folder."`
	ShowMAC        bool `option:"show_mac_address" default:"true" doc:"Return mac_address. This and show_allocated read every device, which is most of a reply."`
	ShowNet        bool `option:"show_net" default:"true" doc:"Return vm_network."`
	ShowPool       bool `option:"show_resource_pool" default:"true" doc:"Return resource_pool."`
	ShowTag        bool `option:"show_tag" default:"false" doc:"Return tags. It needs vCenter."`
	vsphere.Connection
}

// Subject names the VM, if the task is about one.
func (o *options) Subject() string { return o.Name }
