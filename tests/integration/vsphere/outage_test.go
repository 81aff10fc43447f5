package vsphere_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest"
	client "settle/pkg/web"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// logFile is a run's log_file, which tells a test how far the run has come.
type logFile struct {
	t    *testing.T
	path string
}

func (s *site) logFile() logFile { return logFile{s.t, filepath.Join(s.t.TempDir(), "log")} }

func (l logFile) option() string { return "log_file: " + l.path }

func (l logFile) until(phrase string) {
	l.t.Helper()
	lab.Eventually(l.t, "the log has "+phrase, func() bool {
		text, _ := os.ReadFile(l.path)
		return strings.Contains(string(text), phrase)
	})
}

// endlessWaits has each kind of wait, with a limit of 4 s. prepare keeps it from ending.
var endlessWaits = map[string]struct {
	task, op, cause, seen string
	prepare               func(*site, vspherelab.Machine)
}{
	"an address": {
		task: `wait_for_ip_address: true, wait_for_ip_address_timeout: 4`, op: "wait_for_ip", cause: "tools_not_running", seen: "Tools is not running",
		prepare: func(_ *site, vm vspherelab.Machine) { vm.Running() },
	},
	"a customization": {
		task: `wait_for_customization: true, wait_for_customization_timeout: 4`, op: "wait_for_customize_exist", cause: "customization_not_started", seen: "has not started",
		prepare: func(_ *site, vm vspherelab.Machine) { vm.Running().Set("config.tools.pendingCustomization", "package") },
	},
	"a task": {
		task: `annotation: new, task_timeout: 4`, op: "reconfig", cause: "task_timeout", seen: "is running",
		prepare: func(s *site, _ vspherelab.Machine) { s.t.Cleanup(s.hold("ReconfigVM_Task")) },
	},
}

func isMethod(method string) func(lab.Request) bool {
	return func(request lab.Request) bool { return vspherelab.MethodOf(request) == method }
}

func TestAFaultThatPassedIsNotBlamedForATimeOut(t *testing.T) {
	t.Parallel()
	for name, c := range endlessWaits {
		for _, fault := range []lab.Fault{lab.Refuse, lab.Status429} {
			t.Run(name+" after "+string(fault), func(t *testing.T) {
				s := vcenter(t)
				proxy := s.proxied()
				c.prepare(s, s.AddVM(t, web))
				proxy.Reset(lab.Once(fault, isMethod("WaitForUpdatesEx")))
				result := s.run(`name: web`, c.task).Failed(t, c.op)
				s.expect(result, "instance.hw_name: web, diagnosis.cause: "+c.cause)
				if msg := result.Get("msg").String(); strings.Contains(msg, "429") || strings.Contains(msg, "lost") {
					t.Errorf("the message blames the fault: %s", msg)
				}
			})
		}
	}
}

// freezeAt stalls a request and every later one. It returns when that began.
func freezeAt(proxy *lab.Proxy, first func(lab.Request) bool) (since func() time.Duration) {
	var frozen atomic.Pointer[time.Time]
	proxy.Reset(func(request lab.Request) lab.Fault {
		if first(request) {
			frozen.CompareAndSwap(nil, new(time.Now()))
		}
		if frozen.Load() != nil {
			return lab.Stall
		}
		return lab.Pass
	})
	return func() time.Duration { return time.Since(*frozen.Load()) }
}

func expectPromptEnd(t *testing.T, took time.Duration) {
	t.Helper()
	// The wait has 4 s, the last look and the logout 10 s, and a busy machine 3 s.
	if took > 17*time.Second {
		t.Errorf("the run went on for %s", took)
	}
}

func TestAServerThatFreezesDuringAWait(t *testing.T) {
	t.Parallel()
	for name, c := range endlessWaits {
		t.Run(name, func(t *testing.T) {
			s := vcenter(t)
			proxy := s.proxied()
			c.prepare(s, s.AddVM(t, web))
			since := freezeAt(proxy, func(request lab.Request) bool {
				return isMethod("WaitForUpdatesEx")(request) && strings.Contains(request.Body, "<version>")
			})
			result := s.run(`name: web`, c.task).Failed(t, c.op, "stopped answering", c.seen)
			expectPromptEnd(t, since())
			s.expect(result, "diagnosis.cause: api_unreachable, instance: null")
			if !strings.Contains(result.Get("diagnosis.last_seen").String(), c.seen) || result.Get("diagnosis.last_seen_at").Time().IsZero() {
				t.Errorf("the diagnosis lacks the last sighting: %s", result.Get("diagnosis").Raw)
			}
		})
	}
}

func TestAServerThatFreezesAtAWrite(t *testing.T) {
	t.Parallel()
	for op, task := range map[string]string{"reconfig": `annotation: new`, "mark_template": `is_template: true`} {
		t.Run(op, func(t *testing.T) {
			s := vcenter(t)
			proxy := s.proxied()
			s.AddVM(t, web)
			since := freezeAt(proxy, vspherelab.IsWrite)
			s.expect(s.run(`name: web, task_timeout: 4`, task).Failed(t, op), "ops.0.outcome: unknown, diagnosis.cause: api_unreachable")
			expectPromptEnd(t, since())
		})
	}
}

func TestTheLastLookCanEndAWaitWell(t *testing.T) {
	s := vcenter(t)
	proxy, vm := s.proxied(), s.AddVM(t, web).Running()
	proxy.Reset(lab.Once(lab.Stall, func(request lab.Request) bool {
		stalls := strings.Contains(request.Body, "<version>")
		if stalls {
			vm.Set("guest.ipAddress", "192.0.2.7")
		}
		return stalls
	}))
	s.expect(s.run(`name: web, wait_for_ip_address: true, wait_for_ip_address_timeout: 3`).Unchanged(t), "instance.ipv4: 192.0.2.7")
}

func TestASessionThatEndsBetweenTwoPolls(t *testing.T) {
	t.Parallel()
	for name, c := range endlessWaits {
		t.Run(name, func(t *testing.T) {
			s := vcenter(t)
			proxy := s.proxied()
			c.prepare(s, s.AddVM(t, web))
			proxy.Reset(lab.Once(lab.Pass, func(request lab.Request) bool {
				if isMethod("WaitForUpdatesEx")(request) && polls(proxy) == 2 {
					s.ExpireSessions(t)
				}
				return false
			}))
			s.expect(s.run(`name: web`, c.task).Failed(t, c.op), "diagnosis.cause: "+c.cause)
			if open := s.Sessions(t); len(open) > 0 {
				t.Errorf("sessions were left open: %v", open)
			}
		})
	}
}

func TestCallsThatAnswerOnlyWhenDone(t *testing.T) {
	t.Parallel()
	for method, c := range map[string]struct{ op, task string }{
		"MarkAsTemplate":       {"mark_template", `name: web, is_template: true`},
		"MarkAsVirtualMachine": {"mark_vm", `name: golden, is_template: false`},
		"UnregisterVM":         {"UnregisterVM", `name: web, state: absent, delete_from_inventory: true`},
	} {
		t.Run(method, func(t *testing.T) {
			s := vcenter(t)
			s.AddVM(t, web)
			s.AddVM(t, golden).Template()
			release := s.hold(method)
			s.expect(s.run(c.task, `task_timeout: 2`).Failed(t, c.op, "task_timeout (2 s)"), "changed: true, ops.0.outcome: unknown, diagnosis.cause: task_timeout")
			release()
			s.run(c.task).Unchanged(t)
		})
	}
}

func TestACallMayTakeLongerThanAnOrdinaryRequest(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	release, log := s.hold("MarkAsTemplate"), s.logFile()
	finish := lab.Background(t, vmwareguest.Module, s.args(`name: web, is_template: true`, log.option()))
	log.until("MarkAsTemplate has not been answered")
	time.Sleep(client.RequestTimeout + time.Second)
	release()
	s.expect(finish().Changed(t), "ops.#.outcome: [applied]")
}

func TestAMissingPrivilegeInsideAnotherFaultIsNamed(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	denied := &types.NoPermission{Object: new(s.Ref(t, "/DC0/datastore/LocalDS_0")), PrivilegeId: "Datastore.AllocateSpace"}
	outer := &types.InvalidDeviceSpec{}
	outer.FaultCause = &types.LocalizedMethodFault{Fault: denied}
	s.Reset(vspherelab.Once("ReconfigVM_Task", vspherelab.Fault{Fail: "Invalid device.", With: outer}))
	s.run(`name: web, disk: [{size_gb: 2}]`).Failed(t, "reconfig", "lacks the privilege Datastore.AllocateSpace on Datastore LocalDS_0")
}
