package power

import (
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/optional"
	"settle/pkg/vsphere/vm/change"
)

// LeavesTemplate reports whether the option is_template makes a template a VM.
func LeavesTemplate(isTemplate *bool, target change.Target) bool {
	return target.Config.Template && !optional.ValueOr(isTemplate, true)
}

// MarkAsVM makes a template a VM in the target's placement, which the caller has chosen.
func MarkAsVM(target change.Target) (set change.Set) {
	request := &types.MarkAsVirtualMachine{This: target.VM.Self, Host: change.RefOf(target.Placement.Host)}
	if pool := target.Placement.Pool; pool != nil {
		request.Pool = pool.Ref
	}
	set.Differ("is_template", true, false)
	set.Add(change.Write{Op: change.OpMarkVM, Request: request, Changes: map[string]any{"MarkAsVirtualMachine": true}})
	return set
}

// MarkAsTemplate makes a VM a template, if the option is_template asks for that.
func MarkAsTemplate(isTemplate *bool, target change.Target) (set change.Set) {
	if !optional.IsTrue(isTemplate) || target.Origin == change.Existing && target.Config.Template {
		return set
	}
	if !target.VCenter {
		set.Refuse("is_template", "needs vCenter")
	}
	set.NeedOff(target, "is_template")
	set.Differ("is_template", false, true)
	set.Add(change.Write{Op: change.OpMarkTemplate, Request: &types.MarkAsTemplate{This: target.VM.Self}, Changes: map[string]any{"MarkAsTemplate": true}})
	return set
}
