package vmwaredatastoreinfo

import (
	"context"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/fleet"
	"settle/pkg/vsphere/property"
	"settle/pkg/vsphere/tagging"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/settings"
)

func inform(ctx context.Context, run *ansible.Run, want *options, result *result) error {
	for _, warning := range unusedOptions(want) {
		run.Warn("%s", warning)
	}
	client, err := vsphere.Connect(ctx, want.Connection)
	if err != nil {
		return err
	}
	defer client.Close(ctx)
	run.Step(ansible.OpLookup)
	layout, err := client.ReadDatastoreLayout(ctx)
	if err != nil {
		return err
	}
	want.Datacenter = vm.DatacenterFor(client, strings.TrimSpace(want.Datacenter), run.Warn)
	chosen, err := choose(want, layout)
	if err != nil {
		return err
	}
	fleet.WarnOfGaps(layout, run.Warn)
	refs := make([]vsphere.Ref, len(chosen))
	for i, datastore := range chosen {
		refs[i] = datastore.Ref
	}
	var described descriptions
	if want.Schema == schemaSummary {
		described, err = readSummaries(ctx, run, client, want, layout, refs)
	} else {
		described, err = readProperties(ctx, run, client, want, refs)
	}
	if err != nil {
		return err
	}
	if want.ShowTag {
		tags, err := tagging.OnObjects(ctx, client, refs)
		if err != nil {
			return err
		}
		for link, one := range described {
			one["tags"] = tagging.Details(tags[vsphere.Ref(link)])
		}
	}
	for _, ref := range refs {
		if one, exists := described[vsphere.Link(ref)]; exists {
			result.Datastores = append(result.Datastores, one)
		}
	}
	return nil
}

type descriptions = map[vsphere.Link]map[string]any

func readSummaries(ctx context.Context, run *ansible.Run, client *vsphere.Client, want *options, layout *vsphere.Layout, refs []vsphere.Ref) (descriptions, error) {
	listing := vsphere.Listing{Objects: refs, Paths: map[string][]string{vsphere.KindDatastore: wantedPaths(want)}}
	described := descriptions{}
	var warnings fleet.Warnings
	err := client.ListObjects(ctx, listing, func(link vsphere.Link, object vsphere.Object) {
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

func readProperties(ctx context.Context, run *ansible.Run, client *vsphere.Client, want *options, refs []vsphere.Ref) (descriptions, error) {
	links := make([]vsphere.Link, len(refs))
	for i, ref := range refs {
		links[i] = vsphere.Link(ref)
	}
	source := property.Source{Client: client, Warn: run.Warn, Screen: settings.NewScreen(nil)}
	described, err := datastoreKind().Select(ctx, source, links, want.Properties)
	for _, properties := range described {
		vsphere.UsePyVmomiNames(properties)
	}
	return described, err
}
