package vsphere_test

import (
	"fmt"
	"testing"

	"github.com/vmware/govmomi/simulator"

	"settle/tests/lab/vspherelab"
)

const (
	firstHost  = "/DC0/host/DC0_C0/DC0_C0_H0"
	secondHost = "/DC0/host/DC0_C0/DC0_C0_H1"
)

func TestAClusterWithoutDRSGetsAHost(t *testing.T) {
	s := start(t, vspherelab.Options{Shape: func(model *simulator.Model) { model.Cluster = 2 }})
	s.AddVM(t, golden).Template()
	s.TurnDRSOff(t, "/DC0/host/DC0_C0")
	s.TurnDRSOff(t, "/DC0/host/DC0_C1")
	used := map[string]bool{}
	for i := range 6 {
		task := fmt.Sprint("cluster: DC0_C0, name: web", i)
		planned := s.run(newVM, task, checkMode).Get("diff.after.esxi_hostname").String()
		s.expect(s.converge("create", newVM, task), "instance.hw_esxi_host: "+planned)
		used[planned] = true
	}
	if len(used) != 2 {
		t.Errorf("six VMs went to %v", used)
	}
	host := s.run(`name: web0, state: poweredon`).Changed(t).Get("instance.hw_esxi_host").String()
	s.AddPool(t, "/DC0/host/DC0_C0/Resources/spare")
	s.expect(s.converge("relocate", `name: web0, resource_pool: spare`), "instance.hw_esxi_host: "+host)
	s.expect(s.converge("relocate", `name: web0, cluster: DC0_C1, resource_pool: Resources`), "instance.hw_cluster: DC0_C1")

	// Of the two hosts, only the second reaches LocalDS_1, and only the first reaches the portgroup.
	s.Set(s.Ref(t, firstHost), "datastore", []vspherelab.Ref{s.Ref(t, "/DC0/datastore/LocalDS_0")})
	s.Set(s.Ref(t, secondHost), "network", []vspherelab.Ref{s.Ref(t, "/DC0/network/VM Network")})
	for _, name := range []string{"a", "d"} {
		s.expect(s.converge("create", newVM, `cluster: DC0_C0, datastore: LocalDS_1, name: stored-`+name), "instance.hw_esxi_host: DC0_C0_H1")
		s.expect(s.converge("clone", newClone, `networks: [{name: DC0_DVPG0}], name: wired-`+name), "instance.hw_esxi_host: DC0_C0_H0")
	}
	s.Set(s.Ref(t, secondHost), "runtime.inMaintenanceMode", true)
	s.refuses("validate", "DC0_C0 has no DRS, and no host of it that is in service reaches LocalDS_1", newVM, `cluster: DC0_C0, datastore: LocalDS_1`)
}

func TestATemplateLeavesAHostInMaintenance(t *testing.T) {
	s := vcenter(t)
	for _, name := range []string{"stays", "moves", "picked"} {
		s.AddVM(t, "/DC0/vm/"+name).Template()
	}
	s.expect(s.converge("mark_vm", `name: stays, is_template: false`), "instance.hw_esxi_host: DC0_C0_H0")
	s.Set(s.Ref(t, firstHost), "runtime.inMaintenanceMode", true)
	s.converge("mark_vm", `name: moves, is_template: false`)
	s.expect(s.Sent(t, "MarkAsVirtualMachine"), "host: null")
	s.TurnDRSOff(t, "/DC0/host/DC0_C0")
	s.converge("mark_vm", `name: picked, is_template: false`)
	s.expect(s.Sent(t, "MarkAsVirtualMachine"), `host: "vim.HostSystem:`+s.Ref(t, secondHost).Value+`"`)
}

func TestVMsInAVApp(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	s.AddVApp(t, "/DC0/host/DC0_C0/Resources/shop", "/DC0/vm/apps")
	s.expect(s.converge("create", newVM, `resource_pool: shop`), "ops.0.target: /DC0/vm/apps/shop/web")
	s.expect(s.Sent(t, "CreateChildVM_Task"), "config.name: web")
	s.expectWarnings(s.converge("reconfig", newVM, `resource_pool: shop, annotation: hello`))
	s.converge("clone", newClone, `name: copy, resource_pool: shop`)
	s.info(`name: copy, folder: apps/shop`).Unchanged(t)
	s.refuses("validate", "apps/shop is a vApp; give it as resource_pool", newVM, `name: other, folder: apps/shop`)
	s.AddPool(t, "/DC0/host/DC0_C0/Resources/test")
	s.AddVApp(t, "/DC0/host/DC0_C0/Resources/test/shop", "/DC0/vm/test")
	s.expectWarnings(s.run(`name: web, folder: test, resource_pool: shop, state: absent`).Unchanged(t), "/DC0/vm/apps/shop/web")
	s.converge("destroy", `name: web, folder: apps, resource_pool: shop, state: absent`)
}

func TestNewNamesAreEscaped(t *testing.T) {
	s := vcenter(t)
	for name, stored := range map[string]string{"50% off": "50%25 off", `a/b\c`: "a%2fb%5cc", "100%25": "100%2525"} {
		s.expect(s.converge("create", newVM, fmt.Sprintf("name: %q", name)), fmt.Sprintf("instance.hw_name: %q", stored))
	}
}
