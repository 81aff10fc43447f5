// Package vmlife takes VMs through their life with vmware_guest, on the simulator or on a real server,
// and checks each step through govmomi.
package vmlife

// Step is one task that changes something. Its texts are the inside of a YAML flow mapping, in which $NETWORK and $TEMPLATE
// stand for the site's, and $OWN/name for the path of one of the lifecycle's VMs.
type Step struct {
	Name string
	// VM is the one that the task is for.
	VM      string
	Options string
	// Want has the API's properties of the VM afterwards. Without it the VM must be gone.
	Want string
	// Renames is the VM's new name.
	Renames string
	// New says that the step makes the VM, and so is told where. Placed says that it is told the cluster or pool only.
	New, Placed bool
	// Repeats says that a second run would act again.
	Repeats bool
	// VCenter says that a standalone host cannot do it.
	VCenter bool
}

const (
	diskSizes = `'config.hardware.device.#(_vimtype=="VirtualDisk")#.capacityInKB'`
	nics      = `config.hardware.device.#(_vimtype=="VirtualVmxnet3")#`
	// A VM without an operating system would boot from the network, so its NICs stay disconnected.
	idleNIC = `{name: $NETWORK, start_connected: false, connected: false}`
)

// Steps is a life that is safe on a real server, and leaves no VM and no file.
func Steps() []Step {
	return []Step{
		{
			Name: "create", VM: "first", New: true,
			Options: `guest_id: debian11_64Guest, annotation: made, hardware: {num_cpus: 1, memory_mb: 512}, disk: [{size_mb: 64, type: thin}],
				cdrom: [{controller_number: 0, unit_number: 0, type: none}], advanced_settings: [{key: settle.step, value: create}]`,
			Want: `config.guestId: debian11_64Guest, config.annotation: made, config.hardware.memoryMB: 512, runtime.powerState: poweredOff, ` + diskSizes + `: [65536]`,
		},
		{
			Name: "reconfigure", VM: "first",
			Options: `annotation: changed, hardware: {num_cpus: 2, memory_mb: 1024, hotadd_cpu: true, hotadd_memory: true, cpu_limit: 2000},
				disk: [{size_mb: 128}, {size_mb: 128, type: thin}], advanced_settings: [{key: settle.step, value: reconfigure}]`,
			Want: `config.annotation: changed, config.hardware.numCPU: 2, config.hardware.memoryMB: 1024, config.cpuAllocation.limit: 2000,
				'config.extraConfig.#(key=="settle.step").value': reconfigure, ` + diskSizes + `: [131072, 131072]`,
		},
		{Name: "clear the notes", VM: "first", Options: `annotation: ""`, Want: `config.annotation: null`},
		{Name: "add a NIC", VM: "first", Options: `networks: [` + idleNIC + `]`, Want: `'` + nics + `.connectable.startConnected': [false]`},
		{Name: "power on", VM: "first", Options: `state: poweredon`, Want: `runtime.powerState: poweredOn`},
		{
			Name: "add a CPU and memory while it runs", VM: "first", Options: `hardware: {num_cpus: 3, memory_mb: 1280}`,
			Want: `runtime.powerState: poweredOn, config.hardware.numCPU: 3, config.hardware.memoryMB: 1280`,
		},
		{Name: "reset", VM: "first", Options: `state: restarted`, Want: `runtime.powerState: poweredOn`, Repeats: true},
		{Name: "suspend", VM: "first", Options: `state: suspended`, Want: `runtime.powerState: suspended`},
		{Name: "resume", VM: "first", Options: `state: poweredon, force: true`, Want: `runtime.powerState: poweredOn`},
		{
			Name: "power off and shrink", VM: "first", Options: `state: poweredoff, reconfigure: true, hardware: {num_cpus: 1, memory_mb: 512}`,
			Want: `runtime.powerState: poweredOff, config.hardware.numCPU: 1, config.hardware.memoryMB: 512`,
		},
		{Name: "mark as a template", VM: "first", Options: `is_template: true`, Want: `config.template: true`, VCenter: true},
		{
			Name: "clone the template", VM: "second", New: true, VCenter: true,
			Options: `template: $OWN/first, annotation: cloned, hardware: {num_cpus: 2}, disk: [{size_mb: 256}, {size_mb: 256}]`,
			Want:    `config.template: false, config.annotation: cloned, config.hardware.numCPU: 2, config.cpuHotAddEnabled: true, ` + diskSizes + `: [262144, 262144]`,
		},
		{Name: "rename", VM: "second", Renames: "50% off", Want: `name: 50%25 off`, VCenter: true},
		{Name: "destroy the clone", VM: "50% off", Options: `state: absent`, VCenter: true},
		{Name: "mark as a VM", VM: "first", Placed: true, Options: `is_template: false`, Want: `config.template: false`, VCenter: true},
		{
			Name: "clone, customize and boot", VM: "customized", New: true, VCenter: true,
			Options: `template: $TEMPLATE, state: poweredon, reconfigure: true, wait_for_customization: true, wait_for_ip_address: true,
				networks: [{name: $NETWORK, ip: 192.0.2.10/24, start_connected: true}], customization: {hostname: settle-test, domain: example.com}`,
			Want: `runtime.powerState: poweredOn, guest.ipAddress: 192.0.2.10, 'config.hardware.device.#(macAddress).connectable.connected': true`,
		},
		{Name: "destroy it while it runs", VM: "customized", Options: `state: absent, force: true`, VCenter: true},
		{Name: "destroy", VM: "first", Options: `state: absent`},
	}
}
