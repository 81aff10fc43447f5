package conformance

import (
	"fmt"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func init() {
	take := snapshotCase("vmware_guest_snapshot", "take", lab.Args{"snapshot_name": "new"})
	// A run that starts while two others settle whose snapshot stays finds both.
	take.Contended = "snapshots named"
	join(take,
		snapshotCase("vmware_guest_snapshot_info", "list", nil),
		guestCase("vmware_guest_powerstate", "power on", true, lab.Args{"state": "powered-on"}),
		scheduleCase(),
		guestCaseFrom("vmware_guest_tools_wait", "running", nil, dayTwoVCenter, func(t *testing.T, server *vspherelab.Server, vmPath string) func() string {
			vm := server.AddVM(t, vmPath).Running().WithTools()
			return func() string { return fmt.Sprint(vm.Describe()) }
		}))

	noTools := guestCaseFrom("vmware_guest_tools_wait", "tools", lab.Args{"timeout": waitLimit.Seconds()}, dayTwoVCenter,
		func(t *testing.T, server *vspherelab.Server, vmPath string) func() string {
			vm := server.AddVM(t, vmPath).Running().Set("guest.toolsVersionStatus2", "guestToolsCurrent")
			return func() string { return fmt.Sprint(vm.Describe()) }
		})
	joinWaits(Wait{Cause: "tools_not_running", Lost: "api_unreachable", Logged: "Tools", Case: noTools})
}

var dayTwoVCenter = lab.Shared(startVCenter)

func snapshotCase(module, name string, args lab.Args) Case {
	return guestCaseFrom(module, name, args, dayTwoVCenter, func(t *testing.T, server *vspherelab.Server, vmPath string) func() string {
		vm := server.AddVM(t, vmPath).Snapshot("old")
		return func() string {
			server.Rest()
			return vm.Snapshots()
		}
	})
}

func scheduleCase() Case {
	args := lab.Args{"state": "powered-off", "scheduled_at": "2099-03-14T02:30:00Z"}
	return guestCaseFrom("vmware_guest_powerstate", "schedule", args, dayTwoVCenter, func(t *testing.T, server *vspherelab.Server, vmPath string) func() string {
		vm := server.AddVM(t, vmPath).Reference()
		return func() string {
			count := 0
			for _, scheduled := range server.ScheduledTasks() {
				if scheduled.Entity.Value == vm.Value {
					count++
				}
			}
			return fmt.Sprint(count, " scheduled tasks")
		}
	})
}
