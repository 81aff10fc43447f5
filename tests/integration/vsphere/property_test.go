package vsphere_test

import (
	"flag"
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"settle/modules/vmware_guest"
	"settle/tests/lab"
)

// The seed is fixed so that a run can be repeated. -rapid.seed and -rapid.checks explore further.
func init() {
	_ = flag.Set("rapid.seed", "20")
	_ = flag.Set("rapid.checks", "60")
	_ = flag.Set("rapid.nofailfile", "true")
}

// some draws one of each option's values, or leaves the option out.
func some(r *rapid.T, options ...option) lab.Args {
	args := lab.Args{}
	for _, o := range options {
		if rapid.Bool().Draw(r, "give "+o.name) {
			args[o.name] = rapid.SampledFrom(o.values).Draw(r, o.name)
		}
	}
	return args
}

type option struct {
	name   string
	values []any
}

func oneOf(name string, values ...any) option { return option{name, values} }
func toggle(name string) option               { return oneOf(name, true, false, "yes", "False") }

// drawHardware gives settings that are valid whatever an earlier draw set.
func drawHardware(r *rapid.T, round int) lab.Args {
	hardware := some(r, toggle("hotadd_cpu"), toggle("hotremove_cpu"), toggle("hotadd_memory"), toggle("vpmc_enabled"), toggle("memory_reservation_lock"),
		oneOf("num_cpu_cores_per_socket", 1, "2"), oneOf("cpu_limit", -1, 500), oneOf("cpu_reservation", 0, 100), oneOf("mem_limit", -1, 4096),
		oneOf("mem_reservation", 0, 128), oneOf("cpu_shares", 100, 200), oneOf("mem_shares_level", "low", "high"), oneOf("max_connections", 1, 5),
		oneOf("version", 14+round, fmt.Sprint("vmx-", 14+round)), oneOf("scsi", "lsilogic", "paravirtual"))
	if hardware["mem_reservation"] != nil && hardware["memory_reservation_lock"] == nil {
		hardware["memory_reservation_lock"] = false
	}
	hardware["num_cpus"], hardware["memory_mb"] = rapid.SampledFrom([]any{2, "4"}).Draw(r, "cpus"), rapid.SampledFrom([]any{512, "1024"}).Draw(r, "memory")
	if secure := rapid.Bool().Draw(r, "secure"); rapid.Bool().Draw(r, "platform") {
		hardware = hardware.With(lab.Args{
			"boot_firmware": "efi", "allow_firmware_change": true,
			"secure_boot": secure, "iommu": secure, "nested_virt": secure, "virt_based_security": secure,
		})
	}
	return hardware
}

// drawOptions gives valid options for a VM of that round. Each round lists more and larger devices than the one before.
func drawOptions(r *rapid.T, round int) lab.Args {
	args := some(r, oneOf("annotation", "one", "twö\nlines"), oneOf("resource_pool", "gold", "Resources"), oneOf("datastore", "LocalDS_0", "LocalDS_1"),
		oneOf("encryption", lab.Args{"encrypted_vmotion": "required"}, lab.Args{"encrypted_ft": "disabled"}),
		oneOf("nvdimm", lab.Args{"state": "present"}, lab.Args{"state": "present", "size_mb": 64}, lab.Args{"state": "absent", "label": "NVDIMM 1"}),
		oneOf("customvalues", []lab.Args{{"key": "owner", "value": "a"}}, []lab.Args{{"key": "owner", "value": ""}}),
		oneOf("advanced_settings", []lab.Args{{"key": "a.b", "value": true}}, []lab.Args{{"key": "a.b", "value": ""}, {"key": "c", "value": 1}}),
		oneOf("vapp_properties", []lab.Args{{"id": "a", "value": 1}}, []lab.Args{{"id": "a", "operation": "remove"}}, []lab.Args{{"id": "a", "label": "A"}, {"id": "b"}}))
	var disks, networks, drives []lab.Args
	for range 1 + 2*round + rapid.IntRange(0, 1).Draw(r, "more disks") {
		size := fmt.Sprint(1+round, rapid.SampledFrom([]string{"gb", "GB", " Gi", ".5gB"}).Draw(r, "unit"))
		disks = append(disks, some(r, oneOf("type", "thin", "thick"), oneOf("datastore", "LocalDS_0", "LocalDS_1"), toggle("autoselect_datastore"),
			oneOf("disk_mode", "persistent", "independent_persistent")).With(lab.Args{"size": size}))
	}
	for i := range 1 + 2*round + rapid.IntRange(0, 1).Draw(r, "more NICs") {
		network := rapid.SampledFrom([]lab.Args{{"name": "VM Network"}, {"name": "DC0_DVPG0"}, {"vlan": 5}, {"vlan": "vlan5", "dvswitch_name": "DVS0"}}).Draw(r, "network")
		networks = append(networks, network.With(some(r, toggle("connected"), toggle("start_connected"), toggle("wake_on_lan"), toggle("allow_guest_control"),
			oneOf("mac", fmt.Sprint("00:50:56:Aa:0b:0", i), fmt.Sprint("00-50-56-CC-0D-0", i)), oneOf("ip", "192.0.2.9/24"))))
	}
	for unit := range rapid.IntRange(0, 2).Draw(r, "drives") {
		drives = append(drives, some(r, oneOf("type", "none", "client", "iso"), oneOf("state", "present", "absent"), oneOf("controller_type", "ide", "sata")).
			With(lab.Args{"controller_number": 0, "unit_number": unit, "iso_path": "[LocalDS_0] a.iso"}))
	}
	return args.With(lab.Args{"hardware": drawHardware(r, round), "disk": disks, "networks": networks, "cdrom": drives, "reconfigure": true})
}

// drawing lets the lab's checks fail a drawn case, so that it is shrunk and shown.
type drawing struct {
	*rapid.T
	test *testing.T
}

func (d drawing) TempDir() string { return d.test.TempDir() }

func TestRandomOptionsConvergeAndCheckModeTellsTheTruth(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	s.AddPool(t, "/DC0/host/DC0_C0/Resources/gold")
	s.AddPortgroups(t, "/DC0/network/DVS0", "vlan", 5, 1)
	s.DefineAttribute(t, "owner")
	count := 0
	rapid.Check(t, func(r *rapid.T) {
		count++
		t, identity := drawing{r, t}, s.args(fmt.Sprint("datacenter: DC0, folder: vm, name: vm", count)).With(lab.DiffMode)
		run := func(more ...lab.Args) lab.Result { return lab.Execute(t, vmwareguest.Module, identity.With(more...)) }
		first := rapid.SampledFrom([]lab.Args{{"template": "golden"}, {"guest_id": "debian11_64Guest", "datastore": "LocalDS_0"}}).Draw(r, "origin").
			With(drawOptions(r, 0), some(r, oneOf("state", "poweredon", "poweredoff")))
		// A NIC can be disconnected only once the guest's customization has connected it.
		first["wait_for_customization"], first["skip_customization"] = first["state"] == "poweredon", first["state"] != "poweredon"
		run(first).Changed(t)
		run(first).Unchanged(t)

		second := drawOptions(r, 1).With(some(r, oneOf("state", "poweredon", "powered-off", "restarted", "suspended"), toggle("is_template")))
		s.Reset(nil)
		planned := run(second, lab.CheckMode)
		if writes := s.Writes(); len(writes) > 0 {
			r.Fatalf("check mode wrote: %v", writes)
		}
		done := run(second)
		for _, key := range []string{"failed", "changed", "op", "msg", "ops.#.[op,target]", "diff", "changes", "warnings"} {
			done.Expect(t, lab.Args{key: planned.Get(key).Value()})
		}
		// A running VM may refuse the second draw, but only before any write.
		if done.Get("failed").Bool() {
			done.Failed(t, "validate").Expect(t, lab.Args{"changed": false})
			second = second.With(lab.Args{"state": "poweredoff"})
			run(second).Changed(t)
		}
		if second["state"] != "restarted" {
			run(second).Unchanged(t)
		}
	})
}
