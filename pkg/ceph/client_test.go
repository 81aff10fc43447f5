package ceph

import (
	"context"
	"errors"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func answering(stdout string, exitCode int) *Client {
	return &Client{FSID: "ours", Run: func(context.Context, []string) (Reply, error) { return Reply{Stdout: stdout, ExitCode: exitCode}, nil }}
}

func TestOKToStop(t *testing.T) {
	for _, c := range []struct {
		name, stdout string
		exitCode     int
		want         StopAnswer
		fails        bool
	}{
		{"yes", `{"ok_to_stop":true}`, 0, StopAnswer{OK: true}, false},
		{"nested yes", `{"ok_to_stop":{"ok_to_stop":true}}`, 0, StopAnswer{OK: true}, false},
		{"nested no", `{"ok_to_stop":{"ok_to_stop":false,"bad_become_inactive":["3.2","1.a","3.0"]}}`, 16, StopAnswer{Pools: []int{1, 3}}, false},
		{"a new manager", `{"ok_to_stop":false,"unknown_pgs":["1.0","1.1"]}`, 11, StopAnswer{UnknownPGs: 2}, false},
		{"a yes needs exit code 0", `{"ok_to_stop":true}`, 16, StopAnswer{}, false},
		{"silence is no yes", ``, 0, StopAnswer{}, true},
		{"no manager", ``, 110, StopAnswer{}, true},
	} {
		got, err := answering(c.stdout, c.exitCode).OKToStop(t.Context(), []int{0})
		if diff := cmp.Diff(c.want, got); diff != "" || (err != nil) != c.fails || ManagerSilent(err) != (c.exitCode == 110) {
			t.Errorf("%s: %v %s", c.name, err, diff)
		}
	}
}

func TestAnotherClusterIsRefused(t *testing.T) {
	if _, err := answering(`{"fsid":"theirs"}`, 0).OSDMap(t.Context()); !errors.Is(err, ErrWrongCluster) {
		t.Errorf("the error is %v", err)
	}
}

func TestUnclean(t *testing.T) {
	pgs := PGs{Ready: true, States: map[string]int64{"active+clean": 5, "active+clean+scrubbing+deep": 1, "active+clean+inconsistent": 2, "stale+active+clean": 3}}
	if got := pgs.Unclean(nil); got != "2 active+clean+inconsistent, 3 stale+active+clean" {
		t.Errorf("by default: %s", got)
	}
	if got := pgs.Unclean(regexp.MustCompile(`^active`)); got != "3 stale+active+clean" {
		t.Errorf("by a pattern: %s", got)
	}
	if (PGs{}).Unclean(nil) == "" {
		t.Error("no figures count as clean")
	}
}
