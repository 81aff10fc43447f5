package vmwareguestnetwork

import (
	"errors"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/sendable"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/nic"
)

type options struct {
	vm.Identity
	Cluster string `option:"cluster" doc:"The VM's cluster. It tells VMs of one name apart. If the only such VM is elsewhere, that is a warning."`
	Host    string `option:"esxi_hostname" doc:"The VM's host, which is used as cluster is."`
	nic.Adapter
	Gather      bool  `option:"gather_network_info" aliases:"gather_network_facts" default:"false" doc:"Only return the NICs, and change nothing."`
	TaskTimeout int64 `option:"task_timeout" default:"3600" min:"1" doc:"How many seconds to follow vSphere's task. After that its outcome is unknown; it is not cancelled."`
	vsphere.Connection
}

func (o *options) Validate() error {
	if o.Gather {
		return o.Identity.Validate()
	}
	return errors.Join(o.Identity.Validate(), o.Check(), sendable.Check(o))
}

// ValidateNulls refuses a null in the options that say which NIC is to be removed.
func (o *options) ValidateNulls(nulls ansible.Nulls) error {
	if o.Gather || !o.Removes() {
		return nil
	}
	return errors.Join(vm.RefuseNullPlace(&o.Identity, nulls), nulls.Refuse("remove another NIC that has the label", "mac_address"))
}
