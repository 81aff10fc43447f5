package vsphere_test

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest_powerstate"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func (s *site) powerTasks() func(options ...string) lab.Result {
	return s.onWeb(vmwareguestpowerstate.Module, vmwareguestpowerstate.Privileges)
}

func TestEachPowerState(t *testing.T) {
	s := vcenter(t)
	vm, power := s.AddVM(t, web), s.powerTasks()
	s.expect(power(checkMode).Changed(t), `diff.after.power: poweredon, instance.hw_power_status: poweredOff`)
	s.expectNoWrites()
	vm.WithTools()
	for _, step := range []struct{ options, method, state string }{
		{`state: present`, "PowerOnVM_Task", "poweredOn"},
		{`state: restarted`, "ResetVM_Task", "poweredOn"},
		{`state: reboot-guest`, "RebootGuest", "poweredOn"},
		{`state: suspended`, "SuspendVM_Task", "suspended"},
		{`state: powered-on, force: true`, "PowerOnVM_Task", "poweredOn"},
		{`state: shutdown-guest, state_change_timeout: 60`, "ShutdownGuest", "poweredOff"},
		{`state: restarted`, "PowerOnVM_Task", "poweredOn"},
		{`state: powered-off`, "PowerOffVM_Task", "poweredOff"},
	} {
		s.Reset(nil)
		s.expect(power(step.options).Changed(t), `ops.#.op: [power], answer: null, instance.hw_power_status: `+step.state)
		s.Sent(t, step.method)
	}
	power(`state: powered-off`).Unchanged(t)
	power(`state: shutdown-guest`).Unchanged(t)
}

func TestAShutdownThatTimesOutSaysWhy(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).Running().WithTools()
	s.Reset(vspherelab.Once("ShutdownGuest", vspherelab.Fault{Ignore: true}))
	s.expect(s.powerTasks()(`state: shutdown-guest, state_change_timeout: 1`).Failed(t, "power", "timed out after 1 s", "Tools still runs"),
		`changed: true, diagnosis.cause: still_running, diagnosis.tools_status: guestToolsRunning, instance.hw_power_status: poweredOn`)
}

const copiedIt = `answer: [{question: msg.cdromdisconnect.locked, response: button.yes}, {question: msg.uuid.altered, response: button.uuid.copiedTheVM}]`

// askAt makes the first call of a method wait for the answer to whether the VM was moved or copied.
func (s *site) askAt(method string) {
	vm, first := s.Ref(s.t, web), vspherelab.Once(method, vspherelab.Fault{Apply: true})
	s.Reset(func(call vspherelab.Call) (fault vspherelab.Fault) {
		if first(call).Apply {
			fault.Hold = s.Ask(vm, "msg.uuid.altered", "Was it moved or copied?", "button.uuid.cancel", "button.uuid.movedTheVM", "button.uuid.copiedTheVM")
		}
		return fault
	})
}

func TestAQuestionDuringTheTaskIsAnswered(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.askAt("PowerOnVM_Task")
	s.expect(s.powerTasks()(copiedIt, `_ansible_diff: true`).Changed(t), `ops.#.op: [power, answer], ops.#.outcome: [applied, applied],
		instance.hw_power_status: poweredOn, answer.1.question: msg.uuid.altered, diff.after: {power: poweredon, answer to msg.uuid.altered: button.uuid.copiedTheVM}`)
	s.expect(s.Sent(t, "AnswerVM"), `answerChoice: "2"`)
}

func TestAQuestionThatAnEarlierTaskLeftOpen(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	power := s.powerTasks()
	s.askAt("PowerOnVM_Task")
	s.expect(power().Failed(t, "power", "Was it moved or copied?", "button.uuid.copiedTheVM", "question: msg.uuid.altered"),
		`changed: true, ops.#.outcome: [unknown], diagnosis.cause: question_pending`)

	s.Reset(nil)
	power().Failed(t, "validate", "question: msg.uuid.altered")
	power(`answer: [{question: msg.uuid.altered, response: maybe}]`).Failed(t, "validate", "No entry", "button.uuid.movedTheVM")
	s.expectWarnings(power(`state: powered-off`).Unchanged(t), "waiting for an answer")
	power(copiedIt, checkMode).Changed(t)
	s.expectNoWrites()

	s.expect(power(copiedIt).Changed(t), `ops.#.op: [answer], instance.hw_power_status: poweredOn, instance.guest_question: null`)
	power(copiedIt).Unchanged(t)
}

func TestARefusedAnswerLeavesThePowerUnknown(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.askAt("PowerOnVM_Task")
	limited := s.as("limited", vspherelab.Grant{On: "/DC0/vm", Privileges: []string{"VirtualMachine.Interact.PowerOn"}})
	s.expect(lab.Execute(t, vmwareguestpowerstate.Module, limited.args(`name: web`, copiedIt)).Failed(t, "power", "VirtualMachine.Interact.AnswerQuestion"),
		`changed: true, ops.#.outcome: [unknown, failed], diagnosis.cause: question_pending`)
}

func TestAQuestionDuringAShutdownIsAnswered(t *testing.T) {
	s := vcenter(t)
	vm := s.AddVM(t, web).Running().WithTools()
	s.Reset(func(call vspherelab.Call) vspherelab.Fault {
		if call.Method == "ShutdownGuest" {
			answered := s.Ask(vm.Reference(), "msg.cdromdisconnect.locked", "Override the lock?", "button.yes", "button.no")
			go func() {
				<-answered
				vm.Set("runtime.powerState", types.VirtualMachinePowerStatePoweredOff)
			}()
		}
		return vspherelab.Fault{Ignore: call.Method == "ShutdownGuest"}
	})
	s.expect(s.powerTasks()(`state: shutdown-guest, state_change_timeout: 60`, copiedIt).Changed(t), `ops.#.op: [power, answer], instance.hw_power_status: poweredOff`)
}

func TestScheduling(t *testing.T) {
	s := vcenter(t)
	proxy, vm := s.proxied(), s.AddVM(t, web).Running()
	s.AddVM(t, "/DC0/vm/db")
	power := s.powerTasks()
	const night = `state: shutdown-guest, scheduled_at: "2099-03-14T02:30:00+01:00"`

	s.expect(power(night, checkMode).Changed(t), `diff.after.scheduled_task.scheduled_at: "2099-03-14T01:30:00Z"`)
	power(`scheduled_at: 09/01/2018 10:18`).Failed(t, "validate", "has passed")
	power(`scheduled_at: ""`).Failed(t, "args", "leave it out to act now")
	power(night, copiedIt).Failed(t, "args", "mutually exclusive")
	s.expectNoWrites()

	proxy.Reset(lab.Once(lab.DropReply, vspherelab.IsWrite))
	s.expect(power(night).Changed(t), `ops.#.op: [schedule], ops.#.outcome: [applied], instance.hw_power_status: poweredOn`)
	s.expect(s.Sent(t, "CreateScheduledTask"), `spec.action.name: ShutdownGuest, spec.scheduler.runAt: "2099-03-14T01:30:00Z", spec.enabled: true`)
	s.expect(power(night).Unchanged(t), `scheduled_task.run_at: "2099-03-14T01:30:00Z"`)

	const named = `schedule_task_name: night`
	power(night, named, `schedule_task_description: Planned work`).Changed(t)
	s.expect(power(night, named, `state: powered-off, schedule_task_enabled: false, _ansible_diff: true`).Changed(t),
		`diff.before: {state: shutdownguest, schedule_task_enabled: true}, diff.after: {state: poweredoff, schedule_task_enabled: false}`)
	power(night, named, `name: db`).Failed(t, "validate", "is taken by a task of "+vm.Reference().Value)
	tasks := s.ScheduledTasks()
	if got := tasks["night"]; len(tasks) != 2 || got.Enabled || got.Description != "Planned work" || got.Action.(*types.MethodAction).Name != "PowerOffVM_Task" {
		t.Errorf("got %+v", tasks)
	}
}

func TestAStandaloneHostHasPowerAndNoSchedule(t *testing.T) {
	s := start(t, vspherelab.Options{ESXi: true})
	s.AddVM(t, "/ha-datacenter/vm/web")
	lab.Execute(t, vmwareguestpowerstate.Module, s.args(`name: web, scheduled_at: "1/1/2099 0:00"`)).Failed(t, "validate", "only vCenter")
	lab.Execute(t, vmwareguestpowerstate.Module, s.args(`name: web, datacenter: ha-datacenter`)).Changed(t)
}
