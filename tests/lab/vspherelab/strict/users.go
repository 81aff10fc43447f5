package strict

import (
	"slices"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

const (
	systemView = "System.View"
	systemRead = "System.Read"
)

// User is someone who can log in.
type User struct {
	Name, Password string
	// Administrator holds every privilege everywhere.
	Administrator bool
	// Fixture is an administrator who sets a test up. No rule refuses this user, and no fault is injected.
	Fixture     bool
	Permissions []Permission
}

// Permission is a role on an object. Like every role, it has System.View and System.Read too.
type Permission struct {
	Object     Ref
	Privileges []string
	Propagate  bool
}

// Admit adds or replaces a user.
func (l *Layer) Admit(user User) {
	l.mu.Lock()
	defer l.mu.Unlock()
	user.Administrator = user.Administrator || user.Fixture
	l.users[user.Name] = &user
}

func (l *Layer) user(name string) *User {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.users[name]
}

// holds reports whether the caller has a privilege on an object.
func (c *call) holds(ref Ref, privilege string) bool {
	if c.user.Administrator {
		return true
	}
	switch object := c.registry.Get(ref).(type) {
	case *simulator.VirtualMachineSnapshot:
		return c.holds(object.Vm, privilege)
	case nil:
		// Views and collectors belong to the session.
		return true
	default:
		if !isA(object, "ManagedEntity") {
			return privilege == systemView || privilege == systemRead || c.holds(c.root, privilege)
		}
	}
	return c.granted(ref, privilege, false) || privilege == systemView && c.ancestorsAreVisible(ref)
}

// granted: the nearest permission decides, and a VM inherits from both its folder and its pool.
// API, AuthorizationManager and Permission.propagate.
func (c *call) granted(ref Ref, privilege string, inherited bool) bool {
	decided := false
	for _, permission := range c.user.Permissions {
		if permission.Object != ref || inherited && !permission.Propagate {
			continue
		}
		if privilege == systemView || privilege == systemRead || slices.Contains(permission.Privileges, privilege) {
			return true
		}
		decided = true
	}
	return !decided && slices.ContainsFunc(c.parents(ref), func(parent Ref) bool { return c.granted(parent, privilege, true) })
}

// ancestorsAreVisible: a permission gives System.View, and no more, on the objects above its own. API, AuthorizationManager.
func (c *call) ancestorsAreVisible(ancestor Ref) bool {
	return slices.ContainsFunc(c.user.Permissions, func(permission Permission) bool { return c.isBelow(permission.Object, ancestor) })
}

func (l *Layer) isBelow(ref, ancestor Ref) bool {
	return slices.ContainsFunc(l.parents(ref), func(parent Ref) bool { return parent == ancestor || l.isBelow(parent, ancestor) })
}

func (l *Layer) parents(ref Ref) []Ref {
	object := l.registry.Get(ref)
	parents := slices.Concat(refsAt(object, "parent"), refsAt(object, "parentFolder"))
	if ref.Type == "VirtualMachine" {
		return append(parents, refsAt(object, "resourcePool")...)
	}
	return parents
}

// need is a privilege on an object.
type need struct {
	object    Ref
	privilege string
}

// denial names the first privilege in the old fields and, as vSphere does from 7.0 U3 on, all of them in the new one.
func denial(missing ...need) *refusal {
	fault := &types.NoPermission{Object: &missing[0].object, PrivilegeId: missing[0].privilege}
	for _, lacking := range missing {
		i := slices.IndexFunc(fault.MissingPrivileges, func(listed types.NoPermissionEntityPrivileges) bool { return listed.Entity == lacking.object })
		if i < 0 {
			i = len(fault.MissingPrivileges)
			fault.MissingPrivileges = append(fault.MissingPrivileges, types.NoPermissionEntityPrivileges{Entity: lacking.object})
		}
		if listed := &fault.MissingPrivileges[i].PrivilegeIds; !slices.Contains(*listed, lacking.privilege) {
			*listed = append(*listed, lacking.privilege)
		}
	}
	return refuse(fault, "Permission to perform this operation was denied.")
}
