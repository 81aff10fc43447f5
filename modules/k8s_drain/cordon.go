package k8sdrain

import (
	"context"
	"fmt"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/phrase"
	"settle/pkg/plan"
)

func isCordoned(node kube.Object) bool { return node.Get("spec.unschedulable").Bool() }

// setCordon converges the node's flag. vet is optional. It runs once the node is found, and its error prevents the write.
func (j *job) setCordon(ctx context.Context, cordoned bool, vet func(context.Context) error) error {
	read := func(ctx context.Context) (planned plan.Plan, err error) {
		j.node, err = j.Get(ctx, j.want.node())
		switch {
		case err != nil:
			return planned, fmt.Errorf("cannot read the node %s: %w", j.want.Name, err)
		case !j.node.Exists():
			planned.Missing = j.missingNode(ctx)
		case vet != nil:
			err = vet(ctx)
		}
		return planned, err
	}
	return plan.Converge(ctx, j.Run, read, func(planned plan.Plan) (plan.Plan, error) {
		if !j.node.Exists() || isCordoned(j.node) != cordoned {
			planned.Writes = []plan.Write{j.cordonWrite(cordoned)}
		}
		return planned, nil
	})
}

func (j *job) missingNode(ctx context.Context) error {
	// The hint is optional, and so is the right to list nodes.
	names, _, _ := kube.List(ctx, j.Client, kube.Query{Ref: kube.Nodes.In("")}, kube.Object.Name)
	return fmt.Errorf("the node %q was not found%s", phrase.Shorten(j.want.Name), phrase.Near(j.want.Name, names).Clause())
}

// cordonWrite carries the resourceVersion, so that a run which has cordoned the node knows that nobody else had.
func (j *job) cordonWrite(cordoned bool) plan.Write {
	writer := kube.Writer{
		Client: j.Client, Ref: j.want.node(), Op: "uncordon", Before: j.node,
		Subject: "the node " + j.want.Name, Noun: "the node",
		Shows: func(node kube.Object) bool { return isCordoned(node) == cordoned },
		Keep:  func(node kube.Object) { j.node = node },
	}
	if cordoned {
		writer.Op = "cordon"
	}
	write := writer.Patch(kube.Patch{Type: kube.MergePatch, Body: map[string]any{
		"metadata": map[string]string{"resourceVersion": j.node.ResourceVersion()},
		"spec":     map[string]bool{"unschedulable": cordoned},
	}})
	write.Differences = plan.Differences{{Option: "unschedulable", Before: !cordoned, After: cordoned}}
	write.Made = func(context.Context) { j.switched = true }
	return write
}

// undoCordon takes back this run's own cordon, and returns the refusal that called for it.
func (j *job) undoCordon(ctx context.Context, refusal error) error {
	ctx, cancel := clock.Cleanup(ctx)
	defer cancel()
	if err := j.setCordon(ctx, false, nil); err != nil {
		return ansible.Fail(ansible.OpValidate, fmt.Errorf("%w. The node stays cordoned: %w", refusal, err))
	}
	j.Run.SetDiff(plan.Diff())
	return fmt.Errorf("%w. That came up only after the cordon, which the task has taken back", refusal)
}

func (j *job) describeCordon() string {
	switch uncordons := j.want.State == "uncordon"; {
	case j.switched && uncordons:
		return fmt.Sprintf("Uncordoned the node %s.", j.want.Name)
	case j.switched:
		return fmt.Sprintf("Cordoned the node %s.", j.want.Name)
	case uncordons:
		return fmt.Sprintf("The node %s was not cordoned.", j.want.Name)
	}
	return fmt.Sprintf("The node %s was already cordoned.", j.want.Name)
}
