package main

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
)

var vsphereAdvice = []string{
	"Make one role for each object, and leave out what your tasks do not use. " +
		"Every role can read its object and see the names of the objects above, so the datacenter needs no role.",
	"A role on an object replaces the one that it would inherit. So if the template is in the VM's folder, add its privileges to " +
		"the folder's role instead. If your user has a role on a resource pool and none on its cluster, give `resource_pool`. " +
		"The [notes of `vmware_guest`](modules/vmware_guest.md#notes) say what such a user cannot see.",
	"A task that lacks a privilege fails, and names the privilege and its object:",
	"```text\ndeploy@vsphere.local lacks the privilege Network.Assign on Network VM Network (network-7)\n```",
}

func privilegesPage(systems []system) string {
	p := newPage("Privileges")
	p.add("This page lists the least that the user of each module must be allowed. The lists for vSphere come from its API reference. " +
		"[Limits](limits.md) says what they were tested on.")
	for _, s := range systems {
		p.add("## " + s.name)
		if slices.ContainsFunc(s.modules, hasRoles) {
			p.add(vsphereAdvice...)
		}
		for _, module := range s.modules {
			p.add("### " + module.Name)
			if hasRoles(module) {
				p.roles(module.Privileges.(privileges.Table))
			} else {
				p.add(module.Privileges.Summary()...)
			}
		}
	}
	return p.String()
}

func hasRoles(module ansible.Module) bool {
	_, has := module.Privileges.(privileges.Table)
	return has
}

func (p *page) roles(table privileges.Table) {
	var rows [][]string
	for _, role := range table.Roles {
		on := string(role.On)
		if role.Propagate {
			on += `, with "Propagate to children"`
		}
		if len(role.Privileges) == 0 {
			rows = append(rows, []string{on, "The read-only role", "Every task"})
		}
		for _, privilege := range role.Privileges {
			rows, on = append(rows, []string{on, code(privilege.ID), privilege.For}), ""
		}
	}
	p.table(rows, "On", "Privilege", "Needed for")
	if table.Note != "" {
		p.add(table.Note)
	}
}
