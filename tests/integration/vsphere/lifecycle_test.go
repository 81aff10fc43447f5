package vsphere_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest"
	"settle/pkg/vsphere/privileges"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
	"settle/tests/vmlife"
)

const (
	teamFolder   = "/DC0/vm/team"
	teamPool     = "/DC0/host/DC0_C0/Resources/team"
	teamTemplate = "/DC0/vm/images/debian"
	teamSource   = "/DC0/vm/images/encrypted"
)

// furnishTeam makes what the lifecycles use, and gives the site as an administrator has it.
func (s *site) furnishTeam(network string) vmlife.Site {
	s.Folder(s.t, teamFolder)
	s.AddPool(s.t, teamPool)
	s.AddPool(s.t, teamPool+"/spare")
	s.DefineAttribute(s.t, "owner")
	s.AddFile(s.t, "[LocalDS_0] data.vmdk")
	s.AddVM(s.t, teamTemplate).Template()
	s.AddVM(s.t, teamSource).Set("config.keyId", types.CryptoKeyId{KeyId: "key"})
	return vmlife.Site{
		Client: s.Client.Client, Connection: s.connection, Folder: teamFolder, Compute: lab.Args{"cluster": "DC0_C0"},
		Datastore: "LocalDS_0", Network: network, Template: teamTemplate,
	}
}

// moreSteps use the privileges that the lifecycle for real servers does not. They rely on furnishTeam, and leave files behind.
var moreSteps = []vmlife.Step{
	{
		Name: "create with a NIC and a drive", VM: "more", New: true, Want: `config.version: vmx-13`,
		Options: `guest_id: debian11_64Guest, hardware: {num_cpus: 1, memory_mb: 512, version: 13}, disk: [{size_mb: 64}], networks: [{name: $NETWORK}],
			cdrom: [{controller_number: 0, unit_number: 0, type: none}]`,
	},
	{
		Name: "settings", VM: "more", Options: `hardware: {version: 15, nested_virt: true, max_connections: 2}, customvalues: [{key: owner, value: team}]`,
		Want: `config.version: vmx-15, config.nestedHVEnabled: true, config.maxMksConnections: 2, customValue.0.value: team`,
	},
	{
		Name: "an ISO and an existing disk", VM: "more",
		Options: `cdrom: [{controller_number: 0, unit_number: 0, type: iso, iso_path: "[LocalDS_0] a.iso"}], disk: [{}, {filename: "[LocalDS_0] data.vmdk"}]`,
		Want:    `'config.hardware.device.#(_vimtype=="VirtualCdrom").backing.fileName': "[LocalDS_0] a.iso"`,
	},
	{
		Name: "create with another VM's disk", VM: "sharer", New: true, Want: `config.name: sharer`,
		Options: `guest_id: debian11_64Guest, hardware: {num_cpus: 1, memory_mb: 512}, disk: [{filename: "[LocalDS_0] data.vmdk"}]`,
	},
	{Name: "destroy it, and keep that disk", VM: "sharer", Options: `state: absent`},
	{Name: "a vApp property", VM: "more", Options: `vapp_properties: [{id: role, value: db}]`, Want: `config.vAppConfig.property.0.value: db`},
	{
		Name: "customize an existing VM", VM: "more", Repeats: true, Want: `guest.hostName: more`,
		Options: `state: poweredon, reconfigure: true, networks: [{name: $NETWORK}], customization: {existing_vm: true, domain: example.com}`,
	},
	{Name: "move it while it runs", VM: "more", Options: `resource_pool: spare`, Want: `runtime.powerState: poweredOn`},
	{Name: "unregister", VM: "more", Options: `state: absent, force: true, delete_from_inventory: true`},
	{Name: "clone an encrypted VM", VM: "copy", New: true, Options: `template: ` + teamSource, Want: `config.keyId.keyId: key`},
	{Name: "a template from a VM", VM: "image", New: true, Options: `is_template: true, template: ` + teamSource, Want: `config.template: true`},
	{Name: "a template from a template", VM: "image2", New: true, Options: `is_template: true, template: $TEMPLATE`, Want: `config.template: true`},
}

// rootSteps need a role on the vCenter itself, which a tenant lacks.
var rootSteps = []vmlife.Step{
	{
		Name: "a saved customization", VM: "saved", New: true, Options: `template: $TEMPLATE, customization_spec: vcsim-linux, state: poweredon`,
		Want: `guest.hostName: saved`,
	},
	{
		Name: "an NVDIMM", VM: "memory", New: true, Want: `'config.hardware.device.#(_vimtype=="VirtualNVDIMM").capacityInMB': 128`,
		Options: `guest_id: debian11_64Guest, hardware: {num_cpus: 1, memory_mb: 512}, nvdimm: {state: present, size_mb: 128}`,
	},
}

func takeAll(t *testing.T, place vmlife.Site, steps ...[]vmlife.Step) {
	for _, step := range place.Possible(slices.Concat(steps...)) {
		if !t.Run(step.Name, func(t *testing.T) { place.Take(t, step) }) {
			return
		}
	}
}

func TestLifecycleAsAnAdministrator(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]vspherelab.Options{
		"API 7.0.0":      {APIVersion: "7.0.0.0", WholeSpecs: true},
		"API 8.0.3":      {APIVersion: "8.0.3.0"},
		"the newest API": {WholeSpecs: true},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, options)
			takeAll(t, s.furnishTeam("DC0_DVPG0"), vmlife.Steps(), moreSteps, rootSteps)
		})
	}
	t.Run("without DRS", func(t *testing.T) {
		s := vcenter(t)
		s.TurnDRSOff(t, "/DC0/host/DC0_C0")
		takeAll(t, s.furnishTeam("VM Network"), vmlife.Steps(), moreSteps)
	})
	t.Run("standalone ESXi", func(t *testing.T) {
		s := start(t, vspherelab.Options{ESXi: true, APIVersion: "8.0.3.0"})
		takeAll(t, vmlife.Site{
			Client: s.Client.Client, Connection: s.connection, Folder: "/ha-datacenter/vm", Datastore: "LocalDS_0", Network: "VM Network",
		}, vmlife.Steps())
	})
}

// guestRoles is a copy, since a test empties the roles that it gets.
func guestRoles() []privileges.Role { return slices.Clone(vmwareguest.Privileges.Roles) }

// objects are the inventory paths that get each role of the documented table.
type objects map[privileges.Object][]string

// documentedObjects has the lifecycle's own first VM as a source too, by way of its folder.
func documentedObjects(network string) objects {
	return objects{
		privileges.Folder: {teamFolder}, privileges.Source: {teamTemplate, teamSource, teamFolder}, privileges.Pool: {"/DC0/host/DC0_C0"},
		privileges.Datastore: {"/DC0/datastore/LocalDS_0"}, privileges.Network: {"/DC0/network/" + network}, privileges.Root: {"/"},
	}
}

func (o objects) grants(roles []privileges.Role) (grants []vspherelab.Grant) {
	for _, role := range roles {
		for _, path := range o[role.On] {
			grants = append(grants, vspherelab.Grant{On: path, Privileges: role.IDs(), Alone: !role.Propagate && path != teamFolder})
		}
	}
	return grants
}

func onEachNetwork(t *testing.T, test func(*site, vmlife.Site)) {
	t.Parallel()
	for _, network := range []string{"VM Network", "DC0_DVPG0"} {
		t.Run(network, func(t *testing.T) {
			s := vcenter(t)
			test(s, s.furnishTeam(network))
		})
	}
}

func TestLifecycleWithExactlyTheDocumentedPrivileges(t *testing.T) {
	onEachNetwork(t, func(s *site, place vmlife.Site) {
		place.Connection = s.as("documented", documentedObjects(place.Network).grants(guestRoles())...).connection
		takeAll(s.t, place, vmlife.Steps(), moreSteps, rootSteps)
	})
}

func TestLifecycleAsATenant(t *testing.T) {
	onEachNetwork(t, func(s *site, place vmlife.Site) {
		granted := documentedObjects(place.Network)
		granted[privileges.Pool], granted[privileges.Root] = []string{teamPool}, nil
		place.Connection, place.Compute = s.as("tenant", granted.grants(guestRoles())...).connection, lab.Args{"resource_pool": "team"}
		takeAll(s.t, place, vmlife.Steps(), moreSteps)
	})
}

// objectNames match what a message must call the object of each role: its type, its name and its id.
var objectNames = map[privileges.Object]string{
	privileges.Folder:    `(Folder team|VirtualMachine (first|second|50% off|customized|more|sharer)) \(`,
	privileges.Source:    `VirtualMachine (debian|encrypted|first) \(`,
	privileges.Pool:      `ResourcePool Resources \(`,
	privileges.Datastore: `Datastore LocalDS_0 \(`,
	privileges.Network:   `DistributedVirtualPortgroup DC0_DVPG0 \(`,
	privileges.Root:      `Folder Datacenters \(`,
}

// grantWhatIsNamed adds to the held roles each documented privilege that a message names with its object. It counts them.
func grantWhatIsNamed(held []privileges.Role, message string) (granted int) {
	for i, role := range guestRoles() {
		for _, privilege := range role.Privileges {
			named := regexp.MustCompile(fmt.Sprintf(`privileges? (\S+, )*%s(, \S+)* on %s`, regexp.QuoteMeta(privilege.ID), objectNames[role.On]))
			if named.MatchString(message) && !slices.Contains(held[i].Privileges, privilege) {
				held[i].Privileges = append(held[i].Privileges, privilege)
				granted++
			}
		}
	}
	return granted
}

// A user starts with the read-only role and is granted only what each failure names. That must get every step done,
// and must end with the whole table, so the table has nothing to spare. Before 7.0 U3 a fault names one privilege at a time.
func TestEachMissingPrivilegeIsNamedWithItsObject(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"7.0.0.0", "8.0.3.0"} {
		t.Run(version, func(t *testing.T) {
			s := start(t, vspherelab.Options{APIVersion: version, WholeSpecs: true})
			place, held := s.furnishTeam("DC0_DVPG0"), guestRoles()
			for i := range held {
				held[i].Privileges = nil
			}
			// The folder holds a source too. Its own privileges come first, so that those for a source cannot stand in for them.
			for _, step := range slices.Concat(moreSteps, vmlife.Steps(), rootSteps) {
				for {
					place.Connection = s.as("learner", documentedObjects(place.Network).grants(held)...).connection
					result := lab.Execute(t, vmwareguest.Module, place.Args(t, step))
					if !result.Get("failed").Bool() {
						break
					}
					if grantWhatIsNamed(held, result.Get("msg").String()) == 0 {
						t.Fatalf("%s: the message names no missing privilege with its object: %s", step.Name, result.Get("msg"))
					}
				}
				place.Check(t, step)
			}
			for i, role := range guestRoles() {
				if spare := slices.DeleteFunc(role.IDs(), func(id string) bool { return slices.Contains(held[i].IDs(), id) }); len(spare) > 0 {
					t.Errorf("no step needed %v on %s", spare, role.On)
				}
			}
		})
	}
}
