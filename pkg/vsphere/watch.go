package vsphere

import (
	"context"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/wait"
)

// pollSeconds keeps a long poll under the limit of a request, and under any proxy's idle limit.
const pollSeconds = 20

// Target is an object and the properties of it to watch.
type Target struct {
	Ref   Ref
	Paths []string
}

// Seen holds the watched properties of each target that exists.
type Seen map[Ref]map[string]any

// Watch tells check the targets' state, and then each change that the server pushes, until check returns true.
// It starts over after a dropped connection or an expired session, until ctx ends. It asks for the targets each
// time, since some objects live only as long as a session.
func (c *Client) Watch(ctx context.Context, targets func() ([]Target, error), check func(Seen) bool) error {
	return wait.Retry(ctx, wait.Transient, func() error {
		return c.inSession(ctx, func() error {
			watched, err := targets()
			if err != nil {
				return err
			}
			if err = c.watchOnce(ctx, watched, check); err != nil {
				// The server may still hold the poll that broke, and a collector serves one at a time.
				c.collector = Ref{}
			}
			return err
		})
	})
}

// Fixed gives Watch targets that outlive a session.
func Fixed(targets ...Target) func() ([]Target, error) {
	return func() ([]Target, error) { return targets, nil }
}

// watchOnce leaves its filter for the logout to remove, which saves a request.
func (c *Client) watchOnce(ctx context.Context, targets []Target, check func(Seen) bool) (err error) {
	if c.collector == (Ref{}) {
		if c.collector, err = send[Ref](ctx, c, vimMessage(&types.CreatePropertyCollector{This: c.content.PropertyCollector})); err != nil {
			return err
		}
	}
	filter, err := send[Ref](ctx, c, vimMessage(&types.CreateFilter{This: c.collector, Spec: watchFilter(targets)}))
	if err != nil {
		return err
	}
	seen := Seen{}
	poll := types.WaitForUpdatesEx{This: c.collector, Options: &types.WaitOptions{MaxWaitSeconds: new(int32(pollSeconds))}}
	for {
		updates, err := send[*types.UpdateSet](ctx, c, vimMessage(&poll))
		if err != nil {
			return err
		}
		if updates != nil {
			poll.Version = updates.Version
			seen.update(filter, updates)
			if updates.Truncated != nil && *updates.Truncated {
				continue
			}
		}
		if check(seen) {
			return nil
		}
	}
}

func watchFilter(targets []Target) types.PropertyFilterSpec {
	spec := types.PropertyFilterSpec{ReportMissingObjectsInResults: new(true)}
	for i, target := range targets {
		spec.ObjectSet = append(spec.ObjectSet, types.ObjectSpec{Obj: target.Ref})
		if i == 0 || target.Ref.Type != targets[i-1].Ref.Type {
			spec.PropSet = append(spec.PropSet, properties(target.Ref.Type, target.Paths...))
		}
	}
	return spec
}

func (s Seen) update(filter Ref, updates *types.UpdateSet) {
	for _, filtered := range updates.FilterSet {
		if filtered.Filter.Value != filter.Value {
			continue
		}
		for _, object := range filtered.ObjectSet {
			ref := plain(object.Obj)
			if object.Kind == types.ObjectUpdateKindLeave {
				delete(s, ref)
				continue
			}
			if s[ref] == nil {
				s[ref] = map[string]any{}
			}
			for _, change := range object.ChangeSet {
				s[ref][change.Name] = change.Val
			}
		}
	}
}
