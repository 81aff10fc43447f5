package readiness

import (
	"context"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
	"settle/pkg/wait"
)

// ForClaim is a Wait that reports on one claim. The caller sets FailurePrefix, and Objects to keep claim up to date.
// diagnose finds the cause at the deadline.
func ForClaim(run *ansible.Run, client *kube.Client, budget *Budget, claim *pvc.Claim, seen *History,
	diagnose func(pvc.Claim, pvc.Evidence) wait.Verdict) Wait {
	return Wait{
		Run: run, Client: client, Budget: budget,
		Summary:    func() string { return Summarize(*claim) },
		Percentage: func() string { return cdi.Percentage(*claim) },
		Explain: func(ctx context.Context, last wait.Verdict) (wait.Verdict, any) {
			facts := Gather(ctx, client, *claim, kube.Object{}, seen.CDI.WorkerMessage)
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
	}
}

// JudgeSource judges a clone's source that is not filled yet. It fails if that can no longer happen.
func (w *Wait) JudgeSource(ctx context.Context, source pvc.Claim, seen *History, maxRestarts int64) wait.Verdict {
	if !source.Exists() || source.Terminating() {
		return wait.Verdict{}
	}
	seen.Note(source)
	w.WatchWorkers(ctx, source, seen)
	if verdict := Judge(source, *seen, maxRestarts); verdict.Status == wait.Failed {
		return wait.Never("clone_source_failed", "%s", verdict.Message)
	}
	return wait.Verdict{}
}
