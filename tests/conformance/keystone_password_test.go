package conformance

import (
	"crypto/rand"
	"fmt"
	"testing"

	"settle/tests/lab"
)

func init() {
	join(Case{Module: "keystone_register", Name: "set a different password", IsWrite: isOpenStackWrite, ViaProxy: openstackViaProxy, Prepare: passwordTrial})
}

func passwordTrial(t *testing.T, proxy *lab.Proxy) Trial {
	const password = "service-s3cret"
	keystone, name := nextKeystone(t), rand.Text()
	keystone.AddUser(t, name, "member")
	return Trial{
		Args:    keystone.Through(t, proxy).With(lab.Args{"update_password": "when_different", "users": []lab.Args{{"user": name, "password": password}}}),
		Secrets: openstackSecrets,
		State: func() string {
			return fmt.Sprint("the password works: ", keystone.Token(t, name, password, "admin") != "")
		},
	}
}
