package vmwarevminventory

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/listing"
	"settle/pkg/vsphere/plain"
	"settle/pkg/vsphere/tagging"
	"settle/pkg/vsphere/vm/settings"
)

// reading is one run, and what it has gathered.
type reading struct {
	want     *options
	session  *vsphere.Session
	layout   listing.Layout
	screen   *settings.Screen
	follower *follower
	warnings listing.Warnings
	machines []*machine
	// err is the first that a visit to a VM met.
	err error
}

func inform(ctx context.Context, s *vsphere.Session, want *options, result *result) error {
	r := &reading{want: want, session: s}
	var err error
	if r.layout, err = listing.ReadLayout(ctx, s); err != nil {
		return err
	}
	r.screen = settings.NewScreen(r.layout.Fields)
	r.follower = newFollower(r.screen)
	containers, unmatched := narrow(r.layout, r.layout.Everywhere(), want.scopes)
	if len(unmatched) > 0 && want.Strict {
		return fmt.Errorf("resources: there is no %s", phrase.List(unmatched))
	}
	if len(unmatched) > 0 {
		s.Run.Warn("resources: there is no %s.", phrase.List(unmatched))
	}
	query := listing.Query{Holders: r.layout.Holders(containers), Paths: map[string][]string{vsphere.KindVM: want.plan.asked}}
	if err := plain.ListObjects(ctx, s, query, r.visit); err != nil || r.err != nil {
		return cmp.Or(err, r.err)
	}
	if err := r.complete(ctx); err != nil {
		return err
	}
	r.warnings.Send(s.Run.Warn)
	listing.WarnOfGaps(r.layout.Inventory, s.Run.Warn)
	result.VMs = r.machines
	return nil
}

func (r *reading) visit(link plain.Link, object plain.Object) {
	for _, err := range object.Withheld {
		if vsphere.IsFault(err, "InvalidProperty") {
			r.err = err
		}
	}
	name, _ := object.Properties["name"].(string)
	vm := &machine{Label: listing.Label(name, link.Value), ref: vsphere.Ref(link)}
	if reason := reasonToSkip(object); reason != "" {
		r.warnings.Add("These VMs are left out, since "+reason, vm.Label)
		return
	}
	if len(object.Withheld) > 0 {
		r.warnings.Add("These VMs lack some variables, since "+listing.Unread(object.Withheld), vm.Label)
	}
	variables := r.variablesOf(vm, object)
	parent, _ := cmp.Or(object.Properties["parent"], object.Properties["parentVApp"]).(plain.Link)
	vm.parent = vsphere.Ref(parent)
	for _, subproperty := range r.want.plan.subproperties {
		if value := valueAt(object, subproperty.property); value != nil {
			vm.later = append(vm.later, variable{subproperty.path, r.follower.follow(value, subproperty)})
		}
	}
	var err error
	vm.Variables, err = json.Marshal(variables)
	r.machines, r.err = append(r.machines, vm), cmp.Or(r.err, err)
}

// complete adds the variables that come from other objects.
func (r *reading) complete(ctx context.Context) (err error) {
	if err := r.follower.finish(ctx, r.session, &r.warnings); err != nil {
		return err
	}
	if r.want.WithPath {
		if err := r.addPaths(ctx); err != nil {
			return err
		}
	}
	if r.want.WithTags {
		if err := r.addTags(ctx); err != nil {
			return err
		}
	}
	for _, vm := range r.machines {
		if len(vm.later) == 0 {
			continue
		}
		variables := branchOf(vm.Variables)
		for _, added := range vm.later {
			r.add(vm, variables, added)
		}
		if vm.Variables, err = json.Marshal(variables); err != nil {
			return err
		}
		vm.later = nil
	}
	return nil
}

func (r *reading) addTags(ctx context.Context) error {
	tags, err := tagging.OnObjects(ctx, r.session, lists.Map(r.machines, func(vm *machine) vsphere.Ref { return vm.ref }))
	for _, vm := range r.machines {
		vm.later = append(vm.later, tagVariables(tags[vm.ref])...)
	}
	return err
}

// addPaths starts each path with the root folder's name, as community.vmware does.
func (r *reading) addPaths(ctx context.Context) error {
	parents := lists.Map(r.machines, func(vm *machine) vsphere.Ref { return vm.parent })
	if err := r.layout.Cover(ctx, r.session, parents); err != nil {
		return err
	}
	for _, vm := range r.machines {
		folder := r.layout.Placed(vm.parent)
		if folder == nil {
			r.warnings.Add("These VMs have no path, since a folder above them could not be read", vm.Label)
			continue
		}
		names := append([]string{r.layout.Get(&r.layout.Root).Name}, r.layout.Segments(folder)...)
		vm.later = append(vm.later, variable{"path", strings.Join(names, "/")})
	}
	return nil
}
