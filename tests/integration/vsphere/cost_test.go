package vsphere_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/mo"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// counted leaves out continuation pages, and the long polls that renew one before them.
func counted(proxy *lab.Proxy) (methods []string) {
	for _, request := range proxy.Requests() {
		method := vspherelab.MethodOf(request)
		if method != "ContinueRetrievePropertiesEx" && (method != "WaitForUpdatesEx" || !strings.Contains(request.Body, "<version>")) {
			methods = append(methods, method)
		}
	}
	return methods
}

const fullTask = `name: web, datacenter: DC0, folder: prod, cluster: DC0_C0, resource_pool: gold, datastore: LocalDS_0, template: golden,
	annotation: hello, hardware: {num_cpus: 2}, disk: [{size_gb: 2}], networks: [{vlan: 100, ip: 192.0.2.5/24}], wait_for_ip_address: true`

func TestRequestsDoNotGrowWithTheInventory(t *testing.T) {
	t.Parallel()
	for _, size := range []struct {
		vms        int
		portgroups int32
	}{{10, 2}, {5000, 500}} {
		t.Run(fmt.Sprint(size.vms, " VMs"), func(t *testing.T) {
			s := vcenter(t)
			s.Crowd(t, s.AddVM(t, golden).Template(), "/DC0/vm/prod", size.vms)
			s.AddPortgroups(t, "/DC0/network/DVS0", "vlan", 100, size.portgroups)
			s.AddPool(t, "/DC0/host/DC0_C0/Resources/gold")
			proxy := s.proxied()
			for _, task := range []struct {
				base, options, ops string
				requests           int
			}{
				{fullTask, "", "[clone, annotation, power]", 20},
				{fullTask, `name: db, annotation: null, wait_for_customization: true`, "[clone, power]", 18},
				{fullTask, "", "[]", 5},
				{"", `name: web, networks: [{vlan: 100}]`, "[]", 5},
				{"", `name: web, state: poweredon, reconfigure: false, datacenter: DC0, folder: vm, hardware: {version: latest}`, "[]", 7},
				{"", `name: web, annotation: bye, networks: [{vlan: 101}], disk: [{size_gb: 3}, {size_gb: 1, datastore: LocalDS_1}]`, "[reconfig]", 11},
				{"", `name: copy, folder: prod, template: golden`, "[clone]", 11},
				{"", `name: web, state: poweredon, annotation: bye, networks: [{vlan: 101}]`, "[]", 5},
				{"", `name: copy, state: absent`, "[destroy]", 10},
			} {
				proxy.Reset(nil)
				result, peak := lab.PeakMemory(t, "vmware_guest", s.args(task.base, task.options))
				s.expect(result, "failed: false, ops.#.op: "+task.ops)
				if methods := counted(proxy); len(methods) != task.requests {
					t.Errorf("%s took %d requests, want %d: %v", task.options, len(methods), task.requests, methods)
				}
				t.Logf("%s: %.1f MB", task.ops, float64(peak)/1e6)
				if peak > 40e6 {
					t.Errorf("%s took %d bytes of memory", task.options, peak)
				}
			}
		})
	}
}

func TestALargeInventoryIsReadInPages(t *testing.T) {
	s := vcenter(t)
	s.Crowd(t, s.AddVM(t, web), "/DC0/vm/prod", 2000)
	// Real VMs are on their pool's list too. A walk that went from each VM to that list would not end in time.
	var folder mo.Folder
	lab.Must(t, s.Client.RetrieveOne(context.Background(), s.Ref(t, "/DC0/vm/prod"), []string{"childEntity"}, &folder))
	s.Set(s.Ref(t, "/DC0/host/DC0_C0/Resources"), "vm", folder.ChildEntity)
	proxy := s.proxied()
	for _, find := range []func() lab.Result{
		func() lab.Result { return s.run(`name: other-01999`) },
		func() lab.Result {
			return s.info(`name: other-01999, schema: vsphere, properties: [parent.childEntity.name]`)
		},
	} {
		proxy.Reset(nil)
		find().Unchanged(t)
		continued := 0
		for _, request := range proxy.Requests() {
			switch method := vspherelab.MethodOf(request); {
			case method == "ContinueRetrievePropertiesEx":
				continued++
			case method == "RetrievePropertiesEx" && !strings.Contains(request.Body, "<maxObjects>500<"):
				t.Errorf("a read has no page size: %.500s", request.Body)
			}
		}
		if continued < 4 {
			t.Errorf("2,000 VMs took only %d further pages", continued)
		}
	}
}
