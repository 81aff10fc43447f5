// Package vmwareguestdiskinfo is vmware_guest_disk_info.
package vmwareguestdiskinfo

import (
	"context"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/disk"
)

type result struct {
	Disks disk.Facts `json:"guest_disk_info,omitzero" returned:"on success" doc:"Each disk under its position, from '0'. It has key, label, summary, capacity_in_kb, capacity_in_bytes, unit_number, controller_key, controller_type, controller_bus_number, iolimit_limit, iolimit_shares_level, iolimit_shares_limit, shares_level, shares_limit, backing_type, backing_filename, backing_datastore, backing_uuid, backing_sharing, backing_writethrough, backing_diskmode and backing_disk_mode. A plain disk adds backing_thinprovisioned and backing_eagerlyscrub, an RDM backing_devicename, backing_lunuuid and backing_compatibility_mode, and one in persistent memory backing_volumeuuid."`
}

// Module is vmware_guest_disk_info.
var Module = vm.Define(docs, inform)

type options struct {
	vm.Identity
	vsphere.Connection
}

func inform(_ context.Context, s *vsphere.Session, found vm.Found, _ *options, result *result) error {
	devices, err := found.Devices(s.Run.Warn)
	if err != nil {
		return err
	}
	result.Disks = disk.FactsOf(devices)
	return nil
}
