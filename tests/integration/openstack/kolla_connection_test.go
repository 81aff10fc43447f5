package openstack_test

import (
	"path/filepath"
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

// bothRoles goes on after a failed registration, so that each role's message is printed.
const bothRoles = `
- hosts: quiet
  gather_facts: false
  vars:
    service_ks_register_roles: [admin]
    nova_compute_registration_host: quiet
    nova_compute_registration_discover: false
  tasks:
    - block:
        - ansible.builtin.import_role: {name: settle.infra.service_register}
      rescue:
        - ansible.builtin.debug: {msg: the registration failed}
    - ansible.builtin.import_role: {name: settle.infra.nova_compute_registration}
`

func TestKollasOwnTLSSetUp(t *testing.T) {
	t.Parallel()
	proxy, other, dir := lab.NewProxy(t), lab.NewCA(t), t.TempDir()
	secure := kollaVars(t).With(lab.Args{
		"keystone_internal_url":         nova(t).Through(t, proxy)["auth"].(lab.Args)["auth_url"],
		"kolla_copy_ca_into_containers": "yes", "kolla_certificates_dir": dir, "openstack_cacert": filepath.Join(dir, "only-in-containers.crt"),
	})
	key := lab.ReadFile(t, other.Issue(t, "stray").KeyFile)
	lab.WriteFile(t, filepath.Join(dir, "ca", "another.crt"), strings.TrimSpace(lab.ReadFile(t, other.CertFile))+"\n"+key)
	lab.WriteFile(t, filepath.Join(dir, "ca", "root.crt"), "\ufeff"+strings.ReplaceAll(lab.ReadFile(t, proxy.CA.CertFile), "\n", "\r\n"))
	lab.WriteFile(t, filepath.Join(dir, "ca", "binary.der"), "\x30\x82\xff\xfe")
	lab.WriteFile(t, filepath.Join(dir, "unrelated", "ca", "another.crt"), lab.ReadFile(t, other.CertFile))
	unrelated := secure.With(lab.Args{"kolla_certificates_dir": filepath.Join(dir, "unrelated")})

	for name, test := range map[string]struct {
		ansible  func(lab.T) lab.Ansible
		vars     lab.Args
		env      []string
		messages []string
	}{
		"the folder's authority":                    {ansible: lab.CurrentAnsible, vars: secure},
		"the folder's authority, on oldest Ansible": {ansible: lab.OldestAnsible, vars: secure},
		"the system's authority":                    {ansible: lab.CurrentAnsible, vars: unrelated, env: []string{"SSL_CERT_FILE=" + proxy.CA.CertFile}},
		"neither": {ansible: lab.CurrentAnsible, vars: unrelated,
			messages: []string{"give its CA in service_register_ca_cert", "give its CA in nova_compute_registration_ca_cert"}},
		"a file that the host lacks": {ansible: lab.OldestAnsible, vars: secure.With(lab.Args{"kolla_copy_ca_into_containers": "no"}),
			messages: []string{"cannot read service_register_ca_cert", "cannot read nova_compute_registration_ca_cert"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			output, err := test.ansible(t).Try(t, lab.Playbook{Text: bothRoles, Inventory: steadyCell, Vars: test.vars, Env: test.env, Flags: []string{"-vvv"}})
			if (err != nil) != (test.messages != nil) {
				t.Fatalf("the playbook ended with %v:\n%s", err, output)
			}
			contains(t, output, test.messages...)
			equal(t, "the registration failed", strings.Contains(output, `"msg": "the registration failed"`), test.messages != nil)
			noSecrets(t, output, strings.Split(key, "\n")[1])
		})
	}
}

func TestKollasCloudIsUsedWhereTheHostHasIt(t *testing.T) {
	t.Parallel()
	nova(t).AddUser(t, "deployer", "admin")
	for cloud, user := range map[string]string{"kolla-deployer": "deployer", "only-in-the-toolbox": "admin"} {
		t.Run(cloud, func(t *testing.T) {
			t.Parallel()
			proxy := lab.NewProxy(t)
			address := proxy.Front(t, nova(t).URL, nil)
			clouds := lab.JSON(t, lab.Args{"clouds": lab.Args{"kolla-deployer": nova(t).Connection(lab.Args{"auth_url": address, "username": "deployer", "password": nil})}})
			output := lab.CurrentAnsible(t).Play(t, lab.Playbook{
				Text: bothRoles, Inventory: steadyCell, Flags: []string{"-vvv"},
				Env: []string{"OS_CLIENT_CONFIG_FILE=" + lab.WriteFile(t, filepath.Join(t.TempDir(), "clouds.yaml"), clouds)},
				Vars: kollaVars(t).With(lab.Args{
					"openstack_auth_cloud": cloud, "keystone_internal_url": address, "openstack_cacert": "/only/in/containers.crt",
					// Each role then shows whom it logs in as.
					"settle_keep_logins": false,
				}),
			})
			noSecrets(t, output)
			expectRecap(t, output, "rescued")
			equal(t, "logins as "+user, count(proxy, func(r lab.Request) bool {
				return isLogin(r) && strings.Contains(r.Body, `"name":"`+user+`","password":"`+openstacklab.Password)
			}), 2)
		})
	}
}
