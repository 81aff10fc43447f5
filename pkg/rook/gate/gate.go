// Package gate decides whether OSDs and monitors may stop. For some seconds after an OSD has stopped, Ceph still says
// that all is well. So a yes counts only once it has held for a settle period, over an OSD map that has not changed.
// Wait repeats such a question, or any other, until nothing blocks.
package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"settle/pkg/ceph"
	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/rook"
)

// CauseQuorumAtRisk says that too few monitors would be left.
const CauseQuorumAtRisk = "mon_quorum_at_risk"

// Gate asks one cluster's Ceph. Its user repeats Ask until a yes has Settled.
type Gate struct {
	Ceph   *rook.Ceph
	Settle time.Duration

	since time.Time
}

// StartPeriod begins the settle period afresh.
func (g *Gate) StartPeriod() { g.since = time.Now() }

// Settled reports whether a yes counts. It goes by when the asking began, since the answer may be that old.
func (g *Gate) Settled(asked time.Time) bool {
	return g.Settle == 0 || asked.Sub(g.since) >= g.Settle
}

// Question is what is to stop.
type Question struct {
	Cluster rook.Cluster
	// Map is the OSD map that must not have changed.
	Map ceph.OSDMap
	// Choices are sets of OSDs, the most wanted first and the smallest last. Ceph is never allowed to add to one.
	Choices  [][]int
	Monitors []string
	// OneNodeOnly refuses a choice unless it is on one node with the OSDs that are down. OSDs then says where each is.
	OneNodeOnly bool
	OSDs        []rook.OSD
	// Unclean is an earlier finding that is to stand. With it the PGs are not asked about again.
	Unclean *rook.Blocker
}

// Answer is what Ceph said once.
type Answer struct {
	// Refused is nil for a yes. Choice is then the index of the OSDs that may stop.
	Refused *rook.Blocker
	Choice  int
	// Unclean is nil if every PG is clean. It does not make the answer a no.
	Unclean *rook.Blocker
	// Map is the OSD map as it was after the manager's yes, and nil if there was no such yes.
	Map *ceph.OSDMap
}

// Ask puts the question once. With an error it returns what it had learnt until then.
func (g *Gate) Ask(ctx context.Context, question Question) (answer Answer, err error) {
	answer.Unclean = question.Unclean
	if answer.Unclean == nil {
		answer.Unclean, err = g.Ceph.PGBlocker(ctx, question.Cluster, question.Map)
	}
	if err == nil && len(question.Choices) > 0 {
		err = g.askAboutOSDs(ctx, question, &answer)
	}
	if err == nil && answer.Refused == nil && len(question.Monitors) > 0 {
		answer.Refused, err = g.askAboutMonitors(ctx, question.Monitors)
	}
	return answer, err
}

func (g *Gate) askAboutOSDs(ctx context.Context, question Question, answer *Answer) (err error) {
	first := 0
	if answer.Unclean != nil {
		// No large batch is wanted now. The smallest one's answer still names the pools that are at risk.
		first = len(question.Choices) - 1
	}
	for choice := first; choice < len(question.Choices); choice++ {
		answer.Choice = choice
		answer.Refused, err = g.askManager(ctx, question, question.Choices[choice])
		if answer.Refused == nil {
			break
		}
	}
	if err != nil || answer.Refused != nil {
		return err
	}
	// The map comes last: the monitors know of a stop at once, and the manager only later.
	current, err := g.Ceph.ReadMap(ctx)
	if err != nil {
		return err
	}
	answer.Map = &current
	if !current.SameOSDs(question.Map) {
		answer.Refused = &rook.Blocker{Cause: "osd_map_changed", Message: "an OSD has just stopped or started, so Ceph's answers may be stale"}
	}
	return nil
}

func (g *Gate) askManager(ctx context.Context, question Question, ids []int) (*rook.Blocker, error) {
	refused, err := g.Ceph.StopBlocker(ctx, question.Map, ids)
	if refused != nil || err != nil || !question.OneNodeOnly {
		return refused, err
	}
	return stretchBlocker(question.OSDs, question.Map, ids), nil
}

func (g *Gate) askAboutMonitors(ctx context.Context, names []string) (*rook.Blocker, error) {
	ok, err := g.Ceph.MonitorsOKToStop(ctx, names)
	if ok || err != nil {
		return nil, err
	}
	message := fmt.Sprintf("without %s, too few monitors would be left for a quorum; `ceph status` shows which are in it", DescribeMonitors(names))
	return &rook.Blocker{Cause: CauseQuorumAtRisk, Message: message}, nil
}

// DescribeMonitors names monitors within a sentence.
func DescribeMonitors(names []string) string {
	if len(names) == 1 {
		return "the monitor " + names[0]
	}
	return "the monitors " + phrase.List(names)
}

// Stretched reports whether PGs need a copy in each of several zones to stay active. Ceph's ok-to-stop only counts
// copies, so it would let both copies of one zone stop.
func Stretched(cluster rook.Cluster, osdMap ceph.OSDMap) bool {
	return len(cluster.Get("spec.mon.stretchCluster.zones").Array()) > 0 ||
		osdMap.HasPool(func(pool ceph.Pool) bool { return pool.Stretched })
}

// stretchBlocker is nil if the OSDs, and those that are down already, are all on one node.
// An OSD whose node is not known counts as being on a node of its own.
func stretchBlocker(osds []rook.OSD, osdMap ceph.OSDMap, ids []int) *rook.Blocker {
	nodeOf := func(id int) string { return cmp.Or(rook.ByID(osds, id).Node(), "the node of "+ceph.Name(id)) }
	_, nodes := lists.Group(slices.Concat(ids, osdMap.Down()), nodeOf)
	if len(ids) == 0 || len(nodes) == 1 {
		return nil
	}
	return &rook.Blocker{Cause: "stretch_cluster", OSDs: ids, Message: fmt.Sprintf(
		"in a stretch cluster the OSDs of only one node may be down, since Ceph does not check that each zone keeps a copy; stopping %s%s would affect %s",
		ceph.Listed(ids), osdMap.WhileDown(), phrase.List(nodes))}
}
