// Package vmwarevminfo is vmware_vm_info.
package vmwarevminfo

import (
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/tagging"
)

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

type result struct {
	VirtualMachines []*summary `json:"virtual_machines" doc:"The VMs and templates. What a show option turns off is null or empty."`
}

// summary is one VM, with community.vmware's keys and formats.
type summary struct {
	Name          *string          `json:"guest_name" doc:"The name, as vSphere stores it."`
	GuestFullName *string          `json:"guest_fullname" doc:"The guest's system, as the VM is configured."`
	PowerState    *string          `json:"power_state" doc:"poweredOn, poweredOff or suspended."`
	IPAddress     string           `json:"ip_address" doc:"The guest's main address, or an empty text."`
	MACAddresses  []*string        `json:"mac_address" doc:"Those of its NICs."`
	UUID          *string          `json:"uuid" doc:"The BIOS UUID."`
	InstanceUUID  *string          `json:"instance_uuid" doc:"vCenter's UUID."`
	MOID          string           `json:"moid" doc:"The managed object id."`
	Network       dict             `json:"vm_network" doc:"Under each MAC address that the guest reports, the lists ipv4 and ipv6, of addresses with their prefix lengths."`
	Host          *string          `json:"esxi_hostname" doc:"Its host. It is given with show_cluster too."`
	Datacenter    *string          `json:"datacenter" doc:"Its datacenter."`
	Cluster       *string          `json:"cluster" doc:"Its cluster, or null on a host that is in none."`
	Pool          *string          `json:"resource_pool" doc:"Its pool or vApp, or null in the top pool of a cluster or host."`
	Folder        *string          `json:"folder" doc:"Its folder's path, or null in a vApp."`
	Attributes    dict             `json:"attributes" masked:"true" doc:"Custom attributes, by name. One whose name speaks of a secret is masked."`
	Tags          []tagging.Detail `json:"tags" doc:"Its tags."`
	Datastores    []datastore      `json:"datastore_url" doc:"The datastores that hold its files."`
	Allocated     dict             `json:"allocated" doc:"cpu, memory in MiB, and the disks' storage in bytes."`

	// The layout names these once the listing is done.
	parent     vsphere.Ref
	host, pool *vsphere.Ref
}

type addresses struct {
	IPv4 []string `json:"ipv4"`
	IPv6 []string `json:"ipv6"`
}

type datastore struct {
	Name string `json:"name" doc:"The datastore's name."`
	URL  string `json:"url" doc:"Its URL."`
}

// Module is vmware_vm_info.
var Module = vsphere.Define(docs, inform)
