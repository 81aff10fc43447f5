package vsphere_test

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_datastore_info"
	"settle/modules/vmware_guest_find"
	"settle/modules/vmware_vm_info"
	"settle/modules/vmware_vm_inventory"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

const (
	fleetWeb     = "/DC0/vm/prod/web"
	listedNames  = "virtual_machines.#.guest_name: "
	readVMsNames = "vms.#.variables.name: "
)

func fleetSite(t *testing.T) *site {
	s := vcenter(t)
	s.AddFleet(t)
	return s
}

func (s *site) list(module ansible.Module, options ...string) lab.Result {
	s.t.Helper()
	return lab.Execute(s.t, module, s.args(options...))
}

// listingAs is the site for a user with only what a module's page documents.
func (s *site) listingAs(table privileges.Table, places vspherelab.Places) *site {
	return &site{s.Server, s.t, s.connection.With(s.AddDocumentedUser(s.t, table, places))}
}

func (s *site) fleetReader() *site {
	return s.listingAs(vmwarevminfo.Privileges, vspherelab.Places{privileges.Folder: {"/DC0/vm"}, privileges.Pool: {"/DC0/host/DC0_C0"}})
}

// addVAppVM makes the VM inner in the vApp shop, which is in the folder prod.
func (s *site) addVAppVM() {
	s.AddVApp(s.t, "/DC0/host/DC0_C0/Resources/shop", "/DC0/vm/prod")
	app := object.NewVirtualApp(s.Client.Client, s.Ref(s.t, "/DC0/host/DC0_C0/Resources/shop"))
	spec := types.VirtualMachineConfigSpec{Name: "inner", GuestId: "otherGuest", Files: &types.VirtualMachineFileInfo{VmPathName: "[LocalDS_0]"}}
	s.Finish(s.t)(app.CreateChildVM(context.Background(), spec, nil))
}

func TestVMInfoGivesEachValue(t *testing.T) {
	s := fleetSite(t).fleetReader()
	vm := s.VM(t, fleetWeb)
	seen := vm.Read()
	result := s.list(vmwarevminfo.Module, `vm_name: " web ", show_attribute: true, show_allocated: true`).Unchanged(t)
	s.expectWarnings(result)
	s.expect(result, fmt.Sprintf(`virtual_machines: [{
		guest_name: web, guest_fullname: debian11_64Guest, power_state: poweredOn, ip_address: 192.0.2.7, mac_address: [%s], uuid: %s, instance_uuid: %s, moid: %s,
		vm_network: {"00:50:56:00:00:07": {ipv4: [192.0.2.7/24], ipv6: ["2001:db8::7/64"]}, "00:50:56:00:00:08": {ipv4: [], ipv6: []}},
		esxi_hostname: DC0_C0_H0, datacenter: DC0, cluster: DC0_C0, resource_pool: gold, folder: /DC0/vm/prod, attributes: {owner: ops}, tags: [],
		datastore_url: [{name: LocalDS_0, url: /vmfs/volumes/5a69b18a}], allocated: {cpu: 1, memory: 512, storage: 1073741824}}]`,
		seen.Get(`config.hardware.device.#(macAddress%"0*").macAddress`).Raw, seen.Get("config.uuid").Raw,
		seen.Get("config.instanceUuid").Raw, vm.Reference().Value))

	proxy := s.proxied()
	bare := s.list(vmwarevminfo.Module, `vm_name: web, show_cluster: false, show_datacenter: false, show_datastore: false, show_esxi_hostname: false,
		show_folder: false, show_mac_address: false, show_net: false, show_resource_pool: false`)
	lab.Result{Result: bare.Get("virtual_machines.0")}.Expect(t, parse(t, `guest_name: web, mac_address: [], vm_network: {}, esxi_hostname: null, datacenter: null,
		cluster: null, resource_pool: null, folder: null, attributes: {}, datastore_url: [], allocated: {}`))
	for _, request := range proxy.Requests() {
		if strings.Contains(request.Body, "config.hardware") || strings.Contains(request.Body, "guest.net") {
			t.Errorf("a property that is not wanted was asked for: %s", request.Body)
		}
	}
}

func TestVMInfoSelects(t *testing.T) {
	s := fleetSite(t)
	s.addVAppVM()
	s.Folder(t, "/DC0/vm/empty")
	s = s.fleetReader()
	for options, want := range map[string]string{
		``:                                        `[golden, web, db, db, inner]`,
		`vm_type: template`:                       `[golden]`,
		`vm_type: vm, folder: /DC0`:               `[web, db, db, inner]`,
		`folder: dc0/vm/PROD/`:                    `[web, db, inner]`,
		`folder: /DC0/vm/empty`:                   `[]`,
		`folder: /DC0/vm/test, vm_name: db`:       `[db]`,
		`vm_name: golden, vm_type: vm`:            `[]`,
		`folder: /DC0/vm/prod/shop`:               `[inner]`,
		`folder: /DC0/host/DC0_C0/Resources/gold`: `[web]`,
	} {
		t.Run(options, func(t *testing.T) {
			s := s.in(t)
			result := s.list(vmwarevminfo.Module, options).Unchanged(t)
			s.expect(result, listedNames+want)
			s.expectWarnings(result)
		})
	}
	s.expect(s.list(vmwarevminfo.Module), `virtual_machines.#.resource_pool: [null, gold, null, null, shop],
		virtual_machines.#.folder: [/DC0/vm, /DC0/vm/prod, /DC0/vm/prod/deep, /DC0/vm/test, null], virtual_machines.4.datacenter: DC0`)
	s.expectWarnings(s.list(vmwarevminfo.Module, `vm_name: db`), "2 VMs have the name db")
	s.list(vmwarevminfo.Module, `vm_name: wbe`).Failed(t, "lookup", "the VM wbe does not exist; the nearest is web")
	s.list(vmwarevminfo.Module, `vm_name: web, folder: /DC0/vm/test`).Failed(t, "lookup", "in the folder /DC0/vm/test, the VM web does not exist")
	s.list(vmwarevminfo.Module, `folder: deep`).Failed(t, "lookup", "give a whole path, such as /DC0/vm/prod/deep")
}

func TestListingsAsATenantWhoSeesOneFolder(t *testing.T) {
	s := fleetSite(t)
	s = s.as("tenant", vspherelab.Grant{On: "/DC0/vm/prod/deep"}, vspherelab.Grant{On: "/DC0/host/DC0_C0/Resources", Alone: true})
	result := s.list(vmwarevminfo.Module)
	s.expect(result, listedNames+`[db], virtual_machines.0.esxi_hostname: null, virtual_machines.0.cluster: DC0_C0, virtual_machines.0.folder: /DC0/vm/prod/deep`)
	s.expectWarnings(result, "null for esxi_hostname, which this user cannot read: db (vm-")
	result = s.list(vmwarevminventory.Reader, `properties: [name], resources: [{compute_resource: [DC0_C0]}], subproperties: [{property: runtime.host, subelements: [name]}]`)
	s.expect(result, readVMsNames+`[db], vms.0.variables.runtime.host: {name: null}`)
	s.expectWarnings(result, "name could not be read (NoPermission): host-")
}

func TestOneBadVMDoesNotFailAListing(t *testing.T) {
	s := vcenter(t)
	vms := map[string]vspherelab.Machine{}
	for _, name := range strings.Fields("good inaccessible disconnected half flaky broken") {
		vms[name] = s.AddVM(t, "/DC0/vm/"+name)
	}
	vms["inaccessible"].Inaccessible()
	vms["disconnected"].Disconnected()
	s.HalfMade(vms["half"])
	s.Unreadable(vms["broken"].Reference(), "config", math.MaxInt)
	for _, row := range []struct {
		module        ansible.Module
		options, want string
	}{
		{vmwarevminfo.Module, `show_allocated: true`, listedNames + `[good, inaccessible, disconnected, half, flaky, broken], virtual_machines.#.allocated.cpu: [1, 1, 1]`},
		{vmwarevminventory.Reader, `properties: [name]`, readVMsNames + `[good, flaky]`},
	} {
		s.Unreadable(vms["flaky"].Reference(), "config", 1)
		s.expect(s.list(row.module, row.options), row.want)
		for i := range 5 {
			s.DeleteDuringWalk(s.AddVM(t, fmt.Sprint("/DC0/vm/", row.module.Name, i)).Reference(), i > 0)
		}
		result := s.list(row.module, row.options).Unchanged(t)
		s.expect(result, row.want+", warnings.#: 4")
		s.expectWarnings(result, "inaccessible (vm-", "disconnected (vm-", "half (vm-", "could not be read (SystemError): broken (vm-")
	}
}

func TestListingsAddTags(t *testing.T) {
	s := fleetSite(t)
	tagging := s.Tagging(t)
	ids := tagging.AddCategory(tags.Category{Name: "role", Cardinality: "MULTIPLE"}, "front", "shop")
	tagging.Attach(ids["front"], s.Ref(t, fleetWeb), s.Ref(t, "/DC0/datastore/LocalDS_0"))
	tagging.Attach(ids["shop"], s.Ref(t, fleetWeb))
	s = s.as("reader", vspherelab.Grant{On: "/"})
	s.expect(s.list(vmwarevminfo.Module, `show_tag: true`), `"virtual_machines.#.tags.#.name": [[], [front, shop], [], []],
		virtual_machines.1.tags.0.category_name: role, virtual_machines.1.tags.0.id: "`+ids["front"]+`"`)
	for _, schema := range []string{"summary", "vsphere"} {
		s.expect(s.list(vmwaredatastoreinfo.Module, `show_tag: true, schema: `+schema), `"datastores.#.tags.#.name": [[front], []]`)
	}
	s.expect(s.list(vmwarevminventory.Reader, `with_tags: true`), `vms.0.variables.tags: [], vms.1.variables.tags: [front, shop],
		vms.1.variables.categories: [role, role], vms.1.variables.tag_category: {role: [front, shop]}`)
}

func TestListingsOnAStandaloneHost(t *testing.T) {
	s := start(t, vspherelab.Options{ESXi: true})
	s.expect(s.list(vmwarevminfo.Module).Unchanged(t), `virtual_machines: []`)
	s.expect(s.list(vmwarevminventory.Reader).Unchanged(t), `vms: []`)
	s.AddVM(t, "/ha-datacenter/vm/web")
	result := s.list(vmwarevminfo.Module, `show_attribute: true`)
	s.expect(result, listedNames+`[web], virtual_machines.0.cluster: null, virtual_machines.0.datacenter: ha-datacenter`)
	s.expectWarnings(result)
	s.expect(s.list(vmwareguestfind.Module, `name: web`), `folders: [/ha-datacenter/vm]`)
	s.expect(s.list(vmwaredatastoreinfo.Module, `datacenter: ha-datacenter`), `datastores.#.name: [LocalDS_0, LocalDS_1]`)
	s.expect(s.list(vmwarevminventory.Reader, `properties: [name, customValue]`), readVMsNames+`[web]`)
	s.list(vmwarevminfo.Module, `show_tag: true`).Failed(t, "lookup", "vCenter")
}

func TestGuestFind(t *testing.T) {
	s := fleetSite(t)
	s.addVAppVM()
	s.AddVM(t, "/DC0/vm/test/50%25 off")
	ids := s.VM(t, fleetWeb).Read()
	s = s.listingAs(vmwareguestfind.Privileges, vspherelab.Places{privileges.Folder: {"/DC0/vm"}})
	for options, want := range map[string]string{
		`name: db`:                `[/DC0/vm/prod/deep, /DC0/vm/test]`,
		`name: "50% off"`:         `[/DC0/vm/test]`,
		`name: inner`:             `[/DC0/vm/prod/shop]`,
		checkMode + `, name: web`: `[/DC0/vm/prod]`,
		`uuid: ` + strings.ToUpper(ids.Get("config.uuid").Raw):                 `[/DC0/vm/prod]`,
		`use_instance_uuid: true, uuid: ` + ids.Get("config.instanceUuid").Raw: `[/DC0/vm/prod]`,
	} {
		s.expect(s.list(vmwareguestfind.Module, options).Unchanged(t), "folders: "+want)
	}
	s.list(vmwareguestfind.Module, `name: Web`).Failed(t, "lookup", "the nearest is web")
	s.list(vmwareguestfind.Module, `uuid: `+ids.Get("config.instanceUuid").Raw).Failed(t, "lookup", "set use_instance_uuid: true")
	s.list(vmwareguestfind.Module, `name: " "`).Failed(t, "args", "must not be empty")
	s.Unreadable(s.Ref(t, fleetWeb), "name", 2)
	s.list(vmwareguestfind.Module, `name: web`).Failed(t, "lookup", "cannot tell whether web exists")
	s.Unreadable(s.Ref(t, "/DC0/vm/prod"), "name", 6)
	s.list(vmwareguestfind.Module, `name: db`).Failed(t, "lookup", "the path of its folder cannot be read")
}

func TestDatastoreInfo(t *testing.T) {
	s := fleetSite(t)
	vmfs := s.Ref(t, "/DC0/datastore/LocalDS_0")
	admin := s
	s = s.listingAs(vmwaredatastoreinfo.Privileges, vspherelab.Places{privileges.ListedDatastores: {"/DC0/datastore"}})
	result := s.list(vmwaredatastoreinfo.Module, `datacenter_name: DC0, gather_nfs_mount_info: true, gather_vmfs_mount_info: true`).Unchanged(t)
	s.expectWarnings(result)
	s.expect(result, `datastores.#.name: [LocalDS_0, LocalDS_1], datastores.#.type: [VMFS, NFS41], datastores.#.datastore_cluster: [N/A, pod],
		datastores.0.provisioned: 48318382080, datastores.0.vmfs_blockSize: 1024, datastores.0.vmfs_version: "6.82", datastores.0.vmfs_uuid: 5a69b18a-c03cd88c,
		datastores.#.nfs_server: [nas.example.com], datastores.#.nfs_path: [/export/vms]`)
	s.expect(s.list(vmwaredatastoreinfo.Module, `name: "LocalDS_1 "`), `datastores.#.name: [LocalDS_1], datastores.0.nfs_server: null`)
	s.expect(s.list(vmwaredatastoreinfo.Module, `name: none`).Unchanged(t), `datastores: []`)
	s.expect(s.list(vmwaredatastoreinfo.Module, `schema: vsphere, properties: [parent.name, info.vmfs.version]`),
		`datastores: [{parent: {name: datastore}, info: {vmfs: {version: "6.82"}}}, {parent: {name: pod}, info: {}}]`)
	s.expect(s.list(vmwaredatastoreinfo.Module, `schema: vsphere`), `datastores.0._vimid: `+vmfs.Value+`, datastores.0.summary._vimtype: vim.Datastore.Summary`)
	s.expectWarnings(s.list(vmwaredatastoreinfo.Module, `properties: [name]`), "properties has no effect")
	s.list(vmwaredatastoreinfo.Module, `schema: vsphere, properties: [summarry]`).Failed(t, "args", "the nearest is summary")
	s.list(vmwaredatastoreinfo.Module, `schema: vsphere, properties: [summary.size]`).Failed(t, "lookup", "has no property summary.size")
	s.list(vmwaredatastoreinfo.Module, `datacenter: DC1`).Failed(t, "lookup", "no datacenter named DC1; this user sees DC0")

	s.Set(s.Ref(t, "/DC0/host/DC0_C0"), "datastore", []vspherelab.Ref{vmfs})
	s.expect(admin.list(vmwaredatastoreinfo.Module, `cluster: DC0_C0`), `datastores.#.name: [LocalDS_0]`)
	s.Unreadable(vmfs, "summary", 2)
	result = s.list(vmwaredatastoreinfo.Module)
	s.expect(result, `datastores.#.name: [LocalDS_1]`)
	s.expectWarnings(result, "summary could not be read (SystemError): LocalDS_0")
}

func TestInventoryReaderFollowsSubpropertiesAndResources(t *testing.T) {
	s := fleetSite(t)
	s.addVAppVM()
	s = s.fleetReader()
	result := s.list(vmwarevminventory.Reader, `properties: [name, customValue, runtime.host, guest], with_path: true, subproperties: [
		{property: summary.runtime.host, subelements: [name, parent.name, summary.config.name, _moId]},
		{property: guest.net, subelements: [macAddress]}, {property: resourcePool, subelements: [name]}]`).Unchanged(t)
	s.expectWarnings(result)
	host := s.Ref(t, firstHost).Value
	lab.Result{Result: result.Get("vms.1.variables")}.Expect(t, parse(t, `name: web, owner: ops, customValue: null, path: Datacenters/DC0/vm/prod,
		runtime: {connectionState: connected, host: "'vim.HostSystem:`+host+`'"}, resourcePool: {name: gold}, config: null,
		summary.runtime.host: {name: DC0_C0_H0, parent: {name: DC0_C0}, summary: {config: {name: DC0_C0_H0}}, _moId: `+host+`},
		guest.hostName: web.example.com, guest.net.macAddress: ["00:50:56:00:00:07", "00:50:56:00:00:08"]`))
	s.expect(result, `vms.0.variables.resourcePool: null, vms.4.variables.path: Datacenters/DC0/vm/prod/shop`)
	s.expect(s.list(vmwarevminventory.Reader, `properties: [all], subproperties: [{property: runtime.host, subelements: [name]}]`),
		`vms.1.variables.config.hardware.memoryMB: 512, vms.1.variables.runtime.host.name: DC0_C0_H0, vms.1.variables.config._vimtype: null`)
	s.list(vmwarevminventory.Reader, `subproperties: [{property: runtime.host, subelements: [namme]}]`).Failed(t, "lookup", "a HostSystem has no namme (the nearest is name)")

	for resources, want := range map[string]string{
		`{datacenter: [DC0], resources: [{folder: [deep, test]}]}`:           `[db, db]`,
		`{folder: prod}, {resource_pool: [gold]}`:                            `[web, db, inner]`,
		`{virtual_app: [shop]}`:                                              `[inner]`,
		`{compute_resource: [DC0_C0], resources: [{resource_pool: [gold]}]}`: `[web]`,
	} {
		result := s.list(vmwarevminventory.Reader, "resources: ["+resources+"]")
		s.expect(result, readVMsNames+want)
		s.expectWarnings(result)
	}
	const missing = `resources: [{folder: [test], resources: [{folder: [deep]}]}]`
	result = s.list(vmwarevminventory.Reader, missing)
	s.expect(result, `vms: []`)
	s.expectWarnings(result, "there is no folder deep")
	s.list(vmwarevminventory.Reader, missing, `strict: true`).Failed(t, "lookup", "there is no folder deep")
}

func TestAListingTakesOneMoreRequestForEach500VMs(t *testing.T) {
	t.Parallel()
	for pages, size := range []struct{ vms, hosts int }{{3, 1}, {503, 6}} {
		t.Run(fmt.Sprint(size.vms, " VMs"), func(t *testing.T) {
			s := start(t, vspherelab.Options{Shape: func(model *simulator.Model) { model.ClusterHost, model.Datastore = size.hosts, size.hosts }})
			s.Multiply(t, s.AddVM(t, web), "/DC0/vm/prod", size.vms-1)
			tagging := s.Tagging(t)
			tagging.Attach(tagging.AddCategory(tags.Category{Name: "role", Cardinality: "SINGLE"}, "web")["web"], s.Ref(t, web))
			proxy := s.proxied()
			for _, task := range []struct {
				module        ansible.Module
				options, want string
				requests      int
			}{
				{vmwarevminfo.Module, ``, fmt.Sprint("virtual_machines.#: ", size.vms), 5 + pages},
				{vmwarevminfo.Module, `vm_name: web`, "virtual_machines.#: 1", 6 + pages},
				{vmwarevminventory.Reader, `with_tags: true`, fmt.Sprint("vms.#: ", size.vms), 10 + pages},
				{vmwareguestfind.Module, `name: web`, "folders.#: 1", 5 + pages},
				{vmwaredatastoreinfo.Module, `gather_vmfs_mount_info: true`, fmt.Sprint("datastores.#: ", size.hosts), 5},
				{vmwaredatastoreinfo.Module, `schema: vsphere, properties: [name, parent.name]`, fmt.Sprint("datastores.#: ", size.hosts), 6},
				{vmwarevminventory.Reader, `properties: [name, customValue], with_path: true, resources: [{compute_resource: [DC0_C0]}],
					subproperties: [{property: runtime.host, subelements: [name, parent.name]}]`, fmt.Sprint("vms.#: ", size.vms), 7 + pages},
			} {
				proxy.Reset(nil)
				s.expect(s.list(task.module, task.options), task.want)
				if got := len(proxy.Requests()); got != task.requests {
					t.Errorf("%s {%s} took %d requests, want %d", task.module.Name, task.options, got, task.requests)
				}
			}
			expired := false
			proxy.Reset(func(request lab.Request) lab.Fault {
				if vspherelab.MethodOf(request) == "ContinueRetrievePropertiesEx" && !expired {
					expired = true
					s.ExpireSessions(t)
				}
				return lab.Pass
			})
			s.expect(s.list(vmwarevminventory.Reader), fmt.Sprint("vms.#: ", size.vms))
		})
	}
}
