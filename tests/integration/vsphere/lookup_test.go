package vsphere_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// twoDatacenters has /DC0 and /F0/DC1.
func twoDatacenters(t *testing.T) *site {
	return start(t, vspherelab.Options{Shape: func(model *simulator.Model) { model.Datacenter, model.Folder = 2, 1 }})
}

func TestEveryFolderForm(t *testing.T) {
	s := twoDatacenters(t)
	s.Folder(t, "/DC0/vm/a/b c")
	s.Folder(t, "/F0/DC1/vm/a/b c")
	for datacenter, root := range map[string]string{"DC0": "/DC0/vm", "DC1": "/F0/DC1/vm"} {
		forms := map[string]string{"vm": "", "/vm/": "", "/": "", root: "", datacenter + "/vm": "", "/" + datacenter: ""}
		for _, start := range []string{root + "/", root[1:] + "/", "/" + datacenter + "/vm/", datacenter + "/vm/", "/vm/", "vm/", "/", ""} {
			forms[start+"a/b c"], forms[start+"a//b c/"] = "/a/b c", "/a/b c"
		}
		for form, below := range forms {
			task := fmt.Sprintf(`datacenter: %s, folder: %q, name: %q`, datacenter, form, rand.Text())
			s.converge("create", newVM, task).Expect(t, lab.Args{"instance.hw_folder": root + below})
		}
	}
	s.refuses("validate", "could be any of /DC0/vm/a, /F0/DC1/vm/a", newVM, `folder: a`)
	s.converge("create", newVM, `folder: /F0/DC1/vm/a`)
}

func TestAwkwardNames(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, "/DC0/vm/Équipe 100%25/gold é").Template()
	for _, name := range []string{"web server", "café-日本", "50% off", "a/b", `x<&>"'y`, "*"} {
		task := fmt.Sprintf(`name: %q, datacenter: DC0, folder: "Équipe 100%%", template: gold é`, name)
		moid := s.converge("clone", task).Get("instance.moid").String()
		s.info(fmt.Sprintf(`name: %q`, name)).Expect(t, lab.Args{"instance.moid": moid})
		s.converge("rename", fmt.Sprintf(`moid: %s, name: %q`, moid, name+"/2%"))
		s.converge("destroy", task, fmt.Sprintf(`name: %q, state: absent`, name+"/2%"))
	}
	s.expect(s.converge("create", newVM, `name: 1234`), `instance.hw_name: "1234"`)
}

func TestFolderMatchesWholeSegments(t *testing.T) {
	s := vcenter(t)
	s.Folder(t, "/DC0/vm/prod")
	s.AddVM(t, "/DC0/vm/prod-old/web")
	s.run(`name: web, folder: prod, state: absent`).Unchanged(t)
	s.run(`name: web, folder: /DC0/vm/prod, datacenter: DC0, state: absent`).Unchanged(t)
	s.expectWarnings(s.run(`name: web, folder: old, state: absent`).Unchanged(t), "The folder old does not exist")

	s.AddVM(t, "/DC0/vm/prod/eu/web")
	s.expectWarnings(s.run(`name: web, folder: prod, hardware: {num_cpus: 1}`).Unchanged(t), "/DC0/vm/prod/eu/web")
	s.expectWarnings(s.info(`name: web, folder: prod`), "/DC0/vm/prod/eu/web")
	for _, write := range []string{`state: absent`, `state: poweredon`, `hardware: {num_cpus: 2}`} {
		s.refuses("lookup", "/DC0/vm/prod/eu/web", `name: web, folder: prod`, write)
	}
	s.run(`name: web, folder: prod, state: absent, folder_match: exact`).Unchanged(t)
	s.converge("create", newVM, `folder: prod, folder_match: exact`)
	s.expect(s.converge("destroy", `name: web, folder: prod, state: absent, folder_match: exact`), "ops.0.target: /DC0/vm/prod/web")
}

func TestDatacenterBoundsTheSearch(t *testing.T) {
	s := twoDatacenters(t)
	vm := s.AddVM(t, "/F0/DC1/vm/web")
	s.expect(s.info(`name: web`), "instance.hw_folder: /F0/DC1/vm")
	for _, identity := range []string{`name: web`, `uuid: ` + vm.UUID(context.Background()), `moid: ` + vm.Reference().Value} {
		s.run(identity, `datacenter: DC0, state: absent`).Unchanged(t)
		s.refuses("lookup", "this user sees DC0, DC1", identity, `datacenter: DC9, state: absent`)
		s.info(identity, `datacenter: F0/DC1`).Unchanged(t)
	}
	s.refuses("validate", "another datacenter", newVM, `datacenter: DC0, uuid: `+vm.UUID(context.Background()))
}

func TestSeveralMatches(t *testing.T) {
	s := vcenter(t)
	const uuid = "421a2b3c-4d5e-6f70-8192-a3b4c5d6e7f8"
	s.AddVM(t, "/DC0/vm/b/web").Configure(types.VirtualMachineConfigSpec{Uuid: uuid})
	s.AddVM(t, "/DC0/vm/a/web").Configure(types.VirtualMachineConfigSpec{Uuid: uuid})
	s.run(`name: web, state: absent`).Failed(t, "lookup", "/DC0/vm/a/web", "/DC0/vm/b/web")
	s.refuses("lookup", "2 VMs match", `state: absent, uuid: `+uuid)
	s.expect(s.info(`name: web, name_match: first`), "instance.hw_folder: /DC0/vm/a")
	s.expect(s.info(`name: web, name_match: last`), "instance.hw_folder: /DC0/vm/b")
	found := s.info(`folder: b, uuid: ` + strings.ToUpper(uuid))
	s.expect(found, "instance.hw_folder: /DC0/vm/b")
	s.expect(s.info(`use_instance_uuid: true, uuid: `+found.Get("instance.instance_uuid").String()), "instance.hw_folder: /DC0/vm/b")
}

func TestInfo(t *testing.T) {
	s := vcenter(t)
	vm := s.AddVM(t, web).Snapshot("one").Snapshot("two").Running().Set("guest.ipAddress", "2001:db8::7")
	summary := s.info(`name: web`).Unchanged(t)
	summary.Expect(t, lab.Args{"instance": s.run(`name: web`).Get("instance").Value(), "instance.vimref": "vim.VirtualMachine:" + vm.Reference().Value})
	s.expect(summary, `instance.snapshots.#.name: [one, two], instance.current_snapshot.name: two, instance.ipv4: null, instance.ipv6: "2001:db8::7"`)
	s.info(`name: db`).Failed(t, "lookup", "the VM db does not exist")
}

func TestTheEndOfAFoldersPath(t *testing.T) {
	s := vcenter(t)
	const path = "/DC0/vm/Linux/Test/web"
	s.AddVM(t, path)
	s.AddVM(t, "/DC0/vm/Linux/LoadTest/db")
	for _, folder := range []string{"Test", "/Test", "Test/"} {
		task := `name: web, datacenter: DC0, folder: ` + folder
		s.expectWarnings(s.info(task).Unchanged(t), path)
		s.expectWarnings(s.run(task, `hardware: {num_cpus: 1}`).Unchanged(t), path)
		s.refuses("lookup", path, task, `state: absent`)
		s.refuses("lookup", path, task, `state: poweredon`)
		s.refuses("lookup", "folder_match: tail", task, `hardware: {num_cpus: 2}`)
		s.info(task, `folder_match: exact`).Failed(t, "lookup", "does not exist", path)
	}
	s.info(`name: db, folder: Test, folder_match: tail`).Failed(t, "lookup", "does not exist")
	s.refuses("validate", "/DC0/vm/Linux/Test ends in it", newVM, `name: new, folder: Test`)

	const tail = `folder: Test, folder_match: tail`
	s.expectWarnings(s.converge("reconfig", `name: web, hardware: {num_cpus: 2}`, tail))
	s.expect(s.converge("create", newVM, `name: new`, tail), "instance.hw_folder: /DC0/vm/Linux/Test")
	s.converge("destroy", `name: new, state: absent`, tail)

	s.Folder(t, "/DC0/vm/Windows/Test")
	s.refuses("lookup", "could be any of /DC0/vm/Linux/Test, /DC0/vm/Windows/Test", `name: web, state: absent`, tail)
	s.info(`name: web, folder: Test`).Failed(t, "lookup", path)
	s.Folder(t, "/DC0/vm/Test")
	s.expectWarnings(s.run(`name: web, state: absent`, tail).Unchanged(t), path)
}

func TestATaskThatFindsNoVMSaysSo(t *testing.T) {
	s := twoDatacenters(t)
	s.AddVM(t, "/DC0/vm/prod/web01")
	s.Folder(t, "/DC0/vm/test")
	for options, phrase := range map[string]string{
		`name: wbe01, state: shutdownguest`:             "the VM wbe01 does not exist; the nearest is web01",
		`name: mail, state: reboot-guest`:               "the VM mail does not exist",
		`moid: vm-999, state: shutdownguest`:            "the VM vm-999 does not exist",
		`name: web01, folder: test, state: rebootguest`: "/DC0/vm/prod/web01",
	} {
		s.refuses("lookup", phrase, options)
	}
	for options, phrase := range map[string]string{
		`name: web01, folder: test, state: absent`:    "/DC0/vm/prod/web01",
		`name: web01, datacenter: DC1, state: absent`: "/DC0/vm/prod/web01",
		`name: "WEB01 ", state: absent`:               "nothing is removed; the nearest is web01",
		`name: web01, folder: prdo, state: absent`:    "The folder prdo does not exist; the nearest is /DC0/vm/prod",
	} {
		s.expectWarnings(s.run(options).Unchanged(t), phrase)
	}
	s.expectWarnings(s.run(`name: web02, folder: prod, state: absent`).Unchanged(t))
	s.info(`name: web1`).Failed(t, "lookup", "the nearest is web01")
}

func TestNearNamesForAMissingFolderOrTemplate(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, "/DC0/vm/images/debian-12-template").Template()
	s.Folder(t, "/DC0/vm/eu/production")
	for options, phrase := range map[string]string{
		`template: debain-12-template`:      "the nearest is debian-12-template",
		`template: Debian-12`:               "the nearest is debian-12-template",
		`template: isos/debian-12-template`: "there is /DC0/vm/images/debian-12-template",
		`folder: /DC0/vm/eu/prodcution/`:    "the nearest is /DC0/vm/eu/production",
		`folder: us/production`:             "the nearest is /DC0/vm/eu/production",
	} {
		s.refuses("validate", phrase, newClone, options)
	}
}

func TestUUIDBesideMOID(t *testing.T) {
	s := vcenter(t)
	vm, other := s.AddVM(t, web), s.AddVM(t, golden)
	uuid, moid := "uuid: "+vm.UUID(context.Background()), "moid: "+vm.Reference().Value
	const noUUID, noMOID = "uuid: 11111111-2222-3333-4444-555555555555", "moid: vm-999"
	s.expect(s.info(uuid, moid), "instance.hw_name: web")
	for _, pair := range [][2]string{{uuid, "moid: " + other.Reference().Value}, {uuid, noMOID}, {noUUID, moid}} {
		s.refuses("lookup", "do not name the same VM", pair[0], pair[1], `state: absent`)
	}
	s.run(noUUID, noMOID, `state: absent`).Unchanged(t)
}
