package strict

import (
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"
)

// viewable lists, by type, the properties that System.View is enough for. All others need System.Read. From pyVmomi.
var viewable = map[string]string{
	"":                       "name parent customValue effectiveRole declaredAlarmState triggeredAlarmState tag value availableField",
	"Folder":                 "childType childEntity",
	"StoragePod":             "childType childEntity summary",
	"Datacenter":             "vmFolder hostFolder datastoreFolder networkFolder configuration",
	"ComputeResource":        "resourcePool host datastore network environmentBrowser",
	"ClusterComputeResource": "resourcePool host datastore network environmentBrowser",
	"HostSystem":             "datastore network datastoreBrowser",
	"ResourcePool":           "owner resourcePool vm",
	"VirtualApp":             "owner resourcePool vm parentFolder datastore network",
	"VirtualMachine":         "datastore network",
}

func topProperty(path string) string {
	top, _, _ := strings.Cut(path, ".")
	return top
}

func privilegeToRead(kind, path string) string {
	if slices.Contains(strings.Fields(viewable[""]+" "+viewable[kind]), topProperty(path)) {
		return systemView
	}
	return systemRead
}

// censor applies the rules of reading to one object of a result. A refusal fails the whole read.
func (c *call) censor(object *types.ObjectContent, wanted []types.PropertySpec) *refusal {
	if c.user.Fixture {
		return nil
	}
	c.inaccessibleVMsHaveNoConfig(object)
	c.vmsInAVAppHaveNoParent(object)
	passwordsComeBackEmpty(object)
	if !c.user.Administrator {
		c.propertiesNeedTheirPrivilege(object, wanted)
		c.usersSeeTheirOwnRoles(object)
		for i := range object.PropSet {
			c.hideReferences(&object.PropSet[i])
		}
		object.PropSet = slices.DeleteFunc(object.PropSet, func(property types.DynamicProperty) bool { return property.Val == nil })
	}
	return c.injectReadFaults(object, wanted)
}

// withhold moves properties to the missingSet, those that are unset too. why gives nil for one that stays.
func (c *call) withhold(object *types.ObjectContent, wanted []types.PropertySpec, why func(path string) *refusal) {
	var paths []string
	for _, property := range object.PropSet {
		paths = append(paths, property.Name)
	}
	source := c.ctx.Session.Get(object.Obj)
	for _, spec := range wanted {
		if source != nil && isA(source, spec.Type) {
			paths = append(paths, spec.PathSet...)
		}
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if refused := why(path); refused != nil {
			object.PropSet = slices.DeleteFunc(object.PropSet, func(property types.DynamicProperty) bool { return property.Name == path })
			object.MissingSet = append(object.MissingSet, types.MissingProperty{Path: path, Fault: *refused})
		}
	}
}

// propertiesNeedTheirPrivilege: a denied property goes in the missingSet. API, MissingProperty; the privileges are pyVmomi's.
func (c *call) propertiesNeedTheirPrivilege(object *types.ObjectContent, wanted []types.PropertySpec) {
	c.withhold(object, wanted, func(path string) *refusal {
		if privilege := privilegeToRead(object.Obj.Type, path); !c.holds(object.Obj, privilege) {
			return denial(need{object.Obj, privilege})
		}
		return nil
	})
}

// hidden reports whether a property leaves out a reference that it holds. Other properties refer to objects that the caller cannot read.
func (c *call) hidden(path string, target Ref) bool {
	return c.listsHoldOnlyWhatIsVisible(path, target) || c.switchNeedsReading(path, target)
}

// listsHoldOnlyWhatIsVisible: a folder or a view leaves out what the caller cannot see. Reports.
func (c *call) listsHoldOnlyWhatIsVisible(path string, target Ref) (hidden bool) {
	return (path == "childEntity" || path == "view") && !c.holds(target, systemView)
}

// switchNeedsReading: a portgroup's switch is unset without System.Read on the switch. API, DVPortgroupConfigInfo.distributedVirtualSwitch.
func (c *call) switchNeedsReading(path string, target Ref) (hidden bool) {
	return path == "config.distributedVirtualSwitch" && !c.holds(target, systemRead)
}

func (c *call) hideReferences(property *types.DynamicProperty) {
	switch value := property.Val.(type) {
	case Ref:
		if c.hidden(property.Name, value) {
			property.Val = nil
		}
	case types.ArrayOfManagedObjectReference:
		value.ManagedObjectReference = slices.DeleteFunc(value.ManagedObjectReference, func(ref Ref) bool { return c.hidden(property.Name, ref) })
		property.Val = value
	case types.DVPortgroupConfigInfo:
		if value.DistributedVirtualSwitch != nil && c.hidden("config.distributedVirtualSwitch", *value.DistributedVirtualSwitch) {
			value.DistributedVirtualSwitch = nil
			property.Val = value
		}
	}
}

// searchesFindOnlyWhatIsVisible takes a pointer to what the search index returned. pyVmomi: each search needs System.View.
func (c *call) searchesFindOnlyWhatIsVisible(result any) {
	switch found := result.(type) {
	case **Ref:
		if *found != nil && !c.holds(**found, systemView) {
			*found = nil
		}
	case *[]Ref:
		*found = slices.DeleteFunc(*found, func(ref Ref) bool { return !c.holds(ref, systemView) })
	}
}

// vmsInAVAppHaveNoParent: they have parentVApp instead. API, ManagedEntity.parent.
func (c *call) vmsInAVAppHaveNoParent(object *types.ObjectContent) {
	if vm := c.vm(object.Obj); vm != nil && vm.ParentVApp != nil {
		leaveOut(object, "parent")
	}
}

func leaveOut(object *types.ObjectContent, top string) {
	object.PropSet = slices.DeleteFunc(object.PropSet, func(property types.DynamicProperty) bool { return topProperty(property.Name) == top })
}

// inaccessibleVMsHaveNoConfig: a disconnected VM keeps the config that vCenter last saw. API, VirtualMachineConnectionState.
func (c *call) inaccessibleVMsHaveNoConfig(object *types.ObjectContent) {
	vm := c.vm(object.Obj)
	if vm == nil {
		return
	}
	if state := vm.Runtime.ConnectionState; state == types.VirtualMachineConnectionStateInaccessible || state == types.VirtualMachineConnectionStateInvalid {
		leaveOut(object, "config")
	}
}
