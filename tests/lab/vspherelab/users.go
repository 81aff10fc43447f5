package vspherelab

import (
	"context"
	"net/url"

	"github.com/vmware/govmomi"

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

// Login opens a govmomi session that the rules apply to.
func (s *Server) Login(t lab.T, name string) *govmomi.Client {
	t.Helper()
	address := s.url.JoinPath("sdk")
	address.User = url.UserPassword(name, Password)
	client, err := govmomi.NewClient(context.Background(), address, true)
	lab.Must(t, err)
	return client
}
