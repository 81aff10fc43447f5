package vmwarevmshell

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/optional"
	"settle/pkg/plan"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/settings"
	"settle/pkg/vsphere/vm/vmread"
)

type process = types.GuestProcessInfo

// programFor gives the program to start, or the reason why the VM cannot run one.
func programFor(want *options, target change.Target) (program types.GuestProgramSpec, err error) {
	switch {
	case target.Config == nil || vmread.OutOfTouch(target.VM) != "":
		err = fmt.Errorf("%s is %s, so vSphere cannot reach its guest", target.Path, vm.ConnectionWords(target.VM))
	case target.StaysTemplate:
		err = fmt.Errorf("%s is a template, which runs no programs", target.Path)
	case target.Power != change.On:
		err = fmt.Errorf("%s is %s; power it on, and wait with vmware_guest_tools_wait", target.Path, change.PowerWords(target.Power))
	case vm.ToolsRun(target.VM.Guest):
	case target.VM.Guest != nil && target.VM.Guest.ToolsVersionStatus2 == string(types.VirtualMachineToolsVersionStatusGuestToolsNotInstalled):
		err = fmt.Errorf("VMware Tools is not installed in %s, and only it can start a program there", target.Path)
	default:
		err = fmt.Errorf("VMware Tools is not running in %s; if the guest is still starting, wait with vmware_guest_tools_wait", target.Path)
	}
	return types.GuestProgramSpec{ProgramPath: want.Program, Arguments: want.Arguments, WorkingDirectory: want.Directory, EnvVariables: want.Environment}, err
}

// secretsIn lists the values of the variables whose name is that of a secret.
func secretsIn(variables []string) (secrets []string) {
	for _, variable := range variables {
		if name, value, _ := strings.Cut(variable, "="); settings.IsSecret(name, value) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// diffOf leaves out the values of the variables, which is where people put secrets.
func diffOf(program types.GuestProgramSpec) (rows plan.Differences) {
	rows.Add("command", nil, strings.TrimSpace(program.ProgramPath+" "+program.Arguments))
	rows.Add("directory", nil, optional.OrNil(program.WorkingDirectory))
	var names []string
	for _, variable := range program.EnvVariables {
		name, _, _ := strings.Cut(variable, "=")
		names = append(names, name)
	}
	if names != nil {
		rows.Add("variables", nil, names)
	}
	return rows
}

// newRuns picks the processes that run the program, and that were not there before.
// VMware Tools lists a program that it started as its path in quotes, and then its arguments.
func newRuns(program types.GuestProgramSpec, before, now []process) []process {
	words := func(line string) []string { return strings.Fields(strings.ReplaceAll(line, `"`, "")) }
	command := words(program.ProgramPath + " " + program.Arguments)
	return lists.Keep(now, func(candidate process) bool {
		return slices.Equal(words(candidate.CmdLine), command) && !slices.ContainsFunc(before, func(old process) bool {
			return old.Pid == candidate.Pid && old.StartTime.Equal(candidate.StartTime)
		})
	})
}
