package ready

import (
	"cmp"
	"context"
	"math"
	"time"

	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/claimstate"
	"settle/pkg/kube/datavolume"
	"settle/pkg/kube/diskjob"
	"settle/pkg/kube/kinds"
	"settle/pkg/kube/pvc"
	"settle/pkg/kube/ready/judge"
	"settle/pkg/kube/watch"
	"settle/pkg/wait"
)

// maxRestarts is the default of max_import_restarts in the modules for disks.
const maxRestarts = 3

// binderTime is how long a claim that cannot be explained gets to show that something is binding it.
const binderTime = 2 * time.Second

func diskJob(s *kube.Session, found kinds.Found, goal Goal) diskjob.Job {
	return diskjob.Job{
		Run: s.Run, Client: s.Client, Follower: watch.OrPoll(s.Client, goal.pause()), Subject: found.Subject(),
		Waits: true, Timeout: int64(math.Ceil(goal.Limit.Seconds())), MaxRestarts: maxRestarts,
	}
}

// judgeClaim is what the claim alone shows.
func judgeClaim(seen judge.Seen) wait.Verdict {
	claim := pvc.ClaimOf(seen.Object)
	return cmp.Or(claimstate.Judge(claim, claimstate.History{}, maxRestarts),
		wait.NotYet(judge.NotReady, "it is %s", claimstate.Summarize(claim)))
}

func awaitClaim(ctx context.Context, s *kube.Session, found kinds.Found, goal Goal) (kube.Object, error) {
	job := diskJob(s, found, goal)
	claim := job.ClaimOf(found.Object)
	switch {
	case goal.Limit == 0 && claimstate.BindsLate(ctx, s.Client, claim):
		return found.Object, nil
	case isUntouched(claim) && isInscrutable(ctx, s, claim):
		goal.own = func(seen judge.Seen) wait.Verdict {
			if isUntouched(pvc.ClaimOf(seen.Object)) && seen.Waited >= min(binderTime, goal.Limit/2) {
				return wait.Verdict{Status: wait.Ready, Message: "it is Pending and is taken to wait for a consumer, " +
					"since this user may neither get storageclasses nor list events"}
			}
			return judgeClaim(seen)
		}
		return follow(ctx, s, found, goal)
	}
	_, err := job.AwaitClaim(ctx, found.Ref, claim.ResourceVersion, &claim, false)
	return claim.JSON, err
}

// isUntouched reports a claim of some class that nothing has begun to bind.
func isUntouched(claim pvc.Claim) bool {
	return claim.Pending() && claim.Class() != "" && claim.Provisioner() == "" && !claimstate.AboutToBind(claim)
}

// isInscrutable reports that the user cannot learn whether a claim waits for a consumer.
func isInscrutable(ctx context.Context, s *kube.Session, claim pvc.Claim) bool {
	if _, err := pvc.ReadClass(ctx, s.Client, claim.Class()); !kube.IsForbidden(err) {
		return false
	}
	_, err := watch.Read(ctx, s.Client, kube.EventsOf(claim.JSON))
	return kube.IsForbidden(err)
}

func judgeDataVolume(seen judge.Seen) wait.Verdict {
	return datavolume.JudgeAlone(cdi.DataVolume{Object: seen.Object}, false)
}

func awaitDataVolume(ctx context.Context, s *kube.Session, found kinds.Found, goal Goal) (kube.Object, error) {
	task := datavolume.TaskFor(diskJob(s, found, goal), found.Ref.Namespace, found.Ref.Name)
	task.VolumeRef = found.Ref
	task.KeepVolume(found.Object)
	claim, err := s.Get(ctx, task.ClaimRef)
	if err != nil {
		// The user may not read claims, or the server is away. The DataVolume's own wait copes with both.
		goal.own = func(seen judge.Seen) wait.Verdict {
			return datavolume.JudgeAlone(cdi.DataVolume{Object: seen.Object}, true)
		}
		return follow(ctx, s, found, goal)
	}
	task.KeepClaim(claim)
	_, err = task.AwaitReady(ctx, datavolume.Written{Version: found.Object.ResourceVersion()})
	return task.Volume.Object, err
}
