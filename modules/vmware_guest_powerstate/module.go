// Package vmwareguestpowerstate is vmware_guest_powerstate.
//
// It changes power now (plan.go), answers the questions that the VM asks on the way (questions.go), or has vCenter
// change it later (schedule.go).
package vmwareguestpowerstate

import "settle/pkg/vsphere/vm"

type result struct {
	Instance      *vm.Instance   `json:"instance,omitempty" returned:"when the VM was found" doc:"The VM after the task, or in check mode as it is."`
	Answer        any            `json:"answer" doc:"The option answer, or null. Each answer that was sent is in ops."`
	ScheduledTask *scheduledTask `json:"scheduled_task,omitempty" returned:"with scheduled_at" doc:"The task in vCenter."`
	Details       string         `json:"details,omitempty" returned:"when the scheduled task was already as wanted" doc:"Says so."`
}

// Module is vmware_guest_powerstate.
var Module = vm.Define(docs, manage, echoAnswer)
