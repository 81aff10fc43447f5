package restart

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"settle/pkg/ceph"
	"settle/pkg/phrase"
	"settle/pkg/wait"
)

// explainAbsence adds to the error of a run that ends with OSDs away what Ceph will do about them, since they keep no flag of ours.
func (j *job) explainAbsence(ctx context.Context, err error, away []int) error {
	if len(away) == 0 {
		return err
	}
	forecast := fmt.Sprintf("Without noout, Ceph marks %s out after mon_osd_down_out_interval (600 s by default) of being down, and moves the data",
		phrase.List(ceph.Names(away)))
	if ctx.Err() == nil && !j.unreachable {
		look, cancel := wait.LastLook(ctx)
		defer cancel()
		osdMap, mapErr := j.link.OSDMap(look)
		interval, intervalErr := j.link.DownOutInterval(look)
		if mapErr == nil && intervalErr == nil {
			forecast = markOutForecast(osdMap, away, j.flagged, interval, time.Now())
		}
	}
	if forecast == "" {
		return err
	}
	return fmt.Errorf("%w. %s", err, forecast)
}

// markOutForecast says when Ceph will mark the OSDs out once our flags are cleared, or is "" if it will not.
func markOutForecast(osdMap ceph.OSDMap, away, ourFlags []int, interval time.Duration, now time.Time) string {
	var exposed []int
	var firstDown time.Time
	for _, id := range away {
		osd := osdMap.OSDs[id]
		if osd.Up || !osd.In || osd.Noout && !slices.Contains(ourFlags, id) {
			continue
		}
		exposed = append(exposed, id)
		if firstDown.IsZero() || osd.DownSince.Before(firstDown) {
			firstDown = osd.DownSince
		}
	}
	if len(exposed) == 0 || osdMap.Noout || interval == 0 {
		return ""
	}
	// The monitors count from when it went down, also while it had the flag.
	when := "at any moment"
	if due := firstDown.Add(interval); due.After(now) {
		when = "at about " + due.UTC().Format(time.RFC3339)
	}
	unless := ""
	if len(osdMap.NooutGroups) > 0 {
		unless = ", unless the noout on " + phrase.List(osdMap.NooutGroups) + " applies"
	}
	names := ceph.Names(exposed)
	return fmt.Sprintf("This task leaves no noout flag, so Ceph will mark %s out %s (after %.0f s down) and move the data%s. To prevent that, run `ceph osd set-group noout %s`",
		phrase.List(names), when, interval.Seconds(), unless, strings.Join(names, " "))
}
