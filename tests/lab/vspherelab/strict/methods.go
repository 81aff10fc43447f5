package strict

import (
	"reflect"

	"github.com/vmware/govmomi/vim25/soap"
)

// method is what one topic's file adds to an API method. Each field is optional, and several files may add to one method.
type method struct {
	// privilege is needed on the object that the method is called on.
	privilege string
	// needs gives the privileges that depend on the request.
	needs func(*call) []need
	// reads says that the method changes nothing, where its name does not show that.
	reads bool
	// check refuses what vSphere refuses. A write's check runs inside its task, and not for a fixture.
	check func(*call) *refusal
	// perform takes the simulator's place. It returns the task's result, the call's return value, or a whole reply.
	// A write's runs while no other write does. It may leave the work to c.performBuiltIn.
	perform func(*call) (any, *refusal)
}

// addedMethods is filled by the init functions of the topics' files.
var addedMethods = map[string][]method{}

func addMethod(name string, added method) {
	addedMethods[name] = append(addedMethods[name], added)
}

// stateOf gives a topic its own data on one server. It starts as the zero T.
func stateOf[T any](l *Layer) *T {
	state, _ := l.states.LoadOrStore(reflect.TypeFor[T](), new(T))
	return state.(*T)
}

func (c *call) addedNeeds() (needs []need) {
	for _, added := range addedMethods[c.method] {
		if added.privilege != "" {
			needs = append(needs, need{c.this, added.privilege})
		}
		if added.needs != nil {
			needs = append(needs, added.needs(c)...)
		}
	}
	return needs
}

func addedChecks(c *call) *refusal {
	for _, added := range addedMethods[c.method] {
		if added.check == nil {
			continue
		}
		if refused := added.check(c); refused != nil {
			return refused
		}
	}
	return nil
}

// addedPerformer is the function that takes the simulator's place for this call, or nil.
func (c *call) addedPerformer() func(*call) (any, *refusal) {
	for _, added := range addedMethods[c.method] {
		if added.perform != nil {
			return added.perform
		}
	}
	return nil
}

// readAdded answers a read that a topic's file has added to.
func (c *call) readAdded() soap.HasFault {
	refused := c.admit()
	if refused == nil && !c.user.Fixture {
		refused = addedChecks(c)
	}
	if refused != nil {
		return replyWith(refused)
	}
	if perform := c.addedPerformer(); perform != nil {
		return c.replyOf(perform(c))
	}
	return c.read()
}

// replyOf is the reply of a call that is no task.
func (c *call) replyOf(result any, refused *refusal) soap.HasFault {
	if refused != nil {
		return replyWith(refused)
	}
	if reply, whole := result.(soap.HasFault); whole {
		return reply
	}
	return &methodReply{&methodResponse{c.method, result}}
}
