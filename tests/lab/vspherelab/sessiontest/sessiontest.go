// Package sessiontest gives a test a session.
package sessiontest

import (
	"fmt"
	"strconv"
	"testing"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// Connect starts a simulator, and logs in to it through a proxy.
func Connect(t *testing.T) (*vsphere.Session, *lab.Proxy) {
	t.Helper()
	proxy := lab.NewProxy(t)
	args := vspherelab.Start(t, vspherelab.Options{}).Through(t, proxy)
	port, _ := strconv.Atoi(fmt.Sprint(args["port"]))
	s, err := vsphere.Connect(t.Context(), &ansible.Run{}, vsphere.Connection{
		Hostname: fmt.Sprint(args["hostname"]), Port: port, Username: vspherelab.User, Password: vspherelab.Password,
		ValidateCerts: true, CACert: fmt.Sprint(args["ca_cert"]),
	})
	lab.Must(t, err)
	t.Cleanup(func() { s.Close(t.Context()) })
	return s, proxy
}
