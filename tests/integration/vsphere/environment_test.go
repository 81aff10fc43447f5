package vsphere_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func TestEnvironmentExample(t *testing.T) {
	s := vcenter(t)
	playbook := lab.Playbook{
		Path:  "settle.infra.vmware_environment",
		Flags: []string{"--inventory", filepath.Join(lab.Root(t), "collection", "playbooks", "files", "shop_inventory.ini")},
		Vars: lab.Args{
			"vcenter": s.connection, "datacenter": "DC0", "cluster": "DC0_C0", "datastore": "LocalDS_0",
			"image": vspherelab.NewImage("disk").OVA(t), "image_networks": lab.Args{"Management": "DC0_DVPG0"},
		},
	}
	lab.KollaAnsible(t).Play(t, playbook)
	s.expectImported("/DC0/vm/shop/images/shop-image", "disk")
	s.expect(s.VM(t, "/DC0/vm/shop/images/shop-image").Read(), "config.template: true")
	tagging := s.Tagging(t)
	for tier, want := range map[string]struct{ count, cpus int }{"web": {16, 1}, "app": {10, 2}, "db": {4, 4}} {
		for i := range want.count {
			machine := s.VM(t, fmt.Sprintf("/DC0/vm/shop/staging/%s/%[1]s%02d", tier, i+1))
			machine.Read().Expect(t, lab.Args{"runtime.powerState": "poweredOn", "config.hardware.numCPU": want.cpus})
			if tags := tagging.On(machine.Reference()); tags != "stage:staging tier:"+tier {
				t.Errorf("%s has the tags %q", machine.InventoryPath, tags)
			}
		}
	}

	s.Reset(nil)
	if output := lab.KollaAnsible(t).Play(t, playbook); strings.Count(output, " changed=0 ") != 31 {
		t.Errorf("the second run changed something:\n%s", output)
	}
	s.expectNoWrites()
}
