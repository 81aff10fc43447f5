package ready

import (
	"context"
	"math"

	"settle/pkg/kube"
	"settle/pkg/kube/claimstate"
	"settle/pkg/kube/diskjob"
	"settle/pkg/kube/kinds"
	"settle/pkg/kube/pvc"
	"settle/pkg/kube/ready/judge"
	"settle/pkg/kube/watch"
	"settle/pkg/wait"
)

// maxRestarts is the default of max_import_restarts in the modules for disks.
const maxRestarts = 3

func diskJob(s *kube.Session, found kinds.Found, goal Goal) *diskjob.Job {
	return &diskjob.Job{
		Run: s.Run, Client: s.Client, Follower: watch.OrPoll(s.Client, goal.pause()), Subject: found.Subject(),
		Waits: true, Timeout: int64(math.Ceil(goal.Limit.Seconds())), MaxRestarts: maxRestarts,
	}
}

// judgeClaim is what the claim alone shows.
func judgeClaim(seen judge.Seen) wait.Verdict {
	return claimstate.Judge(pvc.ClaimOf(seen.Object), claimstate.History{}, maxRestarts)
}

func awaitClaim(ctx context.Context, s *kube.Session, found kinds.Found, goal Goal) (kube.Object, error) {
	job := diskJob(s, found, goal)
	claim := job.ClaimOf(found.Object)
	_, err := job.AwaitClaim(ctx, found.Ref, claim.ResourceVersion, &claim, false)
	return claim.JSON, err
}
