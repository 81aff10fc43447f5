// Package vmwareguestfind is vmware_guest_find.
package vmwareguestfind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/listing"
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

type result struct {
	Folders []string `json:"folders,omitempty" returned:"when a VM matches" doc:"The path of the folder of each VM that matches, such as /DC1/vm/prod. For a VM in a vApp it ends in the vApp."`
}

// Module is vmware_guest_find.
var Module = vsphere.Define(docs, inform)

func inform(ctx context.Context, s *vsphere.Session, want *options, result *result) error {
	layout, err := listing.ReadLayout(ctx, s)
	if err != nil {
		return err
	}
	var found []*vsphere.VM
	if want.UUID == "" {
		found, err = listing.Named(ctx, s, layout.Holders(layout.Everywhere()), want.Name)
	} else {
		found, err = withUUID(ctx, s, want)
	}
	if err != nil {
		return vm.ExcuseMissing(s.Run, err)
	}
	parents := lists.Map(found, listing.ParentOf)
	if err := layout.Cover(ctx, s, parents); err != nil {
		return err
	}
	result.Folders, err = foldersOf(layout, parents)
	return err
}

func withUUID(ctx context.Context, s *vsphere.Session, want *options) (found []*vsphere.VM, err error) {
	refs, err := vm.WithUUID(ctx, s, want.UUID, want.UseInstanceUUID)
	if err != nil {
		return nil, err
	}
	err = listing.VMs(ctx, s, listing.Query{Objects: refs}, listing.PlacePaths(), func(one *vsphere.VM, _ map[string]error) {
		found = append(found, one)
	})
	if err == nil && len(found) == 0 {
		err = ansible.Missing(fmt.Errorf("the VM %s does not exist", want.UUID))
	}
	return found, err
}

// foldersOf fails for a folder that was not read whole, since a part of a path could name another folder.
func foldersOf(layout listing.Layout, parents []vsphere.Ref) (paths []string, err error) {
	for _, parent := range parents {
		folder := layout.Placed(parent)
		if folder == nil {
			return nil, fmt.Errorf("the VM exists, but the path of its folder cannot be read%s",
				layout.Unreadable(vsphere.KindFolder, vsphere.KindVApp, vsphere.KindDatacenter))
		}
		paths = append(paths, layout.Path(folder))
	}
	return paths, nil
}
