// Package rookosdinfo is the rook_osd_info module.
package rookosdinfo

import (
	"context"
	"errors"
	"fmt"

	"settle/pkg/ansible"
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
