package strict

import (
	"fmt"
	"slices"

	"github.com/vmware/govmomi/vim25/types"
)

// firstRole is the id of the role in a user's first permission. The others count up from it.
const firstRole = 1000

// usersSeeTheirOwnRoles: an object lists the roles that the caller has on it, and the server what each role allows.
// API, ManagedEntity.effectiveRole and AuthorizationManager.roleList.
func (c *call) usersSeeTheirOwnRoles(object *types.ObjectContent) {
	for i, property := range object.PropSet {
		switch property.Name {
		case "effectiveRole":
			object.PropSet[i].Val = types.ArrayOfInt{Int: c.rolesOn(object.Obj, false)}
		case "roleList":
			roles := slices.Clone(property.Val.(types.ArrayOfAuthorizationRole).AuthorizationRole)
			for j, permission := range c.user.Permissions {
				name := fmt.Sprint("role-", j)
				roles = append(roles, types.AuthorizationRole{
					RoleId: int32(firstRole + j), Name: name, Info: &types.Description{Label: name},
					Privilege: append([]string{"System.Anonymous", systemView, systemRead}, permission.Privileges...),
				})
			}
			object.PropSet[i].Val = types.ArrayOfAuthorizationRole{AuthorizationRole: roles}
		}
	}
}

// rolesOn gives the roles of the nearest permissions.
func (c *call) rolesOn(ref Ref, inherited bool) (roles []int32) {
	for i, permission := range c.user.Permissions {
		if permission.Object == ref && (!inherited || permission.Propagate) {
			roles = append(roles, int32(firstRole+i))
		}
	}
	if len(roles) > 0 {
		return roles
	}
	for _, parent := range c.parents(ref) {
		roles = append(roles, c.rolesOn(parent, true)...)
	}
	return roles
}
