package vmwarevminfo

import (
	"context"
	"fmt"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/runlog"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/fleet"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/tagging"
	"settle/pkg/vsphere/vm/settings"
)

// progressStep is how many VMs are read between two reports of progress.
const progressStep = 1000

func inform(ctx context.Context, s *vsphere.Session, want *options, result *result) error {
	layout, err := inventory.ReadVMLayout(ctx, s)
	if err != nil {
		return err
	}
	listing, err := listingFor(ctx, s.Run, s, want, layout)
	if err != nil {
		return err
	}
	var listed []*summary
	var parents []vsphere.Ref
	var warnings fleet.Warnings
	screen := settings.NewScreen(layout.Fields)
	err = inventory.ListVMs(ctx, s, listing, func(found *vsphere.VM, withheld map[string]error) {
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
	if layout, err = fleet.Covering(ctx, s, layout, parents); err != nil {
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
	fleet.WarnOfGaps(layout, s.Run.Warn)
	result.VirtualMachines = listed
	return nil
}

func addTags(ctx context.Context, s *vsphere.Session, listed []*summary) error {
	refs := make([]vsphere.Ref, len(listed))
	for i, one := range listed {
		refs[i] = vsphere.Ref{Type: vsphere.KindVM, Value: one.MOID}
	}
	tags, err := tagging.OnObjects(ctx, s, refs)
	for i, one := range listed {
		one.Tags = tagging.Details(tags[refs[i]])
	}
	return err
}

// listingFor reads the VMs' names first if only one name is wanted, so that the rest is read of that VM alone.
func listingFor(ctx context.Context, run *ansible.Run, s *vsphere.Session, want *options, layout *inventory.Layout) (inventory.Listing, error) {
	listing := inventory.Listing{Paths: map[string][]string{vsphere.KindVM: wantedPaths(want)}}
	containers, err := containersAt(layout, want.Folder)
	if err != nil {
		return listing, err
	}
	holders := fleet.Holders(layout, containers)
	if want.Name == "" {
		listing.Holders = holders
		return listing, nil
	}
	namesakes, err := fleet.Named(ctx, s, holders, want.Name, run.Warn)
	if err != nil && want.Folder != "" {
		return listing, fmt.Errorf("in the folder %s, %w", want.Folder, err)
	}
	for _, found := range namesakes {
		listing.Objects = append(listing.Objects, found.Self)
	}
	if len(namesakes) > 1 {
		run.Warn("%d VMs have the name %s, and all are listed. Say which with folder.", len(namesakes), want.Name)
	}
	return listing, err
}
