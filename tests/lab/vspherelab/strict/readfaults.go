package strict

import (
	"slices"

	"github.com/vmware/govmomi/vim25/types"
)

// readFault is what happens to the reads that reach an object.
type readFault struct {
	object Ref
	// property is the top-level one that gets a SystemError. Without it the object is deleted.
	property       string
	failsWholeRead bool
	// left counts the reads that it still applies to.
	left int
}

// Unreadable puts a SystemError in the missingSet of the next reads of a top-level property. API, MissingProperty.fault.
func (l *Layer) Unreadable(object Ref, property string, reads int) {
	l.addReadFault(&readFault{object: object, property: property, left: reads})
}

// DeleteDuringWalk unregisters a VM when the next read has reached it. That read has ManagedObjectNotFound
// in the VM's missingSet or, with failsWholeRead, as its fault. Reports describe both.
func (l *Layer) DeleteDuringWalk(vm Ref, failsWholeRead bool) {
	l.addReadFault(&readFault{object: vm, failsWholeRead: failsWholeRead, left: 1})
}

func (l *Layer) addReadFault(fault *readFault) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.readFaults = append(l.readFaults, fault)
}

func (l *Layer) takeReadFault(object *types.ObjectContent) *readFault {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, fault := range l.readFaults {
		applies := fault.object == object.Obj && fault.left > 0 && slices.ContainsFunc(object.PropSet, func(property types.DynamicProperty) bool {
			return fault.property == "" || topProperty(property.Name) == fault.property
		})
		if applies {
			fault.left--
			return fault
		}
	}
	return nil
}

func (c *call) injectReadFaults(object *types.ObjectContent, wanted []types.PropertySpec) *refusal {
	fault := c.takeReadFault(object)
	if fault == nil {
		return nil
	}
	c.withhold(object, wanted, func(path string) *refusal {
		switch fault.property {
		case "":
			return notFound(object.Obj)
		case topProperty(path):
			return refuse(&types.SystemError{Reason: "the property cannot be read"}, "A general system error occurred: the property cannot be read")
		}
		return nil
	})
	if fault.property == "" {
		c.simulate(object.Obj, &types.UnregisterVM{This: object.Obj})
	}
	if fault.failsWholeRead {
		return notFound(object.Obj)
	}
	return nil
}
