package k8s

import (
	"context"

	"settle/modules/k8s/update"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/plan"
)

// isRequested reports a project that OpenShift makes through a ProjectRequest. It answers 403 for a project that does
// not exist, unless the user may see them all.
func isRequested(seen sight) bool {
	kind, refused := seen.Found.Kind, kube.IsForbidden(seen.err)
	return kind.Group == "project.openshift.io" && !seen.Found.Object.Exists() &&
		(kind.Name == "Project" && refused || kind.Name == "ProjectRequest" && (refused || seen.err == nil))
}

func (t *task) requestProject(ctx context.Context, it *item, seen sight) (*update.Change, error) {
	requests, request := kube.Resource{API: seen.Found.Kind.API, Plural: "projectrequests"}.In(""), seen.Wanted
	job := seen.Job
	job.Found.Kind.Name, job.Found.Kind.Plural, job.Found.Ref.Plural = "Project", "projects", "projects"
	if seen.Found.Kind.Name == "ProjectRequest" {
		project, err := t.Get(ctx, job.Found.Ref)
		if job.Found.Object = project; project.Exists() || err != nil && !kube.IsForbidden(err) {
			return &update.Change{Job: job, After: project}, err
		}
		job.Wanted = jsontree.Tree{"metadata": jsontree.Tree{"name": job.Found.Ref.Name}}
	} else {
		project := kube.ObjectOf(seen.Wanted)
		it.requested, request = true, jsontree.Tree{
			"apiVersion": seen.Found.Kind.APIVersion(), "kind": "ProjectRequest", "metadata": seen.Wanted["metadata"],
			"displayName": project.Annotation("openshift.io/display-name").Str,
			"description": project.Annotation("openshift.io/description").Str,
		}
	}
	change := job.CreationThrough(requests, request)
	if t.Run.CheckMode {
		// A dry run of a request would reach the project's template, which makes objects of its own.
		change.After = job.Predict().After
	}
	return change, nil
}

// completeProject writes what a request does not pass on, such as labels.
func (t *task) completeProject(ctx context.Context, it *item, made *update.Change) error {
	job := made.Job
	job.Found.Object, job.Way, job.Contended = made.After, update.Patching(), true
	return plan.Converge(ctx, t.Run, job.Rehearse, func(change *update.Change) (plan.Plan, error) {
		if !change.Drifts {
			return plan.Plan{}, nil
		}
		write := change.Write()
		write.Made = func(context.Context) { it.Result = t.want.Object(change.After) }
		return plan.Of(write), nil
	})
}
