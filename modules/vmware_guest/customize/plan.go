package customize

import (
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/optional"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
)

// Result is a planned customization.
type Result struct {
	change.Set
	// GuestSpec is nil if the guest is not customized, and until a saved specification has been read.
	GuestSpec *types.CustomizationSpec
	// UsesGuest says that the plan uses the options for any guest, and the other two that it uses those for that family.
	// A bad value among the others does no harm.
	UsesGuest, UsesLinux, UsesWindows bool
	// BadValues are options that are wrong in a way that shows only once the guest's family is known.
	BadValues []ansible.Problem
}

// builder builds one Result.
type builder struct {
	Result
	want   Options
	target change.Target
}

// ForClone gives the specification to send with a clone that gets that many NICs.
func ForClone(want Options, target change.Target, nics int) Result {
	b := &builder{want: want, target: target}
	asked := want.DescribesGuest() || optional.IsTrue(want.Customization.ExistingVM)
	switch {
	case want.Skip && asked:
		b.warnOfSkip()
	case want.Skip, !asked && len(want.Networks) == 0:
	case want.IsTemplate:
		b.warnOfTemplate()
	default:
		b.GuestSpec = b.spec(nics)
	}
	return b.Result
}

// Existing gives the write that customizes a VM that exists and will have that many NICs, if existing_vm asks for it.
// Otherwise it gives the drift between the options and what the guest reports.
func Existing(want Options, target change.Target, nics int) Result {
	if !optional.IsTrue(want.Customization.ExistingVM) {
		return Result{Set: guestDrift(want, target)}
	}
	b := &builder{want: want, target: target}
	switch {
	case want.Skip:
		b.warnOfSkip()
	case want.IsTemplate && !target.StaysTemplate:
		b.warnOfTemplate()
	case vm.CustomizationPending(target.VM):
		b.Warn("A customization is already pending on the VM, and vSphere takes no other until that has run.")
	case target.StaysTemplate:
		b.Refuse(OptionExistingVM, "cannot apply to a template")
		b.addWrite(nics)
	case !target.VCenter:
		b.Refuse(OptionExistingVM, "needs vCenter")
	default:
		b.addWrite(nics)
	}
	return b.Result
}

func (b *builder) addWrite(nics int) {
	b.NeedOff(b.target, OptionExistingVM)
	b.GuestSpec = b.spec(nics)
	request := &types.CustomizeVM_Task{This: b.target.VM.Self, Spec: optional.ValueOr(b.GuestSpec, types.CustomizationSpec{})}
	b.Add(change.Write{Op: change.OpCustomize, Request: request, Changes: map[string]any{"customization": true}})
}

func (b *builder) warnOfSkip() {
	b.Warn("skip_customization is true, so customization, customization_spec and the addresses in networks have no effect.")
}

// warnOfTemplate says that a template is not customized. A customization that is staged on one would stay pending,
// and leave the NICs of its clones disconnected.
func (b *builder) warnOfTemplate() {
	b.Warn("A template is not customized, so customization, customization_spec and the addresses in networks have no effect with is_template: true.")
}
