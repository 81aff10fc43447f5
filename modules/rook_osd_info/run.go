package rookosdinfo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/ceph"
	"settle/pkg/clock"
	"settle/pkg/phrase"
	"settle/pkg/rook"
	"settle/pkg/rook/pass"
)

func run(ctx context.Context, run *ansible.Run, options *options, result *result) error {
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
	result.OSDs, result.ClaimsWithoutOSD = describe(osds), rook.ClaimsWithoutOSD(claims, osds)

	gated := options.StopOSDs != nil || options.StopNode != nil
	cephClient, osdMap, err := readCeph(ctx, client, cluster)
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

func readCeph(ctx context.Context, client *rook.Client, cluster rook.Cluster) (*rook.Ceph, ceph.OSDMap, error) {
	cephClient, err := client.Reach(ctx, cluster)
	if err != nil {
		return nil, ceph.OSDMap{}, err
	}
	osdMap, err := cephClient.ReadMap(ctx)
	return cephClient, osdMap, err
}

// choose finds what the options ask about.
func (c *stopCheck) choose(ctx context.Context, run *ansible.Run, options *options) error {
	if options.StopNode == nil {
		c.ids = rook.Numbers(options.StopOSDs)
		if unknown := c.osdMap.Lacks(c.ids); len(unknown) > 0 {
			return ansible.Failf(ansible.OpValidate, "Ceph has no %s; check ok_to_stop_osds", phrase.List(ceph.Names(unknown)))
		}
		return nil
	}
	nodeNames, err := c.client.NodeNames(ctx, c.osds, strings.TrimSpace(*options.StopNode))
	if err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	ids := rook.IDsOn(c.osds, nodeNames)
	// The Deployment of a purged OSD holds no data.
	purged := c.osdMap.Lacks(ids)
	c.ids = slices.DeleteFunc(ids, func(id int) bool { return slices.Contains(purged, id) })
	return c.findMonitors(ctx, run, nodeNames, options.AllowQuorumLoss)
}
