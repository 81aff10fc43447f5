package strict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
	"github.com/vmware/govmomi/vim25/xml"
)

// Fault is what happens to a write. The zero value lets it through.
type Fault struct {
	// Refuse answers with a SOAP fault.
	Refuse types.BaseMethodFault
	// Fail makes the task fail with this message, having done nothing unless Apply is set.
	Fail  string
	Apply bool
	// With is the fault of a task that fails. It is InsufficientResourcesFault unless given.
	With types.BaseMethodFault
	// Ignore answers a call that is no task with success, and does nothing, as when a guest does not heed VMware Tools.
	Ignore bool
	// Hold keeps the task running, with nothing done, until it is closed. A call that is no task gets no answer
	// until then, and is carried out even if its client has gone.
	Hold <-chan struct{}
}

// write answers a call that may change the inventory.
func (c *call) write() soap.HasFault {
	var fault Fault
	if !c.user.Fixture {
		fault = c.config.Intercept(c.method, c.request)
	}
	if fault.Refuse != nil {
		return replyWith(&refusal{Fault: fault.Refuse})
	}
	if refused := c.admit(); refused != nil {
		return replyWith(refused)
	}
	c.countUnfinished(1)
	if !strings.HasSuffix(c.method, "_Task") {
		return c.plainCallsAnswerWhenDone(fault)
	}
	task := c.startTask()
	if fault.Hold == nil {
		c.finishTask(task, fault)
	} else {
		go func() {
			<-fault.Hold
			c.finishTask(task, fault)
		}()
	}
	return &methodReply{&methodResponse{c.method, &task.Self}}
}

// plainCallsAnswerWhenDone: such a call has no task to follow. pyVmomi: MarkAsTemplate, MarkAsVirtualMachine and UnregisterVM return nothing.
func (c *call) plainCallsAnswerWhenDone(fault Fault) soap.HasFault {
	defer c.countUnfinished(-1)
	if fault.Hold != nil {
		<-fault.Hold
	}
	if fault.Ignore {
		return &methodReply{&methodResponse{Method: c.method}}
	}
	return c.replyOf(c.carryOut())
}

func (l *Layer) countUnfinished(change int) (now int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unfinished += change
	return l.unfinished
}

// Rest waits until no write is under way.
func (l *Layer) Rest() {
	for l.countUnfinished(0) > 0 {
		time.Sleep(time.Millisecond)
	}
	for _, task := range l.registry.AllReference("Task") {
		l.Await(task.Reference())
	}
}

// Await waits for a task to end, or to be forgotten.
func (l *Layer) Await(ref Ref) (info types.TaskInfo) {
	for {
		task, exists := l.registry.Get(ref).(*simulator.Task)
		if exists {
			l.registry.WithLock(&simulator.Context{}, task, func() { info = task.Info })
		}
		if !exists || info.State == types.TaskInfoStateSuccess || info.State == types.TaskInfoStateError {
			return info
		}
		time.Sleep(200 * time.Microsecond)
	}
}

// startTask starts a task that, unlike the simulator's own, does not lock its object against reads while it is held.
func (c *call) startTask() *simulator.Task {
	owner := c.taskOwner()
	task := simulator.CreateTask(owner, strings.TrimSuffix(c.method, "_Task"), nil)
	// Tests rely on the first task that is not a fixture's being task-lab-1.
	prefix, counter := "task-lab-", &c.lastTask
	if c.user.Fixture {
		prefix, counter = "task-fixture-", &c.lastFixtureTask
	}
	task.Self = Ref{Type: "Task", Value: fmt.Sprint(prefix, counter.Add(1))}
	info := &task.Info
	info.Key, info.Task, info.Name, info.State, info.StartTime = task.Self.Value, task.Self, c.method, types.TaskInfoStateRunning, new(time.Now())
	info.Reason = &types.TaskReasonUser{UserName: c.user.Name}
	c.ctx.WithLock(owner, func() { c.registry.Put(task) })
	return task
}

// taskOwner: a task is filed under a managed entity, which for a snapshot is its VM. API, TaskInfo.entity.
func (c *call) taskOwner() Ref {
	if snapshot, is := c.registry.Get(c.this).(*simulator.VirtualMachineSnapshot); is {
		return snapshot.Vm
	}
	return c.this
}

func (c *call) finishTask(task *simulator.Task, fault Fault) {
	defer c.countUnfinished(-1)
	var result any
	var refused *refusal
	if fault.Fail == "" || fault.Apply {
		result, refused = c.carryOut()
	}
	if fault.Fail != "" {
		result, refused = nil, refuse(cmp.Or[types.BaseMethodFault](fault.With, &types.InsufficientResourcesFault{}), "%s", fault.Fail)
	}
	changes := []types.PropertyChange{
		{Name: "info.state", Val: types.TaskInfoStateSuccess}, {Name: "info.result", Val: result}, {Name: "info.completeTime", Val: time.Now()},
	}
	if refused != nil {
		changes[0].Val = types.TaskInfoStateError
		changes = append(changes, types.PropertyChange{Name: "info.error", Val: *refused})
	}
	c.registry.AtomicUpdate(c.ctx, task, changes)
}

// run has the simulator do a write to its end. The result is that of its task, or else the whole reply.
func (c *call) run(this Ref, request any) (any, *refusal) {
	reply := c.simulate(this, request)
	if refused := refusalIn(reply); refused != nil {
		return nil, refused
	}
	if !strings.HasSuffix(fmt.Sprintf("%T", request), "_Task") {
		return reply, nil
	}
	task := returned(reply).Interface().(Ref)
	info := c.Await(task)
	// The client must see only the task that it started.
	if entity, exists := c.registry.Get(*cmp.Or(info.Entity, &this)).(mo.Entity); exists {
		c.ctx.WithLock(entity, func() {
			entity.Entity().RecentTask = slices.DeleteFunc(slices.Clone(entity.Entity().RecentTask), func(recent Ref) bool { return recent == task })
		})
	}
	return info.Result, info.Error
}

// methodReply is the reply of any method that the layer answers itself.
type methodReply struct{ Res *methodResponse }

func (*methodReply) Fault() *soap.Fault { return nil }

type methodResponse struct {
	Method string `xml:"-"`
	Value  any    `xml:"returnval,omitempty"`
}

// MarshalXML names the element after the method, which pyVmomi insists on.
func (r *methodResponse) MarshalXML(encoder *xml.Encoder, start xml.StartElement) error {
	type fields methodResponse
	start.Name.Local = r.Method + "Response"
	return encoder.EncodeElement((*fields)(r), start)
}
