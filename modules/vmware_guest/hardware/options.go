// Package hardware plans processors, memory, persistent memory, firmware, encryption and the hardware version.
package hardware

// Hardware is the hardware option.
type Hardware struct {
	NumCPUs        *int32 `option:"num_cpus" min:"1" doc:"The number of virtual CPUs. Needed for a new VM without a template."`
	CoresPerSocket *int32 `option:"num_cpu_cores_per_socket" min:"1" doc:"Cores in each socket. It must divide the number of CPUs. A VM that picks its own at power-on, as vSphere 8 allows, gets this number once it is off."`
	HotAddCPU      *bool  `option:"hotadd_cpu" doc:"Allow adding CPUs while the VM runs."`
	HotRemoveCPU   *bool  `option:"hotremove_cpu" doc:"Allow removing CPUs while the VM runs."`
	CPULimit       *int64 `option:"cpu_limit" min:"-1" doc:"The most CPU that the VM may use, in MHz. -1 is no limit."`
	CPUReservation *int64 `option:"cpu_reservation" min:"0" doc:"CPU that is set aside for the VM, in MHz."`
	CPUSharesLevel string `option:"cpu_shares_level" choices:"low,normal,high,custom" doc:"The VM's claim on contended CPU."`
	CPUShares      *int32 `option:"cpu_shares" min:"0" doc:"That claim as a number, which makes the level custom."`

	MemoryMB          *int64 `option:"memory_mb" min:"1" doc:"Memory in MiB. Needed for a new VM without a template."`
	HotAddMemory      *bool  `option:"hotadd_memory" doc:"Allow adding memory while the VM runs."`
	MemoryLimit       *int64 `option:"mem_limit" min:"-1" doc:"The most host memory that the VM may use, in MiB. -1 is no limit."`
	MemoryReservation *int64 `option:"mem_reservation" aliases:"memory_reservation" min:"0" doc:"Memory that is set aside for the VM, in MiB."`
	ReservationLock   *bool  `option:"memory_reservation_lock" doc:"Always reserve all of the VM's memory."`
	MemorySharesLevel string `option:"mem_shares_level" choices:"low,normal,high,custom" doc:"The VM's claim on contended memory."`
	MemoryShares      *int32 `option:"mem_shares" min:"0" doc:"That claim as a number, which makes the level custom."`

	Version             Version `option:"version" doc:"The virtual hardware version: a number, or latest for the newest that the host supports. It can only go up."`
	BootFirmware        string  `option:"boot_firmware" choices:"bios,efi" doc:"The firmware. An installed guest may not boot after a change, so on a clone or a VM with a disk that needs allow_firmware_change."`
	AllowFirmwareChange bool    `option:"allow_firmware_change" default:"false" doc:"Let boot_firmware differ from that of the template, or of an existing VM that has a disk."`
	SecureBoot          *bool   `option:"secure_boot" doc:"Boot only signed code. Needs EFI firmware."`
	NestedVirt          *bool   `option:"nested_virt" doc:"Let the guest run a hypervisor."`
	IOMMU               *bool   `option:"iommu" doc:"Give the guest a virtual IOMMU."`
	VBS                 *bool   `option:"virt_based_security" doc:"Windows virtualization-based security. Needs nested_virt, secure_boot and iommu."`
	VPMC                *bool   `option:"vpmc_enabled" doc:"Show CPU performance counters to the guest."`
	MaxConnections      *int32  `option:"max_connections" min:"-1" doc:"The most console sessions at one time."`
	SCSI                string  `option:"scsi" choices:"buslogic,lsilogic,lsilogicsas,paravirtual" doc:"The type of the first SCSI controller, when one is added. Left out, it is paravirtual."`
}

// Encryption is the encryption option.
type Encryption struct {
	VMotion string `option:"encrypted_vmotion" choices:"disabled,opportunistic,required" doc:"For vMotion."`
	FT      string `option:"encrypted_ft" choices:"disabled,opportunistic,required" doc:"For Fault Tolerance. Before vSphere 7.0 U2, required is refused and the others have no effect."`
}
