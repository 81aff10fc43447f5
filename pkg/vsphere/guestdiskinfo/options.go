package guestdiskinfo

import (
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/internal/vm"
)

type options struct {
	vm.Identity
	vsphere.Connection
}
