package vmwareguestinfo

import (
	"errors"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/property"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/nic"
)

// options are those of vmware_guest_info.
type options struct {
	vm.Identity
	Schema     string   `option:"schema" default:"summary" choices:"summary,vsphere" doc:"With summary, instance is as vmware_guest returns it. With vsphere, it holds the API's own properties."`
	Properties []string `option:"properties" doc:"With schema vsphere, the properties to return, such as config.hardware.memoryMB or _moId. A path may lead through a reference, as parent.name does. Left out, all of them. Secrets are masked, except under a path that names config.extraConfig, config.vAppConfig, config.annotation or customValue."`
	TypeNames  string   `option:"type_names" default:"api" choices:"api,pyvmomi" doc:"How _vimtype names the type of a value: as the API does, such as VirtualDisk, or as pyVmomi and community.vmware do, such as vim.vm.device.VirtualDisk."`
	Tags       bool     `option:"tags" default:"false" doc:"Return the VM's tags too, as instance.tags. It needs vCenter."`
	TagDetails bool     `option:"tag_details" default:"false" doc:"With tags, return each as a dict and not as its name."`
	vsphere.Connection
}

// Validate checks the properties' first names, which are all that is known before the VM is read.
func (o *options) Validate() error {
	o.Properties = nic.Words(o.Properties)
	problems := []error{o.Identity.Validate()}
	if len(o.Properties) == 0 {
		return errors.Join(problems...)
	}
	if o.Schema != "vsphere" {
		problems = append(problems, errors.New("properties needs schema: vsphere"))
	}
	return errors.Join(append(problems, vmKind().Check(o.Properties))...)
}

func vmKind() property.Kind { return property.Kind{Type: vsphere.KindVM, Noun: "VM"} }
