// Package strict makes govmomi's simulator refuse what vSphere refuses, and do what vSphere does where the simulator does less.
//
// It imports none of the product's code. Each rule names its source:
//   - "API" is the vSphere API reference. Its text for data types is in the comments of govmomi's vim25/types.
//   - "pyVmomi" is that SDK's table of types, which has the privilege of each property and method.
//   - "Reports" is behaviour that users of vCenter describe and the reference does not.
package strict

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

// Ref names a managed object.
type Ref = types.ManagedObjectReference

// Config says how the layer behaves.
type Config struct {
	// WholeSpecs makes a new VM take every setting in its spec. Without it the client must apply some afterwards, as on
	// the plain simulator: a clone takes only devices, sizes, UUIDs and extra keys, and a create drops vPMC and the console limit.
	WholeSpecs bool
	// Intercept sees each write before any rule does, and picks its fault. It does not see a fixture's writes.
	Intercept func(method string, request any) Fault
}

// Layer stands between the simulator's clients and its objects.
type Layer struct {
	config   Config
	registry *simulator.Registry
	version  version
	root     Ref

	lastTask, lastFixtureTask, lastToken, lastChange atomic.Int64
	// states holds what stateOf gives out.
	states sync.Map

	// writing lets one write happen at a time. It guards the fields up to mu.
	writing  sync.Mutex
	ports    map[string]port
	lastPort int
	staged   map[Ref]*customization
	// holding keeps guests from finishing their customizations.
	holding bool

	mu         sync.Mutex
	users      map[string]*User
	pages      map[string]page
	readFaults []*readFault
	// unfinished counts the writes that have arrived and not ended.
	unfinished int
}

// Install puts the layer before a model whose server has been made. The API version is the one in the model's About.
func Install(model *simulator.Model, config Config) *Layer {
	l := &Layer{
		config: config, registry: model.Map(), version: parseVersion(model.ServiceContent.About.ApiVersion), root: model.ServiceContent.RootFolder,
		ports: map[string]port{}, staged: map[Ref]*customization{}, users: map[string]*User{}, pages: map[string]page{},
	}
	l.registry.Handler = l.handle
	l.addScheduler(model.ServiceContent)
	l.registry.SessionManager().ValidLogin = func(login *types.Login) bool {
		user := l.user(login.UserName)
		return user != nil && user.Password == login.Password
	}
	if policies := model.Service.Context.For("/pbm").Map; policies != nil {
		policies.Handler = l.policiesNeedAPrivilege
	}
	return l
}

// call is one request of a user who is logged in.
type call struct {
	*Layer
	ctx     *simulator.Context
	user    *User
	method  string
	this    Ref
	request any
}

// refusal is a fault with vSphere's words for it. A rule that is satisfied returns nil.
type refusal = types.LocalizedMethodFault

func refuse(fault types.BaseMethodFault, format string, args ...any) *refusal {
	return &refusal{Fault: fault, LocalizedMessage: fmt.Sprintf(format, args...)}
}

func invalidArgument(property string) *refusal {
	return refuse(&types.InvalidArgument{InvalidProperty: property}, "A specified parameter was not correct: %s", property)
}

func notFound(ref Ref) *refusal {
	return refuse(&types.ManagedObjectNotFound{Obj: ref}, "The object '%s' has already been deleted or has not been completely created", ref)
}

func notSupported() *refusal {
	return refuse(&types.NotSupported{}, "The operation is not supported on the object.")
}

// firstRefusal asks each rule in turn.
func firstRefusal[S any](subject S, rules ...func(S) *refusal) *refusal {
	for _, rule := range rules {
		if refused := rule(subject); refused != nil {
			return refused
		}
	}
	return nil
}

func (l *Layer) handle(ctx *simulator.Context, method *simulator.Method) (mo.Reference, types.BaseMethodFault) {
	if ctx.Session == nil {
		return nil, collectorsEndWithTheirSession(method.This)
	}
	user := l.user(ctx.Session.UserName)
	if user == nil {
		// The simulator is calling itself.
		return nil, nil
	}
	c := &call{l, ctx, user, method.Name, method.This, method.Body}
	// The simulator prefers the session's object of that reference to the one returned here, so the reference must go.
	method.Name, method.This, ctx.Caller = "Answer", Ref{}, &c.this
	return &receiver{c}, nil
}

// collectorsEndWithTheirSession: the server looks for the object before it asks who is calling.
// API, CreatePropertyCollector: it is specific to the session. Reports give the fault.
func collectorsEndWithTheirSession(this Ref) types.BaseMethodFault {
	if strings.HasPrefix(this.Value, "session[") {
		return notFound(this).Fault
	}
	return nil
}

// receiver is the object that the simulator calls in place of the one that the client named.
type receiver struct{ call *call }

func (*receiver) Reference() Ref { return Ref{} }

// Lock and Unlock keep the simulator from serving one call at a time.
func (*receiver) Lock()   {}
func (*receiver) Unlock() {}

// Answer is called by the simulator.
func (r *receiver) Answer(any) soap.HasFault {
	c := r.call
	var reply soap.HasFault
	switch {
	case Writes(c.method):
		reply = c.write()
	case addedMethods[c.method] != nil:
		reply = c.readAdded()
	default:
		reply = c.read()
	}
	if c.user.Fixture {
		return reply
	}
	return newerElementsAreLeftOut(reply, c.version)
}

// admit applies the rules that refuse a call at once, before it has a task.
func (c *call) admit() *refusal {
	switch {
	case c.ctx.Session.Get(c.this) == nil:
		return notFound(c.this)
	case c.user.Fixture:
		return nil
	}
	return firstRefusal(c, newerElementsAreRefused, callsNeedTheirPrivileges)
}

// Writes reports whether a method may change the inventory. Any that is not known to only read does.
func Writes(name string) bool {
	if slices.ContainsFunc(addedMethods[name], func(added method) bool { return added.reads }) {
		return false
	}
	reads := strings.Fields(`Retrieve ContinueRetrieve CancelRetrieve Fetch Find Query Get Does HasPrivilege Pbm Login Logout CurrentTime SessionIsActive
		WaitForUpdates CancelWaitForUpdates CreateFilter CreatePropertyCollector DestroyProperty CreateContainerView CreateListView DestroyView
		CreateCollectorFor DestroyCollector ReadNext ReadPrevious SetCollectorPageSize RecommendDatastores`)
	return !slices.ContainsFunc(reads, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// faultReply is the reply of any method that fails.
type faultReply struct{ Reason *soap.Fault }

func (f *faultReply) Fault() *soap.Fault { return f.Reason }

func replyWith(refused *refusal) soap.HasFault {
	return &faultReply{simulator.Fault(refused.LocalizedMessage, refused.Fault)}
}

func refusalIn(reply soap.HasFault) *refusal {
	if fault := reply.Fault(); fault != nil {
		return refuse(fault.VimFault().(types.BaseMethodFault), "%s", fault.String)
	}
	return nil
}

// returned is the return value in a reply that has no fault.
func returned(reply soap.HasFault) reflect.Value {
	return reflect.ValueOf(reply).Elem().FieldByName("Res").Elem().FieldByName("Returnval")
}

// simulate hands a request to the simulator's own object.
func (c *call) simulate(this Ref, request any) (reply soap.HasFault) {
	object, name := c.ctx.Session.Get(this), reflect.TypeOf(request).Elem().Name()
	if object == nil {
		return replyWith(notFound(this))
	}
	method := reflect.ValueOf(object).MethodByName(strings.Replace(name, "_Task", "Task", 1))
	if !method.IsValid() {
		return replyWith(refuse(&types.MethodNotFound{Receiver: this, Method: name}, "%s does not implement %s", this, name))
	}
	arguments := []reflect.Value{reflect.ValueOf(c.ctx), reflect.ValueOf(request)}
	c.ctx.WithLock(object, func() {
		reply = method.Call(arguments[2-method.Type().NumIn():])[0].Interface().(soap.HasFault)
	})
	return reply
}
