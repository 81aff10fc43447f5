package vsphere_test

import (
	"crypto/rand"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// lifecycle is a task, and the VM named web that it starts from, if any.
type lifecycle struct {
	name, ops, task string
	from            func(vspherelab.Machine) vspherelab.Machine
}

func asItIs(vm vspherelab.Machine) vspherelab.Machine { return vm }

var lifecycles = []lifecycle{
	{"create", "create reconfig customvalues power", `guest_id: debian11_64Guest, datastore: LocalDS_0, state: poweredon, disk: [{size_gb: 1}],
		hardware: {num_cpus: 2, memory_mb: 512, max_connections: 2}, customvalues: [{key: owner, value: ops}]`, nil},
	{"clone with customization", "clone annotation power", `template: golden, state: poweredon, annotation: hello, wait_for_customization: true,
		networks: [{name: DC0_DVPG0, ip: 192.0.2.5/24}]`, nil},
	{"reconfigure", "upgrade relocate reconfig customvalues customize_exist", `resource_pool: gold, hardware: {version: 15, num_cpus: 2},
		disk: [{size_gb: 2}, {size_gb: 1}], networks: [{name: VM Network}, {name: DC0_DVPG0}], customvalues: [{key: owner, value: ops}],
		customization: {existing_vm: true}`, asItIs},
	{"rename", "reconfig rename", `name: db, annotation: renamed`, asItIs},
	{"to template", "reconfig mark_template", `is_template: true, hardware: {memory_mb: 256}`, asItIs},
	{"from template", "mark_vm reconfig", `is_template: false, hardware: {memory_mb: 256}`, vspherelab.Machine.Template},
	{"power off and edit", "power reconfig", `state: poweredoff, reconfigure: true, hardware: {num_cpus: 2}`, vspherelab.Machine.Running},
	{"suspend", "power", `state: suspended`, vspherelab.Machine.Running},
	{"destroy", "power destroy", `state: absent, force: true`, vspherelab.Machine.Running},
	{"unregister", "UnregisterVM", `state: absent, delete_from_inventory: true`, asItIs},
}

// prepare gives the lifecycle a folder of its own.
func (l lifecycle) prepare(s *site) (task string, state func() string) {
	folder := "/DC0/vm/" + rand.Text()
	s.Folder(s.t, folder)
	task = "name: web, folder: " + folder
	if l.from != nil {
		vm := l.from(s.AddVM(s.t, folder+"/web"))
		if l.name == "rename" {
			task = "moid: " + vm.Reference().Value
		}
	}
	return task + ", " + l.task, func() string { return s.State(s.t, folder) }
}

func nthWrite(n int, fault lab.Fault) func(lab.Request) lab.Fault {
	var seen atomic.Int32
	return lab.Once(fault, func(request lab.Request) bool { return vspherelab.IsWrite(request) && int(seen.Add(1)) == n+1 })
}

// breakage is one way for one write to go wrong.
type breakage struct {
	name   string
	server vspherelab.Fault
	wire   lab.Fault
	// phrase is in the message, and outcome is the write's in ops.
	phrase, outcome string
}

var breakages = []breakage{
	{name: "failed task", server: vspherelab.Fault{Fail: "The host is full."}, phrase: "The host is full", outcome: "failed"},
	{name: "task that fails after its work", server: vspherelab.Fault{Fail: "Clean-up failed.", Apply: true}, phrase: "Clean-up failed", outcome: "applied"},
	{name: "SOAP fault", server: vspherelab.Fault{Refuse: &types.NoPermission{
		Object: &types.ManagedObjectReference{Type: "Folder", Value: "group-d1"}, PrivilegeId: "Some.Privilege",
	}}, phrase: "lacks the privilege Some.Privilege on Folder Datacenters", outcome: "failed"},
	{name: "lost request", wire: lab.Refuse, phrase: "was lost", outcome: "failed"},
	{name: "lost reply", wire: lab.DropReply, outcome: "applied"},
	{name: "lost reply of a failed task", wire: lab.DropReply, server: vspherelab.Fault{Fail: "No."}, phrase: "was lost", outcome: "failed"},
}

func TestEachWriteFailsInEachWay(t *testing.T) {
	t.Parallel()
	for _, l := range lifecycles {
		t.Run(l.name, func(t *testing.T) {
			s := vcenter(t)
			proxy := s.proxied()
			s.AddVM(t, golden).Template()
			s.AddPool(t, "/DC0/host/DC0_C0/Resources/gold")
			s.DefineAttribute(t, "owner")
			task, state := l.prepare(s)
			s.converge(l.ops, task)
			goal := state()
			for n, write := range s.Writes() {
				for _, b := range breakages {
					if b.server.Fail == "" || strings.HasSuffix(write.Method, "_Task") {
						t.Run(fmt.Sprintf("%s at %s", b.name, write.Method), func(t *testing.T) { l.try(s.in(t), proxy, n, b, goal) })
					}
				}
			}
		})
	}
}

func (l lifecycle) try(s *site, proxy *lab.Proxy, n int, b breakage, goal string) {
	t, ops := s.t, strings.Fields(l.ops)
	task, state := l.prepare(s)
	before := state()
	proxy.Reset(nthWrite(n, b.wire))
	s.Reset(func(call vspherelab.Call) (fault vspherelab.Fault) {
		if call.Number == n {
			fault = b.server
		}
		return fault
	})
	result := s.run(task)
	differs := state() != before
	result.Expect(t, lab.Args{"changed": differs, "change_applied": differs, fmt.Sprintf("ops.%d.outcome", n): b.outcome})
	if b.phrase == "" {
		result.Expect(t, lab.Args{"failed": false, "ops.#.op": ops})
		if sent := len(s.Writes()); sent != len(ops) {
			t.Fatalf("%d writes were sent for %v", sent, ops)
		}
	} else {
		result.Failed(t, ops[n], b.phrase).Expect(t, lab.Args{"ops.#.op": ops[:n+1]})
	}
	if open := s.Sessions(t); len(open) > 0 {
		t.Errorf("sessions were left open: %v", open)
	}
	s.Reset(nil)
	proxy.Reset(nil)
	// The rerun is the same task, with no more than what the message asks for.
	if strings.Contains(result.Get("msg").String(), "run the task again with reconfigure: true") {
		task += ", reconfigure: true"
	}
	s.expect(s.run(task), "failed: false")
	if after := state(); after != goal {
		t.Fatalf("after the rerun there is\n%s\nwant\n%s", after, goal)
	}
}

func polls(proxy *lab.Proxy) (count int) {
	for _, request := range proxy.Requests() {
		if vspherelab.MethodOf(request) == "WaitForUpdatesEx" {
			count++
		}
	}
	return count
}

// untilPolls waits until the module has made that many long polls.
func untilPolls(t *testing.T, proxy *lab.Proxy, count int) {
	t.Helper()
	lab.Eventually(t, "the module waits", func() bool { return polls(proxy) >= count })
}

// hold keeps the next task of a method running until the function that it returns is called.
func (s *site) hold(method string) (release func()) {
	held := make(chan struct{})
	s.Reset(vspherelab.Once(method, vspherelab.Fault{Hold: held}))
	return func() {
		close(held)
		s.Rest()
	}
}

func TestTaskIsFollowedAcrossADropAndANewLogin(t *testing.T) {
	s := vcenter(t)
	proxy := s.proxied()
	s.AddVM(t, golden).Template()
	release := s.hold("CloneVM_Task")
	finish := lab.Background(t, vmwareguest.Module, s.args(newClone))
	untilPolls(t, proxy, 2)
	proxy.CloseConnections()
	untilPolls(t, proxy, 4)
	s.ExpireSessions(t)
	proxy.CloseConnections()
	lab.Eventually(t, "the module logs in again", func() bool { return len(s.Sessions(t)) == 1 })
	release()
	s.expect(finish(), "failed: false, ops.#.outcome: [applied], instance.hw_name: web")
	s.Sent(t, "CloneVM_Task")
	if open := s.Sessions(t); len(open) > 0 {
		t.Errorf("sessions were left open: %v", open)
	}
}

func TestLostReplyOfASlowTaskIsWaitedOut(t *testing.T) {
	s := vcenter(t)
	proxy := s.proxied()
	s.AddVM(t, golden).Template()
	release := s.hold("CloneVM_Task")
	proxy.Reset(nthWrite(0, lab.DropReply))
	finish := lab.Background(t, vmwareguest.Module, s.args(newClone, `state: poweredon`))
	untilPolls(t, proxy, 2)
	release()
	s.expect(finish(), "failed: false, ops.#.outcome: [applied, applied]")
	s.Sent(t, "CloneVM_Task")
}

func TestTaskTimeout(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	release := s.hold("CloneVM_Task")
	result := s.run(newClone, `task_timeout: 2`).Failed(t, "clone", "task-lab-1", "task_timeout (2 s)", "unknown")
	s.expect(result, "changed: true, change_applied: false, ops.0.outcome: unknown, diagnosis.cause: task_timeout, diagnosis.task: task-lab-1")
	release()
	s.run(newClone).Unchanged(t)
}

func TestQuestionEndsTheWaitForATask(t *testing.T) {
	s := vcenter(t)
	proxy, vm := s.proxied(), s.AddVM(t, web)
	defer s.hold("PowerOnVM_Task")()
	finish := lab.Background(t, vmwareguest.Module, s.args(`name: web, state: poweredon`))
	untilPolls(t, proxy, 2)
	vm.Set("runtime.question", types.VirtualMachineQuestionInfo{Id: "1", Text: "Was it moved or copied?", Choice: types.ChoiceOption{
		ChoiceInfo: []types.BaseElementDescription{&types.ElementDescription{Key: "0", Description: types.Description{Label: "Moved"}}},
	}})
	s.expect(finish().Failed(t, "power", "Was it moved or copied?", "Moved"),
		"changed: true, ops.0.outcome: unknown, diagnosis.cause: question_pending, instance.guest_question.id: '1'")
}

func TestWritesThatLeaveNoTrace(t *testing.T) {
	s := vcenter(t)
	proxy := s.proxied()
	s.AddVM(t, web).Running().WithTools()
	proxy.Reset(nthWrite(0, lab.DropReply))
	s.expect(s.run(`name: web, state: rebootguest`).Failed(t, "power", "unknown"), "changed: true, change_applied: false")
	proxy.Reset(nthWrite(0, lab.Refuse))
	s.expect(s.run(`name: web, state: restarted`).Failed(t, "power"), "changed: false")
	s.Reset(vspherelab.Once("ResetVM_Task", vspherelab.Fault{Fail: "No."}))
	s.expect(s.run(`name: web, state: restarted`).Failed(t, "power"), "changed: false")
}

func TestReconfigurationThatFailsAfterItsWork(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.Reset(vspherelab.Once("ReconfigVM_Task", vspherelab.Fault{Fail: "The host did not finish.", Apply: true}))
	s.expect(s.run(`name: web, hardware: {num_cpus: 2}`).Failed(t, "reconfig"), "changed: true, ops.0.partial: true, instance.hw_processor_count: 2")
}

func TestAdviceAfterANewVMFailsToStart(t *testing.T) {
	s := vcenter(t)
	s.Reset(vspherelab.Once("PowerOnVM_Task", vspherelab.Fault{Fail: "No."}))
	s.run(newVM, `wait_for_ip_address: true`).Failed(t, "power", "run the task again with state: poweredon.")
	s.Reset(vspherelab.Once("PowerOnVM_Task", vspherelab.Fault{Fail: "No."}))
	if msg := s.run(newVM, `name: db, state: poweredon`).Failed(t, "power").Get("msg").String(); strings.Contains(msg, "again") {
		t.Errorf("the same task finishes the work, but the message is %s", msg)
	}
}

func TestTaskThatTheServerForgets(t *testing.T) {
	s := vcenter(t)
	proxy := s.proxied()
	s.AddVM(t, web)
	s.hold("ReconfigVM_Task")
	finish := lab.Background(t, vmwareguest.Module, s.args(`name: web, annotation: new`))
	untilPolls(t, proxy, 2)
	s.Forget(types.ManagedObjectReference{Type: "Task", Value: "task-lab-1"})
	s.expect(finish().Failed(t, "reconfig", "no longer knows the task"), "changed: true, ops.0.outcome: unknown, diagnosis.cause: task_lost")
}

func TestSessionExpiresBeforeEachRequest(t *testing.T) {
	s := vcenter(t)
	proxy := s.proxied()
	s.AddVM(t, web)
	// The first two requests are the service content and the login.
	for number := 2; number < 10; number++ {
		s.Reset(nil)
		proxy.Reset(func(request lab.Request) lab.Fault {
			if request.Number == number {
				s.ExpireSessions(t)
			}
			return lab.Pass
		})
		s.run(fmt.Sprint(`name: web, datacenter: DC0, folder: vm, annotation: `, number)).Changed(t).Expect(t, lab.Args{"instance.annotation": fmt.Sprint(number)})
		s.Sent(t, "ReconfigVM_Task")
	}
}
