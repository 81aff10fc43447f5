package guest

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vmware/govmomi/vim25/types"
)

// Hardware is the hardware option.
type Hardware struct {
	NumCPUs        *int32 `option:"num_cpus" min:"1" doc:"The number of virtual CPUs. Needed for a new VM without a template."`
	CoresPerSocket *int32 `option:"num_cpu_cores_per_socket" min:"1" doc:"Cores in each socket. It must divide the number of CPUs."`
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

	Version        Version `option:"version" doc:"The virtual hardware version: a number, or latest for the newest that the host supports. It can only go up."`
	BootFirmware   string  `option:"boot_firmware" choices:"bios,efi" doc:"The firmware. An installed guest may not boot after a change."`
	SecureBoot     *bool   `option:"secure_boot" doc:"Boot only signed code. Needs EFI firmware."`
	NestedVirt     *bool   `option:"nested_virt" doc:"Let the guest run a hypervisor."`
	IOMMU          *bool   `option:"iommu" doc:"Give the guest a virtual IOMMU."`
	VBS            *bool   `option:"virt_based_security" doc:"Windows virtualization-based security. Needs nested_virt, secure_boot and iommu."`
	VPMC           *bool   `option:"vpmc_enabled" doc:"Show CPU performance counters to the guest."`
	MaxConnections *int32  `option:"max_connections" min:"-1" doc:"The most console sessions at one time."`
	SCSI           string  `option:"scsi" choices:"buslogic,lsilogic,lsilogicsas,paravirtual" doc:"The type of the first SCSI controller, when one is added. Left out, it is paravirtual."`
}

// Encryption is the encryption option.
type Encryption struct {
	VMotion string `option:"encrypted_vmotion" choices:"disabled,opportunistic,required" doc:"For vMotion."`
	FT      string `option:"encrypted_ft" choices:"disabled,opportunistic,required" doc:"For Fault Tolerance. Before vSphere 7.0 U2, required is refused and the others have no effect."`
}

// coldFlag plans a switch that needs the VM off. It returns the value for the spec, or nil.
func (p *planner) coldFlag(option string, wanted, current *bool) *bool {
	if !differs(p, option, wanted, isTrue(current)) {
		return nil
	}
	p.needOff(option)
	return wanted
}

// hotChange refuses a change to a VM that is not off, unless it runs and allows that.
func (p *planner) hotChange(option string, allowed *bool, switchName string) {
	if !isTrue(allowed) {
		p.needOffOr(option, ", since "+switchName+" is off")
	} else if p.power != powerOn {
		p.needOff(option)
	}
}

func (p *planner) processors() {
	want, now := &p.want.Hardware, &p.config.Hardware
	cpus, cores := valueOr(want.NumCPUs, now.NumCPU), valueOr(now.NumCoresPerSocket, 1)
	if differs(p, "hardware.num_cpus", want.NumCPUs, now.NumCPU) {
		p.spec.NumCPUs = cpus
		if cpus > now.NumCPU {
			p.hotChange("hardware.num_cpus", p.config.CpuHotAddEnabled, "hotadd_cpu")
		} else {
			p.hotChange("hardware.num_cpus", p.config.CpuHotRemoveEnabled, "hotremove_cpu")
		}
	}
	if differs(p, "hardware.num_cpu_cores_per_socket", want.CoresPerSocket, cores) {
		p.spec.NumCoresPerSocket, cores = want.CoresPerSocket, *want.CoresPerSocket
		p.needOff("hardware.num_cpu_cores_per_socket")
	}
	fixed := want.CoresPerSocket != nil || p.spec.NumCPUs != 0 && !isTrue(now.AutoCoresPerSocket)
	if fixed && cores > 0 && cpus%cores != 0 {
		p.refuse("hardware.num_cpus", "(%d) must be a multiple of num_cpu_cores_per_socket (%d)", cpus, cores)
	}
	p.spec.CpuHotAddEnabled = p.coldFlag("hardware.hotadd_cpu", want.HotAddCPU, p.config.CpuHotAddEnabled)
	p.spec.CpuHotRemoveEnabled = p.coldFlag("hardware.hotremove_cpu", want.HotRemoveCPU, p.config.CpuHotRemoveEnabled)
	p.spec.VPMCEnabled = p.coldFlag("hardware.vpmc_enabled", want.VPMC, p.config.VPMCEnabled)
	p.spec.NestedHVEnabled = p.coldFlag("hardware.nested_virt", want.NestedVirt, p.config.NestedHVEnabled)
}

func (p *planner) memory() {
	want, now := &p.want.Hardware, int64(p.config.Hardware.MemoryMB)
	if differs(p, "hardware.memory_mb", want.MemoryMB, now) {
		p.spec.MemoryMB = *want.MemoryMB
		if *want.MemoryMB > now {
			p.hotChange("hardware.memory_mb", p.config.MemoryHotAddEnabled, "hotadd_memory")
			p.checkHotAddedMemory(now, *want.MemoryMB)
		} else {
			p.needOffOr("hardware.memory_mb", ", since memory cannot be hot-removed")
		}
	}
	p.spec.MemoryHotAddEnabled = p.coldFlag("hardware.hotadd_memory", want.HotAddMemory, p.config.MemoryHotAddEnabled)
	if differs(p, "hardware.memory_reservation_lock", want.ReservationLock, isTrue(p.config.MemoryReservationLockedToMax)) {
		p.spec.MemoryReservationLockedToMax = want.ReservationLock
	}
}

// checkHotAddedMemory holds a running VM to the limit and the step that it reports.
func (p *planner) checkHotAddedMemory(now, wanted int64) {
	limit, increment := p.config.HotPlugMemoryLimit, p.config.HotPlugMemoryIncrementSize
	switch {
	case p.power != powerOn || !isTrue(p.config.MemoryHotAddEnabled):
	case limit > 0 && wanted > limit:
		p.needOffOr("hardware.memory_mb", fmt.Sprintf(", since hot-add takes it only up to %d", limit))
	case increment > 0 && (wanted-now)%increment != 0:
		p.needOffOr("hardware.memory_mb", fmt.Sprintf(", since hot-add raises it from %d only in steps of %d", now, increment))
	}
}

// platform plans firmware and the security features that build on it.
func (p *planner) platform() {
	want, flags := &p.want.Hardware, &p.config.Flags
	if differs(p, "hardware.boot_firmware", given(want.BootFirmware), p.config.Firmware) {
		p.spec.Firmware = want.BootFirmware
		p.needOff("hardware.boot_firmware")
	}
	secureNow := valueOr(p.config.BootOptions, types.VirtualMachineBootOptions{}).EfiSecureBootEnabled
	if secure := p.coldFlag("hardware.secure_boot", want.SecureBoot, secureNow); secure != nil {
		p.spec.BootOptions = &types.VirtualMachineBootOptions{EfiSecureBootEnabled: secure}
	}
	iommu, vbs := p.coldFlag("hardware.iommu", want.IOMMU, flags.VvtdEnabled), p.coldFlag("hardware.virt_based_security", want.VBS, flags.VbsEnabled)
	if iommu != nil || vbs != nil {
		p.spec.Flags = &types.VirtualMachineFlagInfo{VvtdEnabled: cmp.Or(iommu, flags.VvtdEnabled), VbsEnabled: cmp.Or(vbs, flags.VbsEnabled)}
	}
	if differs(p, "hardware.max_connections", want.MaxConnections, p.config.MaxMksConnections) {
		if p.spec.MaxMksConnections = *want.MaxConnections; *want.MaxConnections == 0 {
			// The typed field cannot carry a zero; this is the setting behind it.
			p.spec.ExtraConfig = append(p.spec.ExtraConfig, &types.OptionValue{Key: "RemoteDisplay.maxConnections", Value: "0"})
		}
	}

	secure := isTrue(cmp.Or(want.SecureBoot, secureNow))
	if secure && cmp.Or(want.BootFirmware, p.config.Firmware) != "efi" && (p.spec.BootOptions != nil || p.spec.Firmware != "") {
		p.refuse("hardware.secure_boot", "needs boot_firmware: efi")
	}
	supported := secure && isTrue(cmp.Or(want.IOMMU, flags.VvtdEnabled)) && isTrue(cmp.Or(want.NestedVirt, p.config.NestedHVEnabled))
	touched := p.spec.Flags != nil || p.spec.BootOptions != nil || p.spec.NestedHVEnabled != nil
	if isTrue(cmp.Or(want.VBS, flags.VbsEnabled)) && touched && !supported {
		p.refuse("hardware.virt_based_security", "needs nested_virt, secure_boot and iommu")
	}
}

func (p *planner) encryption() {
	want := p.want.Encryption
	if differs(p, "encryption.encrypted_vmotion", given(want.VMotion), p.config.MigrateEncryption) {
		p.spec.MigrateEncryption = want.VMotion
	}
	if want.FT != "" && p.seen.apiVersion.Before("7.0.2") {
		const reason = "needs vSphere 7.0 U2, and this server has the API version %s"
		if want.FT == "required" {
			p.refuse("encryption.encrypted_ft", reason, p.seen.apiVersion)
		} else {
			p.warn("encryption.encrypted_ft has no effect. It "+reason+".", p.seen.apiVersion)
		}
		return
	}
	const prefix = "ftEncryption"
	if differs(p, "encryption.encrypted_ft", given(want.FT), strings.ToLower(strings.TrimPrefix(p.config.FtEncryptionMode, prefix))) {
		p.spec.FtEncryptionMode = prefix + strings.ToUpper(want.FT[:1]) + want.FT[1:]
	}
}

func (p *planner) guestID() {
	wanted := p.want.GuestID
	if wanted == "" || strings.EqualFold(wanted, p.config.GuestId) {
		return
	}
	if p.origin == cloneSource {
		p.refuse("guest_id", "%s is not the template's, which is %s", wanted, p.config.GuestId)
		return
	}
	// An id that is not in the list is sent as it is: the server may be newer than the list.
	for _, known := range types.VirtualMachineGuestOsIdentifier("").Strings() {
		if strings.EqualFold(known, wanted) {
			wanted = known
		}
	}
	p.differ("guest_id", p.config.GuestId, wanted)
	p.needOff("guest_id")
	p.spec.GuestId = wanted
}
