package restart

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/pkg/runlog"
	"settle/pkg/wait"
)

const (
	opTakeLease    = "take_lease"
	opReleaseLease = "release_lease"
)

var errLeaseLost = errors.New("this run no longer holds the lease: it was removed, or another restart took it over")

// lease is this run's side of the annotation. Every write carries the resourceVersion of a read that showed whose it was.
// Taking and releasing it are in the ledger; what happens in between only keeps it up to date.
type lease struct {
	run      *ansible.Run
	site     *rook.Site
	holder   string
	duration int

	// claimed says that the annotation may name us, and held that it is known to have.
	claimed, held bool
	stopRenewing  func()
}

func newLease(run *ansible.Run, site *rook.Site, duration int) *lease {
	host, _ := os.Hostname()
	return &lease{run: run, site: site, duration: duration, holder: fmt.Sprintf("%s/%d/%s", host, os.Getpid(), rand.Text()[:8]), stopRenewing: func() {}}
}

// store writes the record, or with the zero record removes the annotation.
func (l *lease) store(ctx context.Context, seen rook.Cluster, stored record) error {
	var value any
	if stored.exists() {
		stored.Renewed, stored.Noout = time.Now().UTC().Truncate(time.Millisecond), append([]int{}, stored.Noout...)
		text, _ := json.Marshal(stored)
		value = string(text)
	}
	metadata := map[string]any{"resourceVersion": seen.ResourceVersion(), "annotations": map[string]any{leaseAnnotation: value}}
	if _, err := l.site.Kube.Patch(ctx, l.site.Ref, kube.MergePatch, map[string]any{"metadata": metadata}); err != nil {
		return fmt.Errorf("cannot write the lease on the CephCluster %s: %w", l.site.Ref, err)
	}
	return nil
}

// read returns errLeaseLost unless the annotation names us.
func (l *lease) read(ctx context.Context) (rook.Cluster, record, error) {
	cluster, err := l.site.Cluster(ctx)
	if err != nil {
		return cluster, record{}, err
	}
	stored, err := recordOf(cluster)
	if err != nil || stored.Holder != l.holder {
		return cluster, record{}, ansible.Diagnose(errLeaseLost, "lease_lost", nil)
	}
	return cluster, stored, nil
}

// take gives a conflict if the CephCluster has changed at all since it was seen.
func (l *lease) take(ctx context.Context, seen rook.Cluster, noout []int) error {
	err := l.run.Apply(ctx, ansible.Write{
		Op: opTakeLease, Target: l.site.Ref.String(),
		Do: func(ctx context.Context) error {
			// A signal lets it finish, or it could land after the release.
			ctx, cancel := wait.Cleanup(ctx)
			defer cancel()
			l.claimed = true
			return l.store(ctx, seen, record{Version: recordVersion, Holder: l.holder, Duration: l.duration, Noout: noout})
		},
		Verify: func(ctx context.Context) (ansible.Effect, error) {
			_, _, err := l.read(ctx)
			if errors.Is(err, errLeaseLost) {
				return ansible.NoEffect, nil
			}
			return ansible.FullEffect, err
		},
	})
	if l.held = err == nil; l.held && !l.run.CheckMode {
		l.keepRenewing(ctx)
	}
	return err
}

func (l *lease) keepRenewing(ctx context.Context) {
	// It goes on through the clean-up after a signal.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	l.stopRenewing = cancel
	interval := wait.Seconds(l.duration) / 4
	l.run.Go(func() {
		for wait.Sleep(ctx, interval) == nil {
			attempt, cancel := context.WithTimeout(ctx, interval)
			// A failure needs no handling here: the run proves that it holds the lease before each step.
			if err := l.amend(attempt, func(rook.Cluster, *record) error { return nil }); err != nil && ctx.Err() == nil {
				runlog.From(ctx).Info("cannot renew the lease", "error", err)
			}
			cancel()
		}
	})
}

// amend renews the lease with an edit, which may be made more than once. Its success proves that we hold the lease.
func (l *lease) amend(ctx context.Context, edit func(rook.Cluster, *record) error) error {
	if l.run.CheckMode {
		return nil
	}
	return persist(ctx, func(ctx context.Context) error {
		cluster, stored, err := l.read(ctx)
		if err == nil {
			err = edit(cluster, &stored)
		}
		if err != nil {
			return err
		}
		return l.store(ctx, cluster, stored)
	})
}

// persist repeats a guarded read and write through conflicts and hiccups.
func persist(ctx context.Context, attempt func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, wait.RequestTimeout)
	defer cancel()
	return wait.Retry(ctx, func(err error) bool { return kube.IsConflict(err) || wait.Transient(err) }, func() error { return attempt(ctx) })
}

// release removes the annotation. With flags that may still be set, it leaves their record, free for the next run to take.
func (l *lease) release(ctx context.Context, noout []int) error {
	l.stopRenewing()
	if l.run.CheckMode && l.held {
		return l.run.Apply(ctx, ansible.Write{Op: opReleaseLease, Target: l.site.Ref.String()})
	}
	if !l.claimed {
		return nil
	}
	var left record
	if len(noout) > 0 {
		left = record{Version: recordVersion, Duration: l.duration, Noout: noout}
	}
	return persist(ctx, func(ctx context.Context) error {
		cluster, _, err := l.read(ctx)
		if errors.Is(err, errLeaseLost) {
			return nil
		} else if err != nil {
			return ansible.Failf(opReleaseLease, "cannot release the lease, which expires in %d s: %w", l.duration, err)
		}
		return l.run.Apply(ctx, ansible.Write{
			Op: opReleaseLease, Target: l.site.Ref.String(),
			Do: func(ctx context.Context) error { return l.store(ctx, cluster, left) },
			Verify: func(ctx context.Context) (ansible.Effect, error) {
				_, _, err := l.read(ctx)
				if errors.Is(err, errLeaseLost) {
					return ansible.FullEffect, nil
				}
				return ansible.NoEffect, err
			},
		})
	})
}
