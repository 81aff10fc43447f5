// Package lease makes the restarts of one cluster take turns, through an annotation on the CephCluster.
// The annotation also records which noout flags its holder may have set, so that the next run can clear them.
package lease

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/pkg/runlog"
	"settle/pkg/web"
)

const (
	opTakeLease    = "take_lease"
	opReleaseLease = "release_lease"
)

// ErrLost says that the annotation no longer names this run.
var ErrLost = errors.New("this run no longer holds the lease: it was removed, or another restart took it over")

// Lease is this run's side of the annotation. Every write carries the resourceVersion of a read that showed whose it was.
// Taking and releasing it are in the ledger; what happens in between only keeps it up to date.
type Lease struct {
	run      *ansible.Run
	client   *rook.Client
	holder   string
	duration int

	// claimed says that the annotation may name us, and held that it is known to have.
	claimed, held bool
	stopRenewing  func()
}

// New makes a lease that is not taken yet. It outlives a killed run by duration seconds.
func New(run *ansible.Run, client *rook.Client, duration int) *Lease {
	host, _ := os.Hostname()
	return &Lease{run: run, client: client, duration: duration, holder: fmt.Sprintf("%s/%d/%s", host, os.Getpid(), rand.Text()[:8]), stopRenewing: func() {}}
}

// Held reports whether this run has taken the lease. It may have lost it since.
func (l *Lease) Held() bool { return l.held }

// Own returns the record, or ErrLost unless that version of the CephCluster names this run as the holder.
func (l *Lease) Own(cluster rook.Cluster) (Record, error) {
	stored, err := RecordOf(cluster)
	if err != nil || stored.Holder != l.holder {
		return Record{}, ansible.Diagnose(ErrLost, "lease_lost", nil)
	}
	return stored, nil
}

// Verify is Own on a fresh read.
func (l *Lease) Verify(ctx context.Context) error {
	_, _, err := l.read(ctx)
	return err
}

// store writes the record, or with the zero record removes the annotation.
func (l *Lease) store(ctx context.Context, seen rook.Cluster, stored Record) error {
	var value any
	if stored.Exists() {
		stored.Renewed, stored.Noout = time.Now().UTC().Truncate(time.Millisecond), append([]int{}, stored.Noout...)
		text, _ := json.Marshal(stored)
		value = string(text)
	}
	metadata := map[string]any{"resourceVersion": seen.ResourceVersion(), "annotations": map[string]any{Annotation: value}}
	if _, err := l.client.Kube.Patch(ctx, l.client.Ref, kube.MergePatch, map[string]any{"metadata": metadata}); err != nil {
		return fmt.Errorf("cannot write the lease on the CephCluster %s: %w", l.client.Ref, err)
	}
	return nil
}

// read returns ErrLost unless the annotation names us.
func (l *Lease) read(ctx context.Context) (rook.Cluster, Record, error) {
	cluster, err := l.client.Cluster(ctx)
	if err != nil {
		return cluster, Record{}, err
	}
	stored, err := l.Own(cluster)
	return cluster, stored, err
}

// Take gives a conflict if the CephCluster has changed at all since it was seen.
func (l *Lease) Take(ctx context.Context, seen rook.Cluster, noout []int) error {
	err := l.run.Apply(ctx, ansible.Write{
		Op: opTakeLease, Target: l.client.Ref.String(),
		Do: func(ctx context.Context) error {
			// A signal lets it finish, or it could land after the release.
			ctx, cancel := clock.Cleanup(ctx)
			defer cancel()
			l.claimed = true
			return l.store(ctx, seen, Record{Version: recordVersion, Holder: l.holder, Duration: l.duration, Noout: noout})
		},
		Verify: l.effect(ansible.FullEffect, ansible.NoEffect),
	})
	l.held = err == nil
	if l.held && !l.run.CheckMode {
		l.keepRenewing(ctx)
	}
	return err
}

// effect judges a write whose reply was lost by whether the annotation names us.
func (l *Lease) effect(ifOurs, ifNot ansible.Effect) func(context.Context) (ansible.Effect, error) {
	return func(ctx context.Context) (ansible.Effect, error) {
		if err := l.Verify(ctx); !errors.Is(err, ErrLost) {
			return ifOurs, err
		}
		return ifNot, nil
	}
}

func (l *Lease) keepRenewing(ctx context.Context) {
	// It goes on through the clean-up after a signal.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	l.stopRenewing = cancel
	interval := clock.Seconds(l.duration) / 4
	l.run.Go(func() {
		for clock.Sleep(ctx, interval) == nil {
			attempt, cancel := context.WithTimeout(ctx, interval)
			// A failure needs no handling here: the run proves that it holds the lease before each step.
			if err := l.Renew(attempt); err != nil && ctx.Err() == nil {
				runlog.From(ctx).Info("cannot renew the lease", "error", err)
			}
			cancel()
		}
	})
}

// Renew rewrites the lease as it is. Its success proves that we hold the lease.
func (l *Lease) Renew(ctx context.Context) error {
	return l.Amend(ctx, func(rook.Cluster, *Record) error { return nil })
}

// Amend renews the lease with an edit, which may be made more than once. Its success proves that we hold the lease.
func (l *Lease) Amend(ctx context.Context, edit func(rook.Cluster, *Record) error) error {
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

// persist repeats a guarded read and write through conflicts and transient faults.
func persist(ctx context.Context, attempt func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, web.RequestTimeout)
	defer cancel()
	return web.Retry(ctx, func(err error) bool { return kube.IsConflict(err) || web.Transient(err) }, func() error { return attempt(ctx) })
}

// Release removes the annotation. With flags that may still be set, it leaves their record, free for the next run to take.
func (l *Lease) Release(ctx context.Context, noout []int) error {
	l.stopRenewing()
	if l.run.CheckMode && l.held {
		return l.run.Apply(ctx, ansible.Write{Op: opReleaseLease, Target: l.client.Ref.String()})
	}
	if !l.claimed {
		return nil
	}
	var left Record
	if len(noout) > 0 {
		left = Record{Version: recordVersion, Duration: l.duration, Noout: noout}
	}
	return persist(ctx, func(ctx context.Context) error {
		cluster, _, err := l.read(ctx)
		if errors.Is(err, ErrLost) {
			return nil
		} else if err != nil {
			return ansible.Failf(opReleaseLease, "cannot release the lease, which expires in %d s: %w", l.duration, err)
		}
		return l.run.Apply(ctx, ansible.Write{
			Op: opReleaseLease, Target: l.client.Ref.String(),
			Do:     func(ctx context.Context) error { return l.store(ctx, cluster, left) },
			Verify: l.effect(ansible.NoEffect, ansible.FullEffect),
		})
	})
}
