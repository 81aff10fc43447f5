package vspherelab

import (
	"context"
	"fmt"
	"net/url"
	"sync/atomic"

	"github.com/vmware/govmomi"

	"settle/pkg/vsphere/privileges"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab/strict"
)

// Grant is a role on the object at an inventory path. Without privileges it is the read-only role.
type Grant struct {
	On         string
	Privileges []string
	// Alone keeps it from the objects below.
	Alone bool
}

// AddUser adds or replaces a user who has those permissions and no others. It returns the options that log in as that user.
func (s *Server) AddUser(t lab.T, name string, grants ...Grant) lab.Args {
	t.Helper()
	user := strict.User{Name: name, Password: Password}
	for _, grant := range grants {
		object := s.Client.ServiceContent.RootFolder
		if grant.On != "/" {
			object = s.Ref(t, grant.On)
		}
		user.Permissions = append(user.Permissions, strict.Permission{Object: object, Privileges: grant.Privileges, Propagate: !grant.Alone})
	}
	s.Admit(user)
	return lab.Args{"username": name, "password": Password}
}

// Places gives the inventory paths that get the role on each object of a table.
type Places map[privileges.Object][]string

// AddDocumentedUser adds a user who has exactly a module's documented privileges, and returns the options that log in as that user.
// An object that places leaves out gets no role.
func (s *Server) AddDocumentedUser(t lab.T, table privileges.Table, places Places) lab.Args {
	t.Helper()
	var grants []Grant
	for _, role := range table.Roles {
		for _, path := range places[role.On] {
			grants = append(grants, Grant{On: path, Privileges: role.IDs(), Alone: !role.Propagate})
		}
	}
	return s.AddUser(t, fmt.Sprintf("documented-%d", documentedUsers.Add(1)), grants...)
}

// Login opens a govmomi session that the rules apply to.
func (s *Server) Login(t lab.T, name string) *govmomi.Client {
	t.Helper()
	address := s.url.JoinPath("sdk")
	address.User = url.UserPassword(name, Password)
	client, err := govmomi.NewClient(context.Background(), address, true)
	lab.Must(t, err)
	return client
}

// documentedUsers keeps the names of those users apart.
var documentedUsers atomic.Int32
