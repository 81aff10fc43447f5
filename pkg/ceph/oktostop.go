package ceph

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"settle/pkg/lists"
)

// StopAnswer says whether every PG stays active without some OSDs. It may be some seconds old.
type StopAnswer struct {
	OK bool
	// Pools have the PGs that would be inactive.
	Pools []int
	// UnknownPGs counts those that the manager knows nothing about, as after its restart.
	UnknownPGs int
}

// OKToStop asks about exactly these OSDs. Ceph says yes to an id that does not exist, so check OSDMap.Lacks first.
func (c *Client) OKToStop(ctx context.Context, ids []int) (StopAnswer, error) {
	report, err := c.askManager(ctx, append([]string{"osd", "ok-to-stop"}, lists.Map(ids, strconv.Itoa)...)...)
	if nested := report.Get("ok_to_stop"); nested.IsObject() {
		report = nested
	}
	refused := exitCode(err) == exitBusy || exitCode(err) == exitAgain
	switch {
	case err != nil && (!refused || !report.IsObject()):
		return StopAnswer{}, err
	case !report.Get("ok_to_stop").IsBool():
		return StopAnswer{}, unreadable("osd ok-to-stop")
	}
	answer := StopAnswer{OK: !refused && report.Get("ok_to_stop").Bool(), UnknownPGs: len(report.Get("unknown_pgs").Array())}
	for _, key := range []string{"bad_become_inactive", "bad_already_inactive", "bad_no_pool_pgs"} {
		for _, pg := range report.Get(key).Array() {
			prefix, _, _ := strings.Cut(pg.String(), ".")
			if pool, err := strconv.Atoi(prefix); err == nil {
				answer.Pools = append(answer.Pools, pool)
			}
		}
	}
	slices.Sort(answer.Pools)
	answer.Pools = slices.Compact(answer.Pools)
	return answer, nil
}
