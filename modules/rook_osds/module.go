// Package rookosds is the rook_osds module.
package rookosds

import (
	"context"
	"errors"
	"fmt"

	"settle/modules/rook_osds/outcome"
	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/plan"
	"settle/pkg/rook"
)

const opPatch = "patch"

// Module is rook_osds.
var Module = ansible.Define(docs, manage)

type job struct {
	run      *ansible.Run
	options  *options
	client   *rook.Client
	operator *outcome.Follower
}

func manage(ctx context.Context, run *ansible.Run, options *options, result *outcome.Result) error {
	client, cluster, version, err := rook.Open(ctx, run, options.Target)
	switch {
	case ansible.IsMissing(err) && !options.metBy(rook.Cluster{}):
		return run.Predict(opPatch, options.Subject(), err)
	case ansible.IsMissing(err) && run.CheckMode:
		// A task that only waits is never changed.
		run.WarnUnvalidated(err)
		return nil
	case err != nil:
		return err
	}
	operator := outcome.Follow(run, client, cluster, version, outcome.Task{Options: options.Options, MetBy: options.metBy})
	defer operator.Report(result)
	j := &job{run: run, options: options, client: client, operator: operator}
	if err := plan.Converge(ctx, run, j.read, j.plan); err != nil {
		return err
	}
	return operator.Finish(ctx, result)
}

// read adds what a plan needs to know of nodes, and calls the task's nodes as the spec does.
func (j *job) read(ctx context.Context) (state, error) {
	if err := j.operator.Read(ctx); err != nil {
		return state{}, err
	}
	cluster, have := j.operator.Cluster, &j.operator.Have
	merged := merge(j.options, state{cluster, *have})
	otherNames := j.options.mayUseOtherNames(merged.before)
	if otherNames || merged.needsNodes() {
		if err := have.ReadNodes(ctx, j.client, cluster); err != nil {
			return state{}, err
		}
	}
	if otherNames && have.Nodes == nil {
		if err := have.ReadNodeNames(ctx, j.client); err != nil {
			return state{}, err
		}
	}
	if err := have.LearnNodeNames(ctx, j.client, merged.before, merged.after); err != nil {
		return state{}, err
	}
	return state{cluster, *have}, ansible.Fail(ansible.OpValidate, j.options.adoptNodeNames(merged.before, *have))
}

func (j *job) plan(seen state) (plan.Plan, error) {
	p := merge(j.options, seen)
	if err := p.validate(j.run.CheckMode); err != nil {
		return plan.Plan{}, err
	}
	if seen.cluster.Terminating() {
		return plan.Plan{}, fmt.Errorf("the CephCluster %s is being deleted", j.client.Ref)
	}
	j.operator.Planned, j.operator.AddedNodes, j.operator.Restarts = len(p.changes) > 0, p.addedNodes(), p.restarts()
	if len(p.changes) == 0 {
		return plan.Plan{Warnings: p.warnings}, nil
	}
	return plan.Plan{Warnings: p.warnings, Writes: []plan.Write{j.patch(p)}}, nil
}

func (j *job) patch(p *proposal) plan.Write {
	return plan.Write{
		Op: opPatch, Target: j.client.Ref.String(),
		Differences: []plan.Difference{{Option: "storage", Before: p.before.Tree(), After: p.after.Tree()}},
		// The operator's events are read only now, since a refused task has no use for them.
		Prepare: func(ctx context.Context) error {
			for _, name := range p.missingNodes {
				j.run.WarnUnvalidated(fmt.Errorf("node %q does not exist", name))
			}
			return ansible.Fail(ansible.OpLookup, j.operator.ReadEarlierEvents(ctx))
		},
		Do: func(ctx context.Context) error {
			reply, err := j.client.Kube.Patch(ctx, j.client.Ref, kube.MergePatch, p.body())
			if err != nil {
				return fmt.Errorf("cannot patch the CephCluster %s: %w", j.client.Ref, err)
			}
			j.operator.Patched(reply)
			return nil
		},
		// The generation tells, since the operator's status writes change the resourceVersion too.
		Verify: func(ctx context.Context) (ansible.Effect, error) {
			now, err := j.client.Cluster(ctx)
			switch {
			case err != nil || now.Reconcile().Generation == p.cluster.Reconcile().Generation:
				return ansible.NoEffect, err
			case !j.options.metBy(now):
				return ansible.NoEffect, errors.New("someone else has changed the spec")
			}
			j.operator.PatchedBefore(now)
			return ansible.FullEffect, nil
		},
		Recover: func(_ context.Context, err error) error {
			if kube.IsConflict(err) {
				return plan.Conflict(err)
			}
			return err
		},
	}
}
