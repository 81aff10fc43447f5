package runlog_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"settle/pkg/runlog"
)

func TestTheConsole(t *testing.T) {
	// event happens half a second after its second, so that it never ties with a line.
	type event struct {
		second int
		record func(context.Context, string)
		text   string
	}
	state, milestone := runlog.State, runlog.Milestone
	brief := func(ctx context.Context, text string) { runlog.StateInBrief(ctx, "at length", text) }
	for name, row := range map[string]struct {
		events []event
		lasts  int
		want   []string
	}{
		"a quick task is silent":     {[]event{{0, state, "clone 1%"}}, 1, nil},
		"the first line waits 2 s":   {[]event{{0, state, "clone 1%"}, {1, brief, "clone 9%"}}, 20, []string{"2s web01: clone 9%"}},
		"a late state comes at once": {[]event{{9, state, "clone 1%"}}, 10, []string{"9.5s web01: clone 1%"}},
		"the subject is named once":  {[]event{{0, state, "web01: a"}}, 5, []string{"2s web01: a"}},
		"lines are 5 s apart, and the latest state wins": {
			[]event{{0, state, "a"}, {3, state, "b"}, {4, state, "c"}, {8, state, "d"}}, 20, []string{"2s web01: a", "7s web01: c", "12s web01: d"},
		},
		"a state that came back is no news": {[]event{{0, state, "a"}, {3, state, "b"}, {4, state, "a"}, {9, state, "a"}}, 20, []string{"2s web01: a"}},
		"the heartbeat repeats the state":   {[]event{{0, state, "a"}}, 62, []string{"2s web01: a", "32s web01: a (32s so far)", "1m2s web01: a (1m2s so far)"}},
		"the heartbeat needs no state":      {nil, 30, []string{"30s web01: still running (30s so far)"}},
		"a milestone comes before the next state": {
			[]event{{0, state, "a"}, {3, milestone, "OSD 7 is back"}, {4, state, "a"}}, 20, []string{"2s web01: a", "7s OSD 7 is back", "12s web01: a"},
		},
		"a milestone ends the state before it":   {[]event{{0, state, "a"}, {1, milestone, "done"}}, 20, []string{"2s done"}},
		"the last milestone is shown at the end": {[]event{{0, state, "a"}, {3, milestone, "done"}}, 4, []string{"2s web01: a", "4.5s done"}},
		"a quick task's milestone is not":        {[]event{{0, milestone, "done"}}, 1, nil},
		"Python sees one line":                   {[]event{{0, state, "a\v\f\x1c\x1d\x1e\u0085\u2028\u2029b"}}, 2, []string{"2s web01: a b"}},
		"control characters go":                  {[]event{{0, state, "a\r\n\x1b[2Jb\u009b\u202ec\x00\té"}}, 2, []string{"2s web01: a [2Jb c é"}},
		"a secret is masked before the cut": {
			[]event{{0, state, strings.Repeat("a", 197) + "two\nlines and more"}}, 2, []string{"2s web01: " + strings.Repeat("a", 197) + "***..."},
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				sleepUntil := func(second int) { time.Sleep(time.Duration(second)*time.Second + time.Second/2 - time.Since(began)) }
				var got []string
				ctx, stop := runlog.StartConsole(t.Context(), "web01\a", strings.NewReplacer("two\nlines", "***").Replace, func(line string) {
					got = append(got, fmt.Sprint(time.Since(began), " ", line))
				})
				for _, event := range row.events {
					sleepUntil(event.second)
					event.record(ctx, event.text)
				}
				sleepUntil(row.lasts)
				stop()
				if difference := cmp.Diff(row.want, got); difference != "" {
					t.Error(difference)
				}
			})
		})
	}
}
