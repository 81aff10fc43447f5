package vsphere_test

import (
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func TestExamplePlaybook(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	playbook := lab.Playbook{
		Path: "settle.infra.vmware_guests", Flags: []string{"--diff", "-v"},
		Vars: lab.Args{"vcenter": s.connection, "datacenter": "DC0", "cluster": "DC0_C0", "folder": "vm", "template": "golden"},
	}
	output := lab.KollaAnsible(t).Play(t, playbook)
	if !strings.Contains(output, "example-web is at 192.0.2.10") || strings.Contains(output, vspherelab.Password) {
		t.Errorf("the output lacks the address, or has the password:\n%s", output)
	}
	s.expect(s.VM(t, "/DC0/vm/example-db").Read(), "runtime.powerState: poweredOn")

	s.Reset(nil)
	if output := lab.KollaAnsible(t).Play(t, playbook); !strings.Contains(output, " changed=0 ") {
		t.Errorf("the second run changed something:\n%s", output)
	}
	s.expectNoWrites()
}
