package vcenterfolder

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/task"
)

// folderContents says of each object in a folder, at any depth, whether it is a VM that runs.
type folderContents map[vsphere.Ref]bool

// readContents reads all that a folder and its subfolders hold. It gives nil if the folder is gone.
func readContents(ctx context.Context, s *vsphere.Session, inv *inventory.Inventory, folder vsphere.Ref) (folderContents, error) {
	contents := folderContents{}
	err := s.Retrieve(ctx, func(object types.ObjectContent) error {
		inv.Load(s, object)
		contents[vsphere.Bare(object.Obj)] = slices.ContainsFunc(object.PropSet, func(property types.DynamicProperty) bool {
			return property.Val == types.VirtualMachinePowerStatePoweredOn
		})
		return nil
	}, inventory.Walk(folder, []inventory.Edge{inventory.Children, inventory.AppVMs, inventory.ChildApps},
		inventory.Placed(vsphere.KindEntity), vsphere.Properties(vsphere.KindVM, "parentVApp", "runtime.powerState"),
		vsphere.Properties(vsphere.KindVApp, "parentFolder")))
	if vsphere.IsGone(err) {
		return nil, nil
	}
	delete(contents, vsphere.Bare(folder))
	return contents, err
}

func planRemoval(s *vsphere.Session, want *options, at place) (plan.Plan, error) {
	if at.contents == nil {
		return plan.Plan{Warnings: at.warnings}, nil
	}
	folder, path := at.deepest.Ref, at.inv.Path(at.deepest)
	held := at.paths(func(ref vsphere.Ref) bool { return ref.Type != vsphere.KindFolder })
	if len(held) > 0 && !want.Force {
		return plan.Plan{}, fmt.Errorf("%s is not removed, since it holds %s. "+
			"Move that away, or give force: true to remove it from the inventory too", path, phrase.List(held))
	}
	if running := at.paths(func(ref vsphere.Ref) bool { return at.contents[ref] }); len(running) > 0 {
		return plan.Plan{}, fmt.Errorf("%s is not removed, since vSphere would stop half way at a VM that is running: %s",
			path, phrase.List(running))
	}
	var request any = &types.Destroy_Task{This: folder}
	if want.FolderType == typeVM {
		// Destroy_Task would delete the disks of a VM, even of one that was moved here a moment ago.
		request = &types.UnregisterAndDestroy_Task{This: folder}
	}
	return plan.Of(task.Write(s, want.TaskTimeout, folder, request, plan.Write{
		Op: "destroy", Target: path,
		Differences: plan.Removal(map[string]any{"path": path, "contents": at.paths(func(vsphere.Ref) bool { return true })}),
		Verify: func(ctx context.Context) (ansible.Effect, error) {
			switch left, err := readContents(ctx, s, inventory.New(), folder); {
			case left == nil:
				return ansible.FullEffect, nil
			case err != nil || len(left) >= len(at.contents):
				return ansible.NoEffect, err
			}
			return ansible.PartialEffect, nil
		},
		Recover: func(_ context.Context, err error) error {
			if vsphere.IsGone(err) && ansible.IsRefused(err) {
				// Someone else has just removed it.
				return nil
			}
			return err
		},
	})), nil
}

// paths lists those of the contents that are wanted, in order. It is never nil.
func (at *place) paths(wanted func(vsphere.Ref) bool) []string {
	paths := []string{}
	for _, ref := range lists.Keep(slices.Collect(maps.Keys(at.contents)), wanted) {
		path := ref.Value
		if entity := at.inv.Get(&ref); entity != nil {
			path = at.inv.Path(entity)
		}
		paths = append(paths, path)
	}
	slices.Sort(paths)
	return paths
}
