package guest

import (
	"settle/pkg/vsphere/internal/customize"
	"settle/pkg/vsphere/internal/hardware"
	"settle/pkg/vsphere/internal/nic"
	"settle/pkg/vsphere/internal/settings"
	"settle/pkg/vsphere/internal/storage"
	"settle/pkg/vsphere/internal/vm"
)

// The types within Options and Result. Each is declared beside the code that plans it.
//
//nolint:revive // Each is documented where it is declared.
type (
	Identity      = vm.Identity
	UUID          = vm.UUID
	Instance      = vm.Instance
	Hardware      = hardware.Hardware
	Encryption    = hardware.Encryption
	Version       = hardware.Version
	Disk          = storage.Disk
	Size          = storage.Size
	DatastorePath = storage.DatastorePath
	CDROM         = storage.CDROM
	NVDIMM        = storage.NVDIMM
	Network       = nic.Network
	MAC           = nic.MAC
	Setting       = settings.Setting
	CustomValue   = settings.CustomValue
	VAppProperty  = settings.VAppProperty
	Customization = customize.Customization
)
