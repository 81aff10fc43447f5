package gate

import (
	"cmp"
	"context"
	"strings"
	"testing"
	"time"

	"settle/pkg/ceph"
	"settle/pkg/rook"
)

func TestAsk(t *testing.T) {
	const (
		clean, peering = "active+clean", "peering"
		sameMap        = `{"fsid":"ours","osds":[{"osd":0,"up":1,"in":1}]}`
		changedMap     = `{"fsid":"ours","osds":[{"osd":0,"up":0,"in":1}]}`
	)
	both := [][]int{{0, 1}, {0}}
	twoNodes := []rook.OSD{{ID: 0, Host: "a"}, {ID: 1, Host: "b"}}
	for _, c := range []struct {
		name      string
		question  Question
		pgs, dump string
		// refuses is the start of the commands to which Ceph says no.
		refuses  string
		cause    string
		choice   int
		unclean  bool
		commands string
	}{
		{name: "yes to the largest choice", question: Question{Choices: both}, pgs: clean, dump: sameMap, commands: "pg stat, osd ok-to-stop 0 1, osd dump"},
		{name: "yes to a smaller one", question: Question{Choices: both}, pgs: clean, dump: sameMap, refuses: "osd ok-to-stop 0 1", choice: 1,
			commands: "pg stat, osd ok-to-stop 0 1, osd ok-to-stop 0, osd dump"},
		{name: "no to all, so the monitors are not asked", question: Question{Choices: both, Monitors: []string{"a"}}, pgs: clean, refuses: "osd ok-to-stop",
			cause: "not_ok_to_stop", choice: 1, commands: "pg stat, osd ok-to-stop 0 1, osd ok-to-stop 0"},
		{name: "an OSD stopped meanwhile", question: Question{Choices: both}, pgs: clean, dump: changedMap, cause: "osd_map_changed",
			commands: "pg stat, osd ok-to-stop 0 1, osd dump"},
		{name: "unclean PGs leave the smallest choice", question: Question{Choices: both}, pgs: peering, dump: sameMap, choice: 1, unclean: true,
			commands: "pg stat, osd ok-to-stop 0, osd dump"},
		{name: "an earlier finding stands", question: Question{Unclean: new(rook.Blocker)}, unclean: true},
		{name: "two nodes of a stretch cluster", question: Question{Choices: both[:1], OneNodeOnly: true, OSDs: twoNodes}, pgs: clean, cause: "stretch_cluster",
			commands: "pg stat, osd ok-to-stop 0 1"},
		{name: "a monitor that is needed", question: Question{Monitors: []string{"a"}}, pgs: clean, refuses: "mon ok-to-stop", cause: "mon_quorum_at_risk",
			commands: "pg stat, mon ok-to-stop a"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var commands []string
			run := func(_ context.Context, argv []string) (ceph.Reply, error) {
				command, _, _ := strings.Cut(strings.Join(argv[1:], " "), " --")
				commands = append(commands, command)
				switch {
				case c.refuses != "" && strings.HasPrefix(command, c.refuses):
					return ceph.Reply{Stdout: `{"ok_to_stop":false}`, ExitCode: 16}, nil
				case command == "pg stat":
					return ceph.Reply{Stdout: `{"pg_ready":true,"pg_summary":{"num_pgs":1,"num_pg_by_state":[{"name":"` + c.pgs + `","num":1}]}}`}, nil
				case command == "osd dump":
					return ceph.Reply{Stdout: c.dump}, nil
				}
				return ceph.Reply{Stdout: `{"ok_to_stop":true}`}, nil
			}
			gate := Gate{Ceph: &rook.Ceph{Client: &ceph.Client{Run: run, FSID: "ours"}}}
			c.question.Map = ceph.OSDMap{OSDs: map[int]ceph.OSD{0: {Up: true, In: true}}}
			answer, err := gate.Ask(t.Context(), c.question)
			cause := cmp.Or(answer.Refused, new(rook.Blocker)).Cause
			if err != nil || cause != c.cause || answer.Choice != c.choice || (answer.Unclean != nil) != c.unclean {
				t.Errorf("the answer is %+v with the cause %q, %v", answer, cause, err)
			}
			if got := strings.Join(commands, ", "); got != c.commands {
				t.Errorf("it ran %s", got)
			}
		})
	}
}

func TestSettled(t *testing.T) {
	for _, c := range []struct {
		name          string
		settle, asked time.Duration
		want          bool
	}{
		{name: "within the period", settle: 10 * time.Second, asked: 9 * time.Second},
		{name: "at its end", settle: 10 * time.Second, asked: 10 * time.Second, want: true},
		{name: "with no period the first yes counts", asked: -time.Second, want: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			gate := Gate{Settle: c.settle}
			gate.StartPeriod()
			if got := gate.Settled(gate.since.Add(c.asked)); got != c.want {
				t.Errorf("it is %t", got)
			}
		})
	}
}
