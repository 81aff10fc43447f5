package kubevirtdatavolume

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"settle/modules/kubevirt_datavolume/disk"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/diskjob"
	"settle/pkg/pattern"
	"settle/pkg/plan"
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
		_, settings := disk.SourceOf(volume)
		return "data_source_missing", fmt.Errorf("the DataSource %s does not exist", disk.ReferenceIn(settings, volume).Named(found[2]))
	}
}

// withGrace gives a source that the webhook misses the same grace as one that CDI's controller misses.
func (j *job) withGrace(write plan.Write, volume cdi.DataVolume) plan.Write {
	create := write.Do
	write.Do = func(ctx context.Context) error {
		started, grace := time.Now(), min(startGrace, j.TimeLeft())
		mayYetCome := func(err error) bool {
			_, missing := missingSource(err, volume)
			return missing != nil && j.Waits && time.Since(started) < grace
		}
		lastTry := started
		defer func() { j.Spent += lastTry.Sub(started) }()
		return web.ResendWrite(ctx, mayYetCome, func() error {
			lastTry = time.Now()
			return create(ctx)
		})
	}
	return write
}

// dryRun has CDI's webhook judge a new DataVolume in check mode.
func (j *job) dryRun(ctx context.Context, edit diskjob.Edit) error {
	err := j.DryRun(ctx, j.volumeRef, edit.Target)
	switch _, missing := missingSource(err, disk.VolumeFrom(edit.Target)); {
	case err == nil:
	case missing != nil:
		j.Run.WarnUnvalidated(missing)
	case strings.Contains(err.Error(), "DataSource may not be ready yet"):
		j.Run.WarnUnvalidated(errors.New("its DataSource names no claim or snapshot yet"))
	case strings.Contains(err.Error(), "Destination PVC") && !j.Claim.Exists():
		// The webhook sees the claim that a real run would wait out.
	default:
		return j.writer(edit, j.volumeRef, kube.Object{}, nil).Explain(err)
	}
	return nil
}
