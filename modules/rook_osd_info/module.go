// Package rookosdinfo is the rook_osd_info module.
package rookosdinfo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/ceph"
	"settle/pkg/clock"
	"settle/pkg/lists"
	"settle/pkg/rook"
	"settle/pkg/rook/pass"
)

type options struct {
	rook.Target
	StopOSDs        []rook.ID `option:"ok_to_stop_osds" excludes:"ok_to_stop_node" doc:"Ask whether these OSDs may stop together. Each is an id such as 3 or osd.3. The answer for an empty list is no."`
	StopNode        *string   `option:"ok_to_stop_node" doc:"Ask whether all OSDs and monitors of this node may stop together. It is the node's name or its hostname label. A node with neither may stop; one that does not exist is an error."`
	AllowQuorumLoss bool      `option:"allow_quorum_loss" default:"false" doc:"In a cluster with fewer than three monitors, let the node of one stop. Ceph then has no quorum, and serves no new client, until the node is back. It changes nothing in a larger cluster."`
	Settle          int       `option:"settle" default:"10" min:"0" doc:"For how many seconds a yes must hold, with no OSD stopping or starting. Ceph's answers lag by about 5 seconds. A no is returned at once."`
}

// Subject adds the node, since every host of a play asks the gate of the same cluster.
func (o *options) Subject() string {
	if o.StopNode == nil {
		return o.Target.Subject()
	}
	return o.Target.Subject() + ", node " + *o.StopNode
}

// Module is rook_osd_info.
var Module = ansible.Define(docs, inform)

func inform(ctx context.Context, run *ansible.Run, options *options, result *result) error {
	client, cluster, _, err := rook.Open(ctx, run, options.Target)
	if err != nil {
		return err
	}
	result.HealthReport = rook.Recorded(cluster)
	if result.Reconcile, err = pass.Reconcile(ctx, client, cluster); err != nil {
		return err
	}
	osds, err := client.OSDsWithPods(ctx)
	if err != nil {
		return err
	}
	claims, _, err := client.Claims(ctx)
	if err != nil {
		return err
	}
	result.OSDs, result.ClaimsWithoutOSD = lists.Map(osds, describe), rook.ClaimsWithoutOSD(claims, osds)

	gated := options.StopOSDs != nil || options.StopNode != nil
	cephClient, osdMap, err := client.ReachMap(ctx, cluster)
	switch {
	case err == nil:
		result.addCeph(cephClient, osdMap)
	case gated || ctx.Err() != nil:
		return ansible.Fail(ansible.OpConnect, fmt.Errorf("cannot ask Ceph: %w", err))
	case !errors.Is(err, rook.ErrCephOff):
		run.Warn("Ceph was not reached, so up and in are null: %v", err)
	}
	if !gated {
		return nil
	}
	if options.StopNode == nil && len(options.StopOSDs) == 0 {
		result.block(&rook.Blocker{Cause: "nothing_asked", Message: "ok_to_stop_osds is empty, so Ceph was not asked"})
		return nil
	}
	check := &stopCheck{client: client, cephClient: cephClient, cluster: cluster, osdMap: osdMap, osds: osds}
	if err := check.choose(ctx, run, options); err != nil {
		return err
	}
	result.Asked, result.AskedMonitors = check.ids, check.monitors
	run.Step(ansible.OpWait)
	return check.answer(ctx, clock.Seconds(options.Settle), result)
}

// osdFacts is one entry of the result.
type osdFacts struct {
	ID           int    `json:"id" doc:"The OSD's id."`
	Node         string `json:"node" doc:"The node on which its pod runs, or to which it is pinned. Empty for a portable OSD that is not scheduled."`
	Claim        string `json:"claim" doc:"Its data claim. Empty for an OSD on a node's own device."`
	Set          string `json:"set" doc:"Its device set, or an empty string."`
	Class        string `json:"class" doc:"Its device class, from the Deployment's label."`
	Version      string `json:"version" doc:"Its Ceph version, from the Deployment's label."`
	Pod          string `json:"pod" doc:"Its pod, or an empty string."`
	Ready        bool   `json:"ready" doc:"Its Deployment has rolled out and the pod is ready. That does not prove that it is up."`
	Fenced       bool   `json:"fenced" doc:"Its Deployment, or a maintenance copy of that, has the label ceph.rook.io/do-not-reconcile."`
	AwaitingDisk bool   `json:"awaiting_disk" doc:"Rook has destroyed it, and keeps its id for the disk that replaces its own."`
	Up           *bool  `json:"up" doc:"Ceph sees it running. Null when Ceph was not reached."`
	In           *bool  `json:"in" doc:"Ceph places data on it. Null when Ceph was not reached."`
}

type result struct {
	OSDs              []osdFacts     `json:"osds" doc:"Each OSD that has a Deployment, by id."`
	WithoutDeployment []int          `json:"osds_without_deployment" doc:"Ids in Ceph's OSD map that have no Deployment. Empty when Ceph was not reached."`
	ClaimsWithoutOSD  []rook.Claim   `json:"claims_without_osd" doc:"The claims of each device set index that has no OSD."`
	Reconcile         rook.Reconcile `json:"reconcile" doc:"How far the operator has come with the spec."`
	rook.HealthReport
	OKToStop      bool           `json:"ok_to_stop" doc:"Every PG stays active, and the monitors keep their quorum, without what was asked about. allow_quorum_loss waives the quorum of a small cluster. False when no OSDs or node were asked about, and on any failure."`
	PGsClean      bool           `json:"pgs_clean" doc:"Every PG was clean each time that Ceph was asked. False when no OSDs or node were asked about."`
	Asked         []int          `json:"ok_to_stop_osds" doc:"The OSDs that were asked about."`
	AskedMonitors []string       `json:"ok_to_stop_monitors" doc:"The monitors of ok_to_stop_node that were asked about. Empty in a cluster with fewer than three, which has none to spare."`
	BlockedBy     []rook.Blocker `json:"blocked_by" doc:"Why ok_to_stop or pgs_clean is false."`
}

func describe(osd rook.OSD) osdFacts {
	return osdFacts{
		ID: osd.ID, Node: osd.Node(), Claim: osd.Claim, Set: osd.Set, Class: osd.Class, Version: osd.Version,
		Pod: osd.Pod.Name, Ready: osd.RolledOut, Fenced: osd.Fenced, AwaitingDisk: osd.AwaitsDisk,
	}
}

func (r *result) addCeph(cephClient *rook.Ceph, osdMap ceph.OSDMap) {
	r.HealthReport = cephClient.Report
	unmatched := maps.Clone(osdMap.OSDs)
	for i, osd := range r.OSDs {
		state := osdMap.OSDs[osd.ID]
		r.OSDs[i].Up, r.OSDs[i].In = &state.Up, &state.In
		delete(unmatched, osd.ID)
	}
	r.WithoutDeployment = slices.Sorted(maps.Keys(unmatched))
}

func (r *result) block(blockers ...*rook.Blocker) {
	for _, blocker := range blockers {
		if blocker != nil {
			r.BlockedBy = append(r.BlockedBy, *blocker)
		}
	}
}
