// Package privileges is the table in which a vSphere module declares the privileges that it needs.
// The module's documentation, docs/reference/privileges.md and the roles in the tests are all made from it.
package privileges

import (
	"slices"
	"strings"

	"settle/pkg/lists"
)

// Table is what one module needs.
type Table struct {
	Roles []Role
	// Note says what the roles cannot.
	Note string
}

// Object says where a role is granted.
type Object string

// The objects that get a role.
const (
	Folder    Object = "the VM's folder"
	Source    Object = "the template or VM that is cloned"
	Pool      Object = "the cluster, host or resource pool"
	Datastore Object = "each datastore"
	Network   Object = "each network or portgroup"
	Root      Object = "the vCenter itself"
	// ListedDatastores is where vmware_datastore_info needs its role.
	ListedDatastores Object = "the folder or datastore cluster of the datastores to list"
	// ParentFolder is where vcenter_folder works.
	ParentFolder Object = "the parent folder"
	// Host is where the VM runs.
	Host Object = "the VM's host, or its cluster"
	// Global is above every vCenter. Tags and categories inherit from it, and not from the vCenter.
	Global Object = "the global root (a global permission)"
	Tagged Object = "the object that is tagged"
)

// Role is the privileges on one object. With none, it is the read-only role.
type Role struct {
	On Object
	// Propagate says that the objects below need it too.
	Propagate  bool
	Privileges []Privilege
}

// Privilege is one of vSphere's, and the tasks that need it.
type Privilege struct{ ID, For string }

// IDs lists the role's privileges.
func (r Role) IDs() []string {
	return lists.Map(r.Privileges, func(privilege Privilege) string { return privilege.ID })
}

// Summary is the table as sentences, for the module's documentation.
func (t Table) Summary() (sentences []string) {
	if slices.ContainsFunc(t.Roles, func(role Role) bool { return len(role.Privileges) > 0 }) {
		sentences = []string{"A task needs only those that cover what it changes; `docs/reference/privileges.md` in the repository says what each is for."}
	}
	for _, role := range t.Roles {
		needed := "the read-only role"
		if len(role.Privileges) > 0 {
			needed = "`" + strings.Join(role.IDs(), "`, `") + "`"
		}
		sentences = append(sentences, "On "+string(role.On)+", "+needed+".")
	}
	if t.Note != "" {
		sentences = append(sentences, t.Note)
	}
	return sentences
}
