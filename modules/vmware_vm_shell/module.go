// Package vmwarevmshell is vmware_vm_shell.
//
// A run (run.go) finds the VM, starts the program once (start.go), and may wait for its end (wait.go).
package vmwarevmshell

import "settle/pkg/vsphere/vm"

type result struct {
	UUID string `json:"uuid,omitempty" returned:"when the VM was found" doc:"The VM's BIOS UUID."`
	PID  int64  `json:"pid,omitempty" returned:"when the program has started" doc:"The process's id in the guest. Without wait_for_process, msg holds it too."`
	// Msg is where community.vmware gives the id. A failure's message takes its place.
	Msg int64 `json:"msg,omitempty"`

	Name        string `json:"name,omitempty" masked:"true" returned:"with wait_for_process" doc:"The process's name."`
	Owner       string `json:"owner,omitempty" returned:"with wait_for_process" doc:"The user that it runs as."`
	CommandLine string `json:"cmd_line,omitempty" masked:"true" returned:"with wait_for_process" doc:"Its command line, with the passwords of this task masked."`
	StartTime   string `json:"start_time,omitempty" returned:"with wait_for_process" doc:"When it started by the guest's clock, such as 2026-01-31T09:30:00+00:00."`
	EndTime     string `json:"end_time,omitempty" returned:"when it was seen to end" doc:"When it ended."`
	ExitCode    *int32 `json:"exit_code,omitempty" returned:"when it was seen to end" doc:"Its exit code. Any but 0 fails the task."`
}

// Module is vmware_vm_shell.
var Module = vm.Define(docs, manage, maskSecrets)
