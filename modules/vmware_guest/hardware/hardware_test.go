package hardware_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest/hardware"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
	"settle/tests/lab/vspherelab/plantest"
)

func config() types.VirtualMachineConfigInfo {
	return types.VirtualMachineConfigInfo{
		Hardware: types.VirtualHardware{NumCPU: 2, NumCoresPerSocket: new(int32(2)), MemoryMB: 1024}, Firmware: "bios", Version: "vmx-13",
		MemoryHotAddEnabled: new(true), HotPlugMemoryLimit: 3072, HotPlugMemoryIncrementSize: 128,
	}
}

func TestPlan(t *testing.T) {
	type spec = types.VirtualMachineConfigSpec
	for name, c := range map[string]struct {
		want  hardware.Hardware
		power types.VirtualMachinePowerState
		spec  spec
		lines []string
	}{
		"nothing differs":     {want: hardware.Hardware{NumCPUs: new(int32(2)), SecureBoot: new(false)}, power: change.On},
		"more CPUs while off": {hardware.Hardware{NumCPUs: new(int32(4))}, change.Off, spec{NumCPUs: 4}, []string{"hardware.num_cpus: 2 to 4"}},
		"more CPUs without hot-add": {hardware.Hardware{NumCPUs: new(int32(4))}, change.On, spec{NumCPUs: 4},
			[]string{"hardware.num_cpus: 2 to 4", "refuse: hardware.num_cpus cannot change while the VM is powered on, since hotadd_cpu is off"}},
		"CPUs that fill no socket": {hardware.Hardware{NumCPUs: new(int32(3))}, change.Off, spec{NumCPUs: 3},
			[]string{"hardware.num_cpus: 2 to 3", "refuse: hardware.num_cpus (3) must be a multiple of num_cpu_cores_per_socket (2)"}},
		"hot-added memory": {hardware.Hardware{MemoryMB: new(int64(2048))}, change.On, spec{MemoryMB: 2048}, []string{"hardware.memory_mb: 1024 to 2048"}},
		"memory past the hot-add limit": {hardware.Hardware{MemoryMB: new(int64(4096))}, change.On, spec{MemoryMB: 4096},
			[]string{"hardware.memory_mb: 1024 to 4096", "refuse: hardware.memory_mb cannot change while the VM is powered on, since hot-add takes it only up to 3072"}},
		"secure boot on BIOS": {hardware.Hardware{SecureBoot: new(true)}, change.Off, spec{BootOptions: &types.VirtualMachineBootOptions{EfiSecureBootEnabled: new(true)}},
			[]string{"hardware.secure_boot: false to true", "refuse: hardware.secure_boot needs boot_firmware: efi"}},
		"shares make the level custom": {hardware.Hardware{CPUShares: new(int32(500))}, change.On,
			spec{CpuAllocation: &types.ResourceAllocationInfo{Shares: &types.SharesInfo{Level: "custom", Shares: 500}}},
			[]string{"hardware.cpu_shares_level: normal to custom", "hardware.cpu_shares: 0 to 500"}},
	} {
		t.Run(name, func(t *testing.T) {
			set := hardware.Plan(c.want, plantest.Target(config(), c.power))
			if diff := cmp.Diff(c.lines, plantest.Lines(set)) + cmp.Diff(c.spec, set.Spec); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestUpgrade(t *testing.T) {
	browser := vsphere.Ref{Type: "EnvironmentBrowser", Value: "1"}
	for name, c := range map[string]struct {
		typed  string
		cloned bool
		lines  []string
	}{
		"the same":         {typed: "vmx-13"},
		"the latest":       {typed: "Latest", lines: []string{"hardware.version: 13 to 19", "send UpgradeVM_Task"}},
		"lower":            {typed: "12", lines: []string{"refuse: hardware.version cannot go down from 13 to 12"}},
		"lower on a clone": {typed: "12", cloned: true, lines: []string{"warn: hardware.version stays 13, since it cannot go down to 12."}},
		"one that the host lacks": {typed: "21", lines: []string{
			"hardware.version: 13 to 21", "send UpgradeVM_Task", "refuse: hardware.version 21 is not one that cluster can upgrade to, which are [19]",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			var version hardware.Version
			if err := version.UnmarshalText([]byte(c.typed)); err != nil {
				t.Fatal(err)
			}
			target := plantest.Target(config(), change.Off)
			target.Placement.Compute = &inventory.Entity{Name: "cluster"}
			inventory.Browser.Set(target.Placement.Compute, browser)
			target.Versions = map[vsphere.Ref][]types.VirtualMachineConfigOptionDescriptor{browser: {{Key: "vmx-19", UpgradeSupported: true}}}
			if diff := cmp.Diff(c.lines, plantest.Lines(hardware.Upgrade(version, c.cloned, target))); diff != "" {
				t.Error(diff)
			}
		})
	}
}
