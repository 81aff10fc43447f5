package nova

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Device is what a server's flavor asks for that may keep nova from migrating it. Most servers have none.
type Device struct {
	Name  string
	Limit Limit
}

// Limit is how far a device keeps a server from moving.
type Limit int

// MayNotGoLive depends on nova's configuration, which its API does not show.
const (
	NoLimit Limit = iota
	MayNotGoLive
	NeverLive
	NeverMigrates
)

func deviceOf(specs gjson.Result) Device {
	// These are the words that nova takes for true.
	encrypted := slices.Contains([]string{"1", "t", "true", "on", "y", "yes"}, strings.ToLower(specs.Get("hw:mem_encryption").String()))
	switch {
	case specs.Get("accel:device_profile").Exists():
		return Device{"an accelerator", NeverMigrates}
	case specs.Get("hw:tpm_version").Exists() && specs.Get("hw:tpm_secret_security").Str != "host":
		return Device{"a virtual TPM", NeverLive}
	case encrypted:
		return Device{"encrypted memory", NeverLive}
	case specs.Get("hw:pmem").Exists():
		return Device{"persistent memory", NeverLive}
	case specs.Get("pci_passthrough:alias").Exists():
		return Device{"a PCI device", MayNotGoLive}
	case specs.Get("resources:VGPU").Int() > 0:
		return Device{"a virtual GPU", MayNotGoLive}
	}
	return Device{}
}
