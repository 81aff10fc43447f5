package vmwareguestfind

import (
	"cmp"
	"errors"
	"strings"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
)

type options struct {
	Name            string  `option:"name" or:"uuid" excludes:"uuid" doc:"The VM's name."`
	UUID            vm.UUID `option:"uuid" doc:"The VM's BIOS UUID."`
	UseInstanceUUID bool    `option:"use_instance_uuid" default:"false" doc:"Read uuid as vCenter's instance UUID."`
	vsphere.Connection
}

// Validate refuses an empty name, which a template with an unset variable easily gives.
func (o *options) Validate() error {
	if strings.TrimSpace(o.Name) == "" && o.UUID == "" {
		return errors.New("one of name, uuid must not be empty")
	}
	return nil
}

// Subject names the VM in warnings and in the log.
func (o *options) Subject() string { return cmp.Or(string(o.UUID), o.Name) }
