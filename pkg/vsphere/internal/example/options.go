package example

import (
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/internal/vm"
)

// Options are the module's. Identity brings the options that name a VM, their checks, and Subject.
type Options struct {
	vm.Identity
	State   string `option:"state,required" choices:"poweredon,poweredoff,shutdownguest" doc:"The state to reach."`
	Force   bool   `option:"force" default:"false" doc:"Allow changing the power of a suspended VM."`
	Timeout int64  `option:"timeout" default:"300" min:"1" doc:"The seconds to wait for vSphere's task, and then for the guest."`
	vsphere.Connection
}
