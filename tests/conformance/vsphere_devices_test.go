package conformance

import (
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func init() {
	disks := guestCase("vmware_guest_disk", "add and destroy", true, lab.Args{"disk": []lab.Args{
		{"scsi_controller": 0, "unit_number": 0, "state": "absent"}, {"scsi_controller": 1, "unit_number": 0, "size_mb": 8},
	}})
	program := programCase("run", lab.Args{"vm_shell": "/bin/true"})
	join(disks, guestCase("vmware_guest_disk_info", "read", true, nil), guestCase("vmware_guest_network", "add", true, lab.Args{"network_name": "DC0_DVPG0"}), program)
	joinWaits(Wait{
		Case:  programCase("a program", lab.Args{"vm_shell": "/bin/sleep", "vm_shell_args": "600", "timeout": waitLimit.Seconds()}),
		Cause: "still_running", Lost: "api_unreachable",
	})
}

func programCase(name string, args lab.Args) Case {
	args = args.With(lab.Args{"vm_username": "root", "vm_password": vspherelab.GuestPassword, "wait_for_process": true})
	program := guestCaseFrom("vmware_vm_shell", name, args, lab.Shared(startVCenter), func(t *testing.T, server *vspherelab.Server, vmPath string) func() string {
		vm := server.AddVM(t, vmPath).Running().WithTools()
		return func() string {
			server.Rest()
			return strings.Join(server.Started(vm.Reference()), "")
		}
	})
	prepare := program.Prepare
	program.Repeats, program.Prepare = true, func(t *testing.T, proxy *lab.Proxy) Trial {
		trial := prepare(t, proxy)
		trial.Args["vm_id"] = trial.Args["name"]
		delete(trial.Args, "name")
		trial.Secrets = append(trial.Secrets, vspherelab.GuestPassword)
		return trial
	}
	return program
}
