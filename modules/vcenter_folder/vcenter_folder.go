// Package vcenterfolder is vcenter_folder.
package vcenterfolder

import (
	"context"
	"fmt"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// Module is vcenter_folder.
var Module = vsphere.Define(docs, manage)

type result struct {
	Result outcome `json:"result" doc:"The folder. It is empty for state absent."`
}

type outcome struct {
	Path string `json:"path,omitempty" returned:"for state present" doc:"The folder's inventory path."`
	Msg  string `json:"msg,omitempty" returned:"for state present" doc:"Whether the folder was there or is new, in words."`
}

func manage(ctx context.Context, s *vsphere.Session, want *options, out *result) error {
	read := func(ctx context.Context) (place, error) {
		at, err := find(ctx, s, want)
		if err == nil && want.State == stateAbsent && len(at.missing) == 0 {
			at.contents, err = readContents(ctx, s, at.inv, at.deepest.Ref)
		}
		return at, err
	}
	return plan.Converge(ctx, s.Run, read, func(at place) (plan.Plan, error) {
		if want.State == stateAbsent {
			return planRemoval(s, want, at)
		}
		return planCreation(s, at, out), nil
	})
}

// find tries the likely path first, which costs the same however many folders there are.
func find(ctx context.Context, s *vsphere.Session, want *options) (at place, err error) {
	ref, err := inventory.AtPath(ctx, s, want.likelyPath())
	if err != nil {
		return at, err
	}
	if !s.IsVCenter() {
		return at, ansible.Failf(ansible.OpValidate, "folders need vCenter, and hostname is a standalone host")
	}
	if ref != nil && ref.Type == vsphere.KindFolder {
		inv := inventory.New()
		if err := inv.ReadAncestors(ctx, s, *ref); err != nil && !vsphere.IsGone(err) {
			return at, err
		}
		// vCenter ignores letter case in a path, and a name does not.
		if at, err := locate(want, inv); err == nil && len(at.missing) == 0 {
			return at, nil
		}
	}
	inv := inventory.New()
	tree := inventory.Edge{Kind: vsphere.KindDatacenter, Path: want.FolderType + "Folder"}
	if err := inv.Scan(ctx, s, inventory.Scan{Trees: []inventory.Edge{tree}}); err != nil {
		return at, err
	}
	at, err = locate(want, inv)
	return at, ansible.Fail(ansible.OpValidate, err)
}

func planCreation(s *vsphere.Session, at place, out *result) plan.Plan {
	parent, path := at.deepest.Ref, at.inv.Path(at.deepest)
	if len(at.missing) == 0 {
		out.Result = outcome{Path: path, Msg: "The folder is there already."}
	}
	planned := plan.Plan{Missing: at.noParent}
	for i, name := range at.missing {
		path += "/" + name
		if i < at.ofParent {
			continue
		}
		write := create(s, &parent, name, path)
		if i == len(at.missing)-1 {
			write.Differences = plan.Creation(map[string]any{"path": path})
			write.Made = func(context.Context) { out.Result = outcome{Path: path, Msg: "The folder is new."} }
		}
		planned.Writes = append(planned.Writes, write)
	}
	return planned
}

// create makes a folder in parent, and then leaves it there as the parent of the next.
// It also takes the folder that another run has just made.
func create(s *vsphere.Session, parent *vsphere.Ref, name, path string) plan.Write {
	return plan.Write{
		Op: "create", Target: path,
		Do: func(ctx context.Context) error {
			made, err := vsphere.Write[vsphere.Ref](ctx, s, &types.CreateFolder{This: *parent, Name: name})
			if err == nil {
				*parent = vsphere.Bare(made)
			}
			return err
		},
		Verify: func(ctx context.Context) (ansible.Effect, error) {
			found, err := inventory.Child(ctx, s, *parent, name)
			if err != nil || found == nil || found.Type != vsphere.KindFolder {
				return ansible.NoEffect, err
			}
			*parent = *found
			return ansible.FullEffect, nil
		},
		Recover: func(ctx context.Context, err error) error {
			if !vsphere.IsFault(err, "DuplicateName") {
				return fmt.Errorf("cannot make %s: %w", path, err)
			}
			*parent, err = takeExisting(ctx, s, *parent, name, err)
			return err
		},
	}
}

func takeExisting(ctx context.Context, s *vsphere.Session, parent vsphere.Ref, name string, taken error) (vsphere.Ref, error) {
	inv := inventory.New()
	found, err := inventory.Child(ctx, s, parent, name)
	if err == nil && found != nil {
		err = inv.ReadAncestors(ctx, s, *found)
	}
	other := inv.Get(found)
	switch {
	case err != nil || other == nil:
		return vsphere.Ref{}, fmt.Errorf("cannot make %s: %w", name, taken)
	case !other.Is(vsphere.KindFolder) || other.Label() != vsphere.Unescape(name):
		return vsphere.Ref{}, fmt.Errorf("cannot make %s beside the %s %s: %w", name, other.Ref.Type, inv.Path(other), taken)
	}
	return other.Ref, nil
}
