package task

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"
)

func TestProgressOf(t *testing.T) {
	for want, info := range map[string]types.TaskInfo{
		"clone 45%":                 {DescriptionId: "VirtualMachine.clone", Progress: 45},
		"clone 1%":                  {DescriptionId: "VirtualMachine.cloneVm", Progress: 1},
		"power on is running":       {DescriptionId: "VirtualMachine.powerOnVM"},
		"create snapshot is queued": {DescriptionId: "VirtualMachine.createSnapshot", State: types.TaskInfoStateQueued},
		"the task 5%":               {Progress: 5},
	} {
		t.Run(want, func(t *testing.T) {
			if got := progressOf(info); got != want {
				t.Errorf("got %q", got)
			}
		})
	}
}
