package guest

import "github.com/vmware/govmomi/vim25/types"

// staysTemplate reports whether the VM is a template while it is edited.
func (p *planner) staysTemplate() bool {
	return p.origin == existingVM && p.config.Template && !p.planned(opMarkVM)
}

func (p *planner) markAsVM() {
	if !p.config.Template || valueOr(p.want.IsTemplate, true) {
		return
	}
	p.differ("is_template", true, false)
	request := &types.MarkAsVirtualMachine{This: p.vm.Self}
	if p.place() && p.ensureHost(p.seen.inventory.Resolve(p.vm.Datastore)) {
		request.Pool, request.Host = p.site.pool.Ref, refOf(p.site.host)
	}
	p.add(step{op: opMarkVM, request: request, changes: map[string]any{"MarkAsVirtualMachine": true}})
}

func (p *planner) markAsTemplate() {
	if !isTrue(p.want.IsTemplate) || p.origin == existingVM && p.config.Template {
		return
	}
	if !p.seen.vcenter {
		p.refuse("is_template", "needs vCenter")
	}
	p.needOff("is_template")
	p.differ("is_template", false, true)
	p.add(step{op: opMarkTemplate, request: &types.MarkAsTemplate{This: p.vm.Self}, changes: map[string]any{"MarkAsTemplate": true}})
}
