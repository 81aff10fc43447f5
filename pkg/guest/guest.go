// Package guest forwards the names that it had before its modules moved.
//
// Deprecated: Use settle/pkg/vsphere/guest and settle/pkg/vsphere/guestinfo.
package guest

import (
	"settle/pkg/vsphere/guest"
	"settle/pkg/vsphere/guestinfo"
)

// The modules.
var (
	Module     = guest.Module
	InfoModule = guestinfo.Module
)

// The types of their options and results.
//
//nolint:revive // Each is documented where it is declared.
type (
	CDROM         = guest.CDROM
	CustomValue   = guest.CustomValue
	Customization = guest.Customization
	DatastorePath = guest.DatastorePath
	Disk          = guest.Disk
	Drift         = guest.Drift
	Encryption    = guest.Encryption
	Hardware      = guest.Hardware
	Identity      = guest.Identity
	Instance      = guest.Instance
	MAC           = guest.MAC
	NVDIMM        = guest.NVDIMM
	Network       = guest.Network
	Options       = guest.Options
	Result        = guest.Result
	Setting       = guest.Setting
	Size          = guest.Size
	UUID          = guest.UUID
	VAppProperty  = guest.VAppProperty
	Version       = guest.Version

	InfoOptions = guestinfo.Options
	InfoResult  = guestinfo.Result
)
