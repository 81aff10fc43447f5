package vmwaredatastoreinfo

import (
	"context"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/fleet"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/plain"
	"settle/pkg/vsphere/property"
	"settle/pkg/vsphere/tagging"
	"settle/pkg/vsphere/vm/settings"
)

func inform(ctx context.Context, s *vsphere.Session, want *options, result *result) error {
	layout, err := inventory.ReadDatastoreLayout(ctx, s)
	if err != nil {
		return err
	}
	want.Datacenter = inventory.DatacenterFor(s, strings.TrimSpace(want.Datacenter))
	chosen, err := choose(want, layout)
	if err != nil {
		return err
	}
	fleet.WarnOfGaps(layout, s.Run.Warn)
	refs := make([]vsphere.Ref, len(chosen))
	for i, datastore := range chosen {
		refs[i] = datastore.Ref
	}
	var described descriptions
	if want.Schema == schemaSummary {
		described, err = readSummaries(ctx, s.Run, s, want, layout, refs)
	} else {
		described, err = readProperties(ctx, s.Run, s, want, refs)
	}
	if err != nil {
		return err
	}
	if want.ShowTag {
		tags, err := tagging.OnObjects(ctx, s, refs)
		if err != nil {
			return err
		}
		for link, one := range described {
			one["tags"] = tagging.Details(tags[vsphere.Ref(link)])
		}
	}
	for _, ref := range refs {
		if one, exists := described[plain.Link(ref)]; exists {
			result.Datastores = append(result.Datastores, one)
		}
	}
	return nil
}

func warnOfUnusedOptions(run *ansible.Run, want *options, _ *result) error {
	for _, warning := range unusedOptions(want) {
		run.Warn("%s", warning)
	}
	return nil
}

type descriptions = map[plain.Link]map[string]any

func readSummaries(ctx context.Context, run *ansible.Run, s *vsphere.Session, want *options, layout *inventory.Layout, refs []vsphere.Ref) (descriptions, error) {
	listing := inventory.Listing{Objects: refs, Paths: map[string][]string{vsphere.KindDatastore: wantedPaths(want)}}
	described := descriptions{}
	var warnings fleet.Warnings
	err := plain.ListObjects(ctx, s, listing, func(link plain.Link, object plain.Object) {
		datastore := layout.Entities[vsphere.Ref(link)]
		if len(object.Withheld) > 0 {
			warnings.Add("These datastores are left out, since "+fleet.Unread(object.Withheld), fleet.Label(datastore.Name, link.Value))
			return
		}
		described[link] = summarize(want, object.Properties, layout.Parent(datastore))
	})
	warnings.Send(run.Warn)
	return described, err
}

func readProperties(ctx context.Context, run *ansible.Run, s *vsphere.Session, want *options, refs []vsphere.Ref) (descriptions, error) {
	links := make([]plain.Link, len(refs))
	for i, ref := range refs {
		links[i] = plain.Link(ref)
	}
	source := property.Source{Session: s, Warn: run.Warn, Screen: settings.NewScreen(nil)}
	described, err := datastoreKind().Select(ctx, source, links, want.Properties)
	for _, properties := range described {
		plain.UsePyVmomiNames(properties)
	}
	return described, err
}
