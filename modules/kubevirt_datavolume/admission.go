package kubevirtdatavolume

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
	"settle/pkg/pattern"
	"settle/pkg/web"
)

var webhookMisses = pattern.Lazy(`cdi\.kubevirt\.io" denied the request: *(datasources\.cdi\.kubevirt\.io|namespaces) "([^"]+)" not found`)

// missingSource rewords the refusal of CDI's webhook to admit a clone whose DataSource or source namespace
// does not exist. For any other error both results are zero.
func missingSource(err error, volume cdi.DataVolume) (cause string, missing error) {
	if err == nil {
		return "", nil
	}
	switch found := webhookMisses().FindStringSubmatch(err.Error()); {
	case found == nil:
		return "", nil
	case found[1] == "namespaces":
		return "clone_source_missing", fmt.Errorf("the source's namespace %s does not exist", found[2])
	default:
		_, settings := sourceOf(volume)
		return "data_source_missing", fmt.Errorf("the DataSource %s does not exist", referenceIn(settings, volume).Named(found[2]))
	}
}

// create gives a source that the webhook misses the same grace as one that CDI's controller misses.
func (j *job) create(ctx context.Context, target tree) (written kube.Object, err error) {
	started, grace := time.Now(), min(startGrace, clock.Seconds(j.budget.Seconds)-j.budget.Spent)
	mayYetCome := func(err error) bool {
		_, missing := missingSource(err, volumeFrom(target))
		return missing != nil && j.options.Wait && time.Since(started) < grace
	}
	lastTry := started
	err = web.ResendWrite(ctx, mayYetCome, func() (err error) {
		lastTry = time.Now()
		written, err = j.client.Create(ctx, j.volumeRef, target)
		return err
	})
	j.budget.Spent += lastTry.Sub(started)
	return written, err
}

// dryRun has CDI's webhook judge a new DataVolume in check mode.
func (j *job) dryRun(ctx context.Context, target tree) error {
	err := pvc.DryRun(ctx, j.run, j.client, j.volumeRef, target)
	if _, missing := missingSource(err, volumeFrom(target)); missing != nil {
		j.run.WarnUnvalidated(missing)
		return nil
	}
	if err != nil && strings.Contains(err.Error(), "DataSource may not be ready yet") {
		j.run.WarnUnvalidated(errors.New("its DataSource names no claim or snapshot yet"))
		return nil
	}
	if err != nil && strings.Contains(err.Error(), "Destination PVC") && !j.claim.Exists() {
		// The webhook sees the claim that a real run would wait out.
		return nil
	}
	return j.explain(write{op: opCreate, target: target}, err)
}
