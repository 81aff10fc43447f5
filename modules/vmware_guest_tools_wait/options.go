package vmwareguesttoolswait

import (
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
)

type options struct {
	vm.Identity
	Timeout int64 `option:"timeout" default:"500" min:"0" doc:"How many seconds to wait. A VM that is off is waited for too, since something else may start it."`
	vsphere.Connection
}
