// Package diskjob is what a task on a claim and a task on a DataVolume do alike: read a claim, write, delete
// what nothing needs, and wait for the source of a clone.
package diskjob

import (
	"context"
	"fmt"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/claimstate"
	"settle/pkg/kube/pvc"
	"settle/pkg/kube/watch"
	"settle/pkg/wait"
)

// The outcomes that no wait for readiness gives.
const (
	Deleted   = "deleted"
	NotWaited = "not_waited"
)

// Job is one task.
type Job struct {
	Run    *ansible.Run
	Client *kube.Client
	// Waits, Budget and MaxRestarts are the options wait, wait_timeout and max_import_restarts.
	Waits       bool
	Budget      watch.Budget
	MaxRestarts int64
	// Subject and Noun are as in a kube.Writer. ForceOption names the option that deletes a disk in use.
	Subject, Noun, ForceOption string
}

// WillWait is false in check mode too.
func (j *Job) WillWait() bool { return j.Waits && !j.Run.CheckMode }

// ClaimOf decodes a claim from the server, which may hold secrets that this task was not given.
func (j *Job) ClaimOf(object kube.Object) pvc.Claim {
	claim := pvc.ClaimOf(object)
	cdi.MaskSecrets(j.Run, claim)
	return claim
}

// ReadClaim may be the task's first request.
func (j *Job) ReadClaim(ctx context.Context, ref kube.Ref) (pvc.Claim, error) {
	j.Run.Step(ansible.OpLookup)
	object, err := j.Client.Get(ctx, ref)
	return j.ClaimOf(object), kube.AtConnect(err)
}

// ClaimWait reports on one claim, which watched keeps up to date. diagnose finds the cause at the deadline.
func (j *Job) ClaimWait(
	failurePrefix string, watched watch.Watched, claim *pvc.Claim, seen *claimstate.History,
	diagnose func(pvc.Claim, pvc.Evidence) wait.Verdict,
) claimstate.Wait {
	return claimstate.Wait{Wait: watch.Wait{
		Run: j.Run, Client: j.Client, Budget: &j.Budget, FailurePrefix: failurePrefix, Objects: []watch.Watched{watched},
		Summary:    func() string { return claimstate.Summarize(*claim) },
		Percentage: func() string { return cdi.Percentage(*claim) },
		Explain: func(ctx context.Context, last wait.Verdict) (wait.Verdict, any) {
			facts := claimstate.Gather(ctx, j.Client, *claim, kube.Object{}, seen.CDI.WorkerMessage)
			if last.Over() {
				return cdi.WithWorkerMessage(last, facts), facts.Shown()
			}
			return diagnose(*claim, facts), facts.Shown()
		},
		LastSeen: func(sighting wait.Sighting) any {
			facts := pvc.EvidenceFrom(*claim, seen.CDI.WorkerMessage)
			facts.Sighting = sighting
			return facts
		},
	}}
}

// AwaitSource keeps source up to date with whichever claim is at ref, until done says so or CDI can no longer fill it.
func (j *Job) AwaitSource(ctx context.Context, ref kube.Ref, source *pvc.Claim, done func() bool) error {
	var seen claimstate.History
	see := func(object kube.Object) {
		if object.UID() != string(source.UID) {
			seen = claimstate.History{}
		}
		*source = j.ClaimOf(object)
	}
	prefix := fmt.Sprintf("%s was not cloned, because its source %s was not filled", j.Subject, ref)
	w := j.ClaimWait(prefix, watch.Watched{Ref: ref, See: see}, source, &seen, claimstate.WhySourceIsEmpty)
	_, err := w.Until(ctx, func(ctx context.Context) wait.Verdict {
		switch {
		case done():
			return wait.Done
		case source.JSON.Absence() != "":
			return wait.Verdict{}
		}
		seen.Note(*source)
		w.WatchWorkers(ctx, *source, &seen)
		if verdict := claimstate.Judge(*source, seen, j.MaxRestarts); verdict.Status == wait.Failed {
			return wait.Never("clone_source_failed", "%s", verdict.Message)
		}
		return wait.Verdict{}
	})
	return err
}
