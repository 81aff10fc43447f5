package guest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
)

// The names of the writes and the waits, as op gives them.
const (
	opCreate            = "create"
	opClone             = "clone"
	opUpgrade           = "upgrade"
	opRelocate          = "relocate"
	opReconfig          = "reconfig"
	opAnnotation        = "annotation"
	opAdvancedSettings  = "advanced_settings"
	opCustomValues      = "customvalues"
	opRename            = "rename"
	opCustomize         = "customize_exist"
	opMarkTemplate      = "mark_template"
	opMarkVM            = "mark_vm"
	opPower             = "power"
	opDestroy           = "destroy"
	opUnregister        = "UnregisterVM"
	opWaitForIP         = "wait_for_ip"
	opWaitCustomization = "customization"
	opWaitCustomizeOld  = "wait_for_customize_exist"
)

// plan is what a run would do. It is complete only when it has no needs, and is run only if it has no problems.
type plan struct {
	steps    []step
	goals    []goal
	problems []problem
	// badValues are those of the options' bad values that the plan uses.
	badValues []ansible.Problem
	warnings  []string
	drift     []Drift
	needs     needs
}

// step is one write.
type step struct {
	op, target string
	// request is the API call. If it is nil, late makes the step from the VM as the earlier steps left it.
	request any
	late    func(*vsphere.VM) *step
	// differences are what the step removes.
	differences []difference
	// changes is the step's part of the result of that name.
	changes map[string]any
	// effect judges from the VM, or nil if that is gone, what a step that reported an error has done.
	effect func(*vsphere.VM) (ansible.Effect, error)
	// first is a wait before this step, and then is one after it.
	first, then *goal
}

// difference is an option that the VM does not meet.
type difference struct {
	option        string
	before, after any
}

// problem is a reason to write nothing.
type problem struct {
	option, text string
	// needsPowerOff says that powering off would solve it.
	needsPowerOff bool
}

func (p problem) sentence() string {
	return strings.TrimSpace(p.option + " " + p.text)
}

// origin says what the VM that is compared with the options stands for.
type origin int

const (
	existingVM origin = iota
	cloneSource
	blankVM
)

// planner builds a plan. Each concern compares its options with vm, and adds to spec or to the steps.
// It reads nothing from the server and changes neither want nor seen.
type planner struct {
	plan
	want *Options
	seen *observed

	vm     *vsphere.VM
	config *types.VirtualMachineConfigInfo
	origin origin
	// power is the state that the VM will be in when it is edited.
	power types.VirtualMachinePowerState
	site  site
	// path names the VM in ops.
	path string

	spec types.VirtualMachineConfigSpec
	// devices are the VM's and the planned ones.
	devices []types.BaseVirtualDevice
	// locators move or convert the disks that a clone copies.
	locators []types.VirtualMachineRelocateSpecDiskLocator
	// unclaimed are the differences found since the last step.
	unclaimed []difference
}

func makePlan(want *Options, seen *observed) *plan {
	switch {
	case seen.vm == nil && want.creates():
		return planCreation(want, seen)
	case seen.vm == nil:
		return &plan{}
	case want.State == stateAbsent:
		return planRemoval(want, seen)
	}
	return planUpdate(want, seen)
}

// plannerFor starts a plan for a VM that exists.
func plannerFor(want *Options, seen *observed, vm *vsphere.VM) *planner {
	p := &planner{want: want, seen: seen, power: vm.Runtime.PowerState, path: seen.inventory.Path(seen.inventory.Get(&vm.Self))}
	p.compareWith(vm, existingVM)
	if p.site = siteOf(seen.inventory, vm); p.config != nil {
		p.site.datastore = p.homeDatastore()
	}
	return p
}

func (p *planner) compareWith(vm *vsphere.VM, origin origin) {
	p.vm, p.config, p.origin = vm, vm.Config, origin
	if vm.Config != nil {
		p.devices = slices.Clone(vm.Config.Hardware.Device)
	}
}

// differ records a difference, for the next step to claim.
func (p *planner) differ(option string, before, after any) {
	if p.origin == blankVM {
		before = nil
	}
	p.unclaimed = append(p.unclaimed, difference{option, before, after})
}

// differs reports whether an option is given and is not met, and if so records it.
func differs[T comparable](p *planner, option string, wanted *T, current T) bool {
	if wanted == nil || *wanted == current {
		return false
	}
	p.differ(option, current, *wanted)
	return true
}

// add appends a step, which claims the differences found since the last one.
func (p *planner) add(next step) {
	next.target = cmp.Or(next.target, p.path)
	next.differences, p.unclaimed = p.unclaimed, nil
	p.steps = append(p.steps, next)
}

func (p *planner) planned(op string) bool {
	return slices.ContainsFunc(p.steps, func(planned step) bool { return planned.op == op })
}

// refuse records a problem. Its text completes the sentence "<option> ...".
func (p *planner) refuse(option, format string, args ...any) {
	p.problems = append(p.problems, problem{option: option, text: fmt.Sprintf(format, args...)})
}

// needOff refuses a change that vSphere makes only to a VM that is off.
func (p *planner) needOff(option string) {
	p.needOffOr(option, "")
}

// needOffOr is needOff for a change that some setting would allow while the VM runs.
func (p *planner) needOffOr(option, unless string) {
	if p.power != powerOff {
		text := "cannot change while the VM is " + powerWords(p.power) + unless
		p.problems = append(p.problems, problem{option: option, text: text, needsPowerOff: true})
	}
}

func (p *planner) warn(format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf(format, args...))
}

// err gives every problem in one message.
func (p *plan) err() error {
	var texts []string
	for _, found := range p.problems {
		if text := found.sentence(); !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	if len(texts) == 0 {
		return nil
	}
	text := strings.Join(texts, "; ")
	if p.needsPowerOff() {
		text += ". Use state shutdownguest with reconfigure: true, which lets the guest shut down before the change. " +
			"Power it off first, or use state poweredoff or restarted with reconfigure: true, only if the guest may lose power"
	}
	return errors.New(text)
}

func (p *plan) needsPowerOff() bool {
	return slices.ContainsFunc(p.problems, func(found problem) bool { return found.needsPowerOff })
}

// differences lists what the steps remove, in order.
func (p *plan) differences() (all []difference) {
	for _, planned := range p.steps {
		all = append(all, planned.differences...)
	}
	return all
}

// diff gives the plan's differences by option. Power shows each state on the way, so that a cycle is seen.
func (p *plan) diff() (before, after map[string]any) {
	before, after = map[string]any{}, map[string]any{}
	for _, found := range p.differences() {
		earlier, repeated := after[found.option]
		if !repeated && found.before != nil {
			before[found.option] = found.before
		}
		switch {
		case repeated && found.option == opPower:
			after[found.option] = fmt.Sprintf("%v, then %v", earlier, found.after)
		case found.after != nil:
			after[found.option] = found.after
		}
	}
	return before, after
}
