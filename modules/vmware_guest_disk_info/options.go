package vmwareguestdiskinfo

import (
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
)

type options struct {
	vm.Identity
	vsphere.Connection
}
