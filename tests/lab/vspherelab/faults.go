package vspherelab

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/tests/lab"
)

// Call is a write that reached the server. Number counts from 0 since the last Reset.
type Call struct {
	Number int
	Method string
	// Body has the request under the API's property names, as it arrived.
	Body lab.Result
}

// Fault is what happens to a write. The zero value lets it through.
type Fault struct {
	// Refuse answers with a SOAP fault.
	Refuse types.BaseMethodFault
	// Fail makes the task fail with this message, having done nothing unless Apply is set.
	Fail  string
	Apply bool
	// Hold keeps the task running, with nothing done, until it is closed.
	Hold <-chan struct{}
}

// Reset forgets the writes so far. From now on decide, if given, picks each write's fault.
func (s *Server) Reset(decide func(Call) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls, s.decide = nil, decide
}

// Once is a decision for Reset that gives the first call of a method a fault.
func Once(method string, fault Fault) func(Call) Fault {
	var first sync.Once
	return func(call Call) (chosen Fault) {
		if call.Method == method {
			first.Do(func() { chosen = fault })
		}
		return chosen
	}
}

// Writes lists the writes since the last Reset.
func (s *Server) Writes() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Sent is the body of the only write of that method since the last Reset.
func (s *Server) Sent(t lab.T, method string) lab.Result {
	t.Helper()
	calls := slices.DeleteFunc(s.Writes(), func(call Call) bool { return call.Method != method })
	if len(calls) != 1 {
		t.Fatalf("%s was sent %d times", method, len(calls))
	}
	return calls[0].Body
}

func (s *Server) record(method *simulator.Method) Fault {
	body, _ := json.Marshal(vsphere.Tree(method.Body))
	s.mu.Lock()
	call := Call{len(s.calls), method.Name, lab.Result{Result: gjson.ParseBytes(body)}}
	s.calls = append(s.calls, call)
	decide := s.decide
	s.mu.Unlock()
	if decide == nil {
		return Fault{}
	}
	return decide(call)
}

func (s *Server) handler(ownSession string) func(*simulator.Context, *simulator.Method) (mo.Reference, types.BaseMethodFault) {
	return func(ctx *simulator.Context, method *simulator.Method) (mo.Reference, types.BaseMethodFault) {
		if ctx.Session == nil || ctx.Session.Key == ownSession || !writes(method.Name) {
			return nil, nil
		}
		fault := s.record(method)
		if fault.Refuse != nil || !strings.HasSuffix(method.Name, "_Task") || ctx.Map.Get(method.This) == nil {
			return nil, fault.Refuse
		}
		if fault.Fail == "" && fault.Hold == nil && (s.options.Unmended || !s.mend(ctx, method)) {
			return nil, nil
		}
		original := *method
		// The session's own object would win over the one that is returned.
		method.Name, method.This.Value = "Answer", "stand-in"
		return &standIn{s.runTask(ctx, &original, fault)}, nil
	}
}

// standIn answers a call with a task of the lab's.
type standIn struct{ task vsphere.Ref }

type (
	taskResponse struct {
		Returnval vsphere.Ref `xml:"returnval"`
	}
	taskBody struct{ Res *taskResponse }
)

func (*taskBody) Fault() *soap.Fault { return nil }

func (s *standIn) Reference() vsphere.Ref { return s.task }

// Answer is called by the simulator.
func (s *standIn) Answer(request any) soap.HasFault {
	// The simulator names the reply's element after its type, and pyVmomi insists on the method's own.
	switch request.(type) {
	case *types.CreateVM_Task:
		return &methods.CreateVM_TaskBody{Res: &types.CreateVM_TaskResponse{Returnval: s.task}}
	case *types.CloneVM_Task:
		return &methods.CloneVM_TaskBody{Res: &types.CloneVM_TaskResponse{Returnval: s.task}}
	}
	return &taskBody{&taskResponse{s.task}}
}

// runTask starts a task that, unlike the simulator's own, does not lock its VM against reads while it runs.
func (s *Server) runTask(ctx *simulator.Context, method *simulator.Method, fault Fault) vsphere.Ref {
	task := simulator.CreateTask(method.This, method.Name, nil)
	s.mu.Lock()
	s.tasks++
	task.Self = vsphere.Ref{Type: "Task", Value: fmt.Sprint("task-lab-", s.tasks)}
	s.mu.Unlock()
	task.Info.Key, task.Info.Task, task.Info.State = task.Self.Value, task.Self, types.TaskInfoStateRunning
	ctx.WithLock(method.This, func() { ctx.Map.Put(task) })
	finish := func() {
		var info types.TaskInfo
		if fault.Fail == "" || fault.Apply {
			info = s.carryOut(ctx, method)
		}
		if fault.Fail != "" {
			info = failed(fault.Fail, &types.InsufficientResourcesFault{})
		}
		changes := []types.PropertyChange{{Name: "info.result", Val: info.Result}, {Name: "info.state", Val: info.State}}
		if info.Error != nil {
			changes = append(changes, types.PropertyChange{Name: "info.error", Val: *info.Error})
		}
		ctx.Map.AtomicUpdate(ctx, task, changes)
	}
	if fault.Hold == nil {
		finish()
		return task.Self
	}
	go func() {
		<-fault.Hold
		finish()
	}()
	return task.Self
}

func failed(message string, fault types.BaseMethodFault) types.TaskInfo {
	return types.TaskInfo{State: types.TaskInfoStateError, Error: &types.LocalizedMethodFault{Fault: fault, LocalizedMessage: message}}
}

// simulate runs the simulator's own task to its end.
func simulate(ctx *simulator.Context, method *simulator.Method) types.TaskInfo {
	object := ctx.Map.Get(method.This)
	var body soap.HasFault
	ctx.WithLock(object, func() {
		handler := reflect.ValueOf(object).MethodByName(strings.TrimSuffix(method.Name, "_Task") + "Task")
		body = handler.Call([]reflect.Value{reflect.ValueOf(ctx), reflect.ValueOf(method.Body)})[0].Interface().(soap.HasFault)
	})
	if fault := body.Fault(); fault != nil {
		return failed(fault.String, fault.VimFault().(types.BaseMethodFault))
	}
	ref := reflect.ValueOf(body).Elem().FieldByName("Res").Elem().FieldByName("Returnval").Interface().(vsphere.Ref)
	return awaitTask(ctx.Map, ctx.Map.Get(ref).(*simulator.Task))
}

func awaitTask(registry *simulator.Registry, task *simulator.Task) (info types.TaskInfo) {
	for {
		registry.WithLock(&simulator.Context{}, task, func() { info = task.Info })
		if vsphere.Ended(info) {
			return info
		}
		time.Sleep(time.Millisecond)
	}
}

// Forget drops an object, as a restart of vCenter drops its tasks.
func (s *Server) Forget(ref vsphere.Ref) {
	s.model.Map().Remove(&simulator.Context{Map: s.model.Map()}, ref)
}

// Rest waits until no task runs.
func (s *Server) Rest() {
	for _, task := range s.model.Map().AllReference("Task") {
		awaitTask(s.model.Map(), task.(*simulator.Task))
	}
}
