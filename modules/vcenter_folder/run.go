package vcenterfolder

import (
	"context"
	"fmt"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/apply"
	"settle/pkg/vsphere/vm/change"
)

type job struct {
	run     *ansible.Run
	session *vsphere.Session
	want    *options
	inv     *inventory.Inventory
}

func manage(ctx context.Context, s *vsphere.Session, want *options, out *result) error {
	j := &job{run: s.Run, session: s, want: want, inv: inventory.New()}
	at, set, err := j.find(ctx)
	if err != nil {
		return err
	}
	if err := j.accept(set); err != nil && s.Run.CheckMode && at.ofParent > 0 {
		s.Run.WarnUnvalidated(err)
	} else if err != nil {
		return err
	}
	switch path := j.inv.Path(at.deepest); {
	case want.State == stateAbsent && len(at.missing) > 0:
		return nil
	case want.State == stateAbsent:
		return j.remove(ctx, at.deepest)
	case len(at.missing) == 0:
		out.Result = outcome{Path: path, Msg: "The folder is there already."}
		return nil
	default:
		return j.create(ctx, at, out)
	}
}

// find tries the likely path first, which costs the same however many folders there are.
func (j *job) find(ctx context.Context) (place, change.Set, error) {
	ref, err := inventory.AtPath(ctx, j.session, j.want.likelyPath())
	if err != nil {
		return place{}, change.Set{}, err
	}
	if !j.session.IsVCenter() {
		return place{}, change.Set{}, ansible.Failf(ansible.OpValidate, "folders need vCenter, and hostname is a standalone host")
	}
	if ref != nil && ref.Type == vsphere.KindFolder {
		err := j.inv.ReadAncestors(ctx, j.session, *ref)
		if err != nil && !vsphere.IsGone(err) {
			return place{}, change.Set{}, err
		}
		// vCenter ignores letter case in a path, and a name does not.
		if at, set := locate(j.want, j.inv); set.Err() == nil && len(at.missing) == 0 && len(set.Warnings) == 0 {
			return at, set, nil
		}
	}
	j.inv = inventory.New()
	err = j.inv.ScanFolders(ctx, j.session, j.want.FolderType)
	at, set := locate(j.want, j.inv)
	return at, set, err
}

func (j *job) accept(set change.Set) error {
	for _, warning := range set.Warnings {
		j.run.Warn("%s", warning)
	}
	return ansible.Fail(ansible.OpValidate, set.Err())
}

func (j *job) create(ctx context.Context, at place, out *result) error {
	parent, path := at.deepest.Ref, j.inv.Path(at.deepest)
	whole := path + "/" + strings.Join(at.missing, "/")
	j.run.SetDiff(map[string]any{"state": stateAbsent}, map[string]any{"state": "present", "path": whole})
	for i, name := range at.missing {
		path += "/" + name
		if i < at.ofParent {
			continue
		}
		made, err := j.createOne(ctx, parent, name, path)
		if err != nil {
			return err
		}
		parent = made
	}
	out.Result = outcome{Path: whole, Msg: "The folder is new."}
	return nil
}

// createOne also takes the folder that another run has just made.
func (j *job) createOne(ctx context.Context, parent vsphere.Ref, name, path string) (made vsphere.Ref, err error) {
	look := func(ctx context.Context) (ansible.Effect, error) {
		found, err := inventory.Child(ctx, j.session, parent, name)
		if err != nil || found == nil || found.Type != vsphere.KindFolder {
			return ansible.NoEffect, err
		}
		made = *found
		return ansible.FullEffect, nil
	}
	err = j.run.Apply(ctx, ansible.Write{Op: change.OpCreate, Target: path, Verify: look, Do: func(ctx context.Context) (err error) {
		made, err = vsphere.Write[vsphere.Ref](ctx, j.session, &types.CreateFolder{This: parent, Name: name})
		made = vsphere.Bare(made)
		return err
	}})
	if vsphere.IsFault(err, "DuplicateName") {
		return j.takeExisting(ctx, parent, name, err)
	}
	if err != nil {
		return made, fmt.Errorf("cannot make %s: %w", path, err)
	}
	return made, nil
}

func (j *job) takeExisting(ctx context.Context, parent vsphere.Ref, name string, taken error) (vsphere.Ref, error) {
	found, err := inventory.Child(ctx, j.session, parent, name)
	if err == nil && found != nil {
		err = j.inv.ReadAncestors(ctx, j.session, *found)
	}
	other := j.inv.Get(found)
	switch {
	case err != nil || other == nil:
		return vsphere.Ref{}, fmt.Errorf("cannot make %s: %w", name, taken)
	case !other.Is(vsphere.KindFolder) || other.Label() != vsphere.Unescape(name):
		return vsphere.Ref{}, fmt.Errorf("cannot make %s beside the %s %s: %w", name, other.Ref.Type, j.inv.Path(other), taken)
	}
	return other.Ref, nil
}

func (j *job) remove(ctx context.Context, folder *inventory.Entity) error {
	contents, err := readContents(ctx, j.session, j.inv, folder.Ref)
	if vsphere.IsGone(err) {
		return nil
	}
	if err != nil {
		return err
	}
	held, set := planRemoval(j.want, j.inv, folder, contents)
	if err := j.accept(set); err != nil {
		return err
	}
	path := j.inv.Path(folder)
	j.run.SetDiff(map[string]any{"state": "present", "path": path, "contents": append([]string{}, held...)}, map[string]any{"state": stateAbsent})

	var request any = &types.Destroy_Task{This: folder.Ref}
	if j.want.FolderType == typeVM {
		// Destroy_Task would delete the disks of a VM, even of one that was moved here a moment ago.
		request = &types.UnregisterAndDestroy_Task{This: folder.Ref}
	}
	removal := &apply.Standalone{Session: j.session, TimeoutSeconds: j.want.TaskTimeout}
	look := func(ctx context.Context) (ansible.Effect, error) {
		left, err := readContents(ctx, j.session, inventory.New(), folder.Ref)
		switch {
		case vsphere.IsGone(err):
			return ansible.FullEffect, nil
		case len(left) < len(contents):
			return ansible.PartialEffect, err
		}
		return ansible.NoEffect, err
	}
	err = j.run.Apply(ctx, ansible.Write{
		Op: change.OpDestroy, Target: path,
		Do:     func(ctx context.Context) error { return removal.Run(ctx, request) },
		Verify: func(ctx context.Context) (ansible.Effect, error) { return removal.Effect(ctx, look) },
	})
	if vsphere.IsGone(err) && ansible.IsRefused(err) {
		// Someone else has just removed it.
		return nil
	}
	return err
}
