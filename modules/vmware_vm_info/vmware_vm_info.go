// Package vmwarevminfo is vmware_vm_info.
package vmwarevminfo

import (
	"context"
	"fmt"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/runlog"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/listing"
	"settle/pkg/vsphere/tagging"
	"settle/pkg/vsphere/vm/settings"
)

type options struct {
	Type   string `option:"vm_type" default:"all" choices:"all,vm,template" doc:"Whether to list VMs, templates or both."`
	Folder string `option:"folder" doc:"List only what is in or below this inventory path, such as /DC1/vm/prod. It may also be that of a datacenter, cluster, host, pool or vApp."`
	Name   string `option:"vm_name" doc:"List only the VM of this name, which must exist. If several have it, all are listed, with a warning."`

	ShowAllocated  bool `option:"show_allocated" default:"false" doc:"Return allocated."`
	ShowAttribute  bool `option:"show_attribute" default:"false" doc:"Return attributes."`
	ShowCluster    bool `option:"show_cluster" default:"true" doc:"Return cluster."`
	ShowDatacenter bool `option:"show_datacenter" default:"true" doc:"Return datacenter."`
	ShowDatastore  bool `option:"show_datastore" default:"true" doc:"Return datastore_url."`
	ShowHost       bool `option:"show_esxi_hostname" default:"true" doc:"Return esxi_hostname."`
	ShowFolder     bool `option:"show_folder" default:"true" doc:"Return folder."`
	ShowMAC        bool `option:"show_mac_address" default:"true" doc:"Return mac_address. This and show_allocated read every device, which is most of a reply."`
	ShowNet        bool `option:"show_net" default:"true" doc:"Return vm_network."`
	ShowPool       bool `option:"show_resource_pool" default:"true" doc:"Return resource_pool."`
	ShowTag        bool `option:"show_tag" default:"false" doc:"Return tags. It needs vCenter."`
	vsphere.Connection
}

// Subject names the VM, if the task is about one.
func (o *options) Subject() string { return o.Name }

type result struct {
	VirtualMachines []*summary `json:"virtual_machines" doc:"The VMs and templates. What a show option turns off is null or empty."`
}

// Module is vmware_vm_info.
var Module = vsphere.Define(docs, inform)

// progressStep is how many VMs are read between two reports of progress.
const progressStep = 1000

func inform(ctx context.Context, s *vsphere.Session, want *options, result *result) error {
	layout, err := listing.ReadLayout(ctx, s)
	if err != nil {
		return err
	}
	query, err := queryFor(ctx, s, want, layout)
	if err != nil {
		return err
	}
	var listed []*summary
	var parents []vsphere.Ref
	var warnings listing.Warnings
	screen := settings.NewScreen(layout.Fields)
	err = listing.VMs(ctx, s, query, wantedPaths(want), func(found *vsphere.VM, withheld map[string]error) {
		one := summarize(want, screen, found)
		if problem := problemOf(found, withheld); problem != "" {
			warnings.Add(problem, one.label())
		}
		if !isWanted(want, found) {
			return
		}
		listed, parents = append(listed, one), append(parents, one.parent)
		if len(listed)%progressStep == 0 {
			runlog.State(ctx, fmt.Sprintf("%d VMs read", len(listed)))
		}
	})
	if err != nil {
		return err
	}
	if err := layout.Cover(ctx, s, parents); err != nil {
		return err
	}
	for _, one := range listed {
		if unknown := one.place(want, layout); len(unknown) > 0 {
			warnings.Add("These VMs have null for "+strings.Join(unknown, ", ")+", which this user cannot read", one.label())
		}
	}
	if want.ShowTag {
		if err := addTags(ctx, s, listed); err != nil {
			return err
		}
	}
	warnings.Send(s.Run.Warn)
	listing.WarnOfGaps(layout.Inventory, s.Run.Warn)
	result.VirtualMachines = listed
	return nil
}

func addTags(ctx context.Context, s *vsphere.Session, listed []*summary) error {
	refs := lists.Map(listed, func(one *summary) vsphere.Ref { return vsphere.Ref{Type: vsphere.KindVM, Value: one.MOID} })
	tags, err := tagging.OnObjects(ctx, s, refs)
	for i, one := range listed {
		one.Tags = tagging.Details(tags[refs[i]])
	}
	return err
}

// queryFor reads the VMs' names first if only one name is wanted, so that the rest is read of that VM alone.
func queryFor(ctx context.Context, s *vsphere.Session, want *options, layout listing.Layout) (listing.Query, error) {
	containers, err := containersAt(layout, want.Folder)
	if err != nil || want.Name == "" {
		return listing.Query{Holders: layout.Holders(containers)}, err
	}
	namesakes, err := listing.Named(ctx, s, layout.Holders(containers), want.Name)
	if err != nil && want.Folder != "" {
		err = fmt.Errorf("in the folder %s, %w", want.Folder, err)
	}
	if len(namesakes) > 1 {
		s.Run.Warn("%d VMs have the name %s, and all are listed. Say which with folder.", len(namesakes), want.Name)
	}
	return listing.Query{Objects: lists.Map(namesakes, func(found *vsphere.VM) vsphere.Ref { return found.Self })}, err
}
