package rookosdrestart

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"settle/pkg/ceph"
	"settle/pkg/phrase"
	"settle/pkg/web"
)

// explainAbsence adds to the error of a run that ends with OSDs away what Ceph will do about them, since they keep no flag of ours.
func (j *job) explainAbsence(ctx context.Context, err error, away []int) error {
	if len(away) == 0 {
		return err
	}
	forecast := fmt.Sprintf("Without noout, Ceph marks %s out after mon_osd_down_out_interval (600 s by default) of being down, and moves the data",
		ceph.Listed(away))
	if ctx.Err() == nil && !j.unreachable {
		if exact, askErr := j.askAboutMarkOut(ctx, away); askErr == nil {
			forecast = exact
		}
	}
	if forecast == "" {
		return err
	}
	return fmt.Errorf("%w. %s", err, forecast)
}

// askAboutMarkOut is "" if Ceph will mark none of the OSDs out.
func (j *job) askAboutMarkOut(ctx context.Context, away []int) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, web.BriefTime)
	defer cancel()
	osdMap, err := j.cephClient.OSDMap(ctx)
	if err != nil {
		return "", err
	}
	exposed := unprotected(osdMap, away, j.flagged)
	if len(exposed) == 0 {
		return "", nil
	}
	interval, err := j.cephClient.DownOutInterval(ctx)
	if err != nil || interval == 0 {
		return "", err
	}
	first := slices.MinFunc(exposed, func(a, b int) int { return cmp.Compare(osdMap.OSDs[a].DownAt, osdMap.OSDs[b].DownAt) })
	wentDown, err := j.cephClient.EpochTime(ctx, osdMap.OSDs[first].DownAt)
	return markOutForecast(exposed, osdMap.NooutGroups, wentDown, interval, time.Now()), err
}

// unprotected lists those of the OSDs that are down and in, and have no noout once ours is cleared.
func unprotected(osdMap ceph.OSDMap, away, ourFlags []int) []int {
	return slices.DeleteFunc(slices.Clone(away), func(id int) bool {
		osd := osdMap.OSDs[id]
		return osd.Up || !osd.In || osdMap.Noout || osd.Noout && !slices.Contains(ourFlags, id)
	})
}

func markOutForecast(ids []int, nooutGroups []string, wentDown time.Time, interval time.Duration, now time.Time) string {
	// The monitors count from when it went down, also while it had the flag.
	when := "at any moment"
	if due := wentDown.Add(interval); due.After(now) {
		when = "at about " + due.UTC().Format(time.RFC3339)
	}
	unless := ""
	if len(nooutGroups) > 0 {
		unless = ", unless the noout on " + phrase.List(nooutGroups) + " applies"
	}
	names := ceph.Names(ids)
	return fmt.Sprintf("This task leaves no noout flag, so Ceph will mark %s out %s (after %.0f s down) and move the data%s. To prevent that, run `ceph osd set-group noout %s`",
		phrase.List(names), when, interval.Seconds(), unless, strings.Join(names, " "))
}
