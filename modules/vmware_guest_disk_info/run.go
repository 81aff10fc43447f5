package vmwareguestdiskinfo

import (
	"context"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/disk"
)

func inform(_ context.Context, s *vsphere.Session, found vm.Found, _ *options, result *result) error {
	devices, err := found.Devices(s.Run.Warn)
	if err != nil {
		return err
	}
	result.Disks = disk.FactsOf(devices)
	return nil
}
