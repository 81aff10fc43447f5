package ceph

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"settle/pkg/lists"
)

// Health is Ceph's verdict on itself.
type Health struct {
	Status string
	// Checks has a message for each code, such as OSD_DOWN.
	Checks map[string]string
}

// Health also proves that the right cluster answers.
func (c *Client) Health(ctx context.Context) (Health, error) {
	status, err := c.identified(ctx, "status")
	health := Health{Status: status.Get("health.status").String(), Checks: map[string]string{}}
	for code, check := range status.Get("health.checks").Map() {
		health.Checks[code] = check.Get("summary.message").String()
	}
	return health, err
}

// PGs counts placement groups by state, such as active+clean.
type PGs struct {
	States map[string]int64
	// Ready is false while a new manager has not yet heard from the OSDs.
	Ready bool
}

// PGs asks the manager, whose figures may be some seconds old.
func (c *Client) PGs(ctx context.Context) (PGs, error) {
	answer, err := c.askManager(ctx, "pg", "stat")
	if err != nil {
		return PGs{}, err
	}
	if !answer.Get("pg_summary.num_pgs").Exists() {
		return PGs{}, unreadable("pg stat")
	}
	pgs := PGs{States: map[string]int64{}, Ready: answer.Get("pg_ready").Bool()}
	for _, state := range answer.Get("pg_summary.num_pg_by_state").Array() {
		pgs.States[state.Get("name").String()] = state.Get("num").Int()
	}
	return pgs, nil
}

// Unclean describes the PGs that are not clean, or is "". A pattern, if given, says which states count as clean.
func (p PGs) Unclean(pattern *regexp.Regexp) string {
	if !p.Ready {
		return "the manager has no PG figures yet"
	}
	isClean := cleanState
	if pattern != nil {
		isClean = pattern.MatchString
	}
	var parts []string
	for state, count := range p.States {
		if !isClean(state) {
			parts = append(parts, fmt.Sprintf("%d %s", count, state))
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}

// cleanState allows routine work on a PG that has all its copies.
func cleanState(state string) bool {
	words := strings.Split(state, "+")
	other := func(word string) bool {
		return !slices.Contains([]string{"active", "clean", "deep", "scrubbing", "snaptrim", "snaptrim_wait"}, word)
	}
	return slices.Contains(words, "active") && slices.Contains(words, "clean") && !slices.ContainsFunc(words, other)
}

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
