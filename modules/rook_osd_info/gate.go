package rookosdinfo

import (
	"context"
	"slices"
	"strings"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/ceph"
	"settle/pkg/rook"
	"settle/pkg/rook/gate"
)

// stopCheck answers ok_to_stop, starting from one OSD map.
type stopCheck struct {
	client     *rook.Client
	cephClient *rook.Ceph
	cluster    rook.Cluster
	osdMap     ceph.OSDMap
	osds       []rook.OSD
	// ids and monitors are what is to stop.
	ids      []int
	monitors []string
	// noQuorum is a no that stands whatever Ceph says.
	noQuorum *rook.Blocker
}

// choose finds what the options ask about.
func (c *stopCheck) choose(ctx context.Context, run *ansible.Run, options *options) error {
	if options.StopNode == nil {
		c.ids = rook.Numbers(options.StopOSDs)
		if unknown := c.osdMap.Lacks(c.ids); len(unknown) > 0 {
			return ansible.Failf(ansible.OpValidate, "Ceph has no %s; check ok_to_stop_osds", ceph.Listed(unknown))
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

// answer asks until Ceph says no, or has said yes for the settle period. An outage that outlasts that period is a no.
func (c *stopCheck) answer(ctx context.Context, settle time.Duration, result *result) error {
	cephGate := gate.Gate{Ceph: c.cephClient, Settle: settle}
	cephGate.StartPeriod()
	question := gate.Question{Cluster: c.cluster, Map: c.osdMap, Monitors: c.monitors, OSDs: c.osds, OneNodeOnly: gate.Stretched(c.cluster, c.osdMap)}
	if len(c.ids) > 0 {
		question.Choices = [][]int{c.ids}
	}
	nothingToStop := len(c.ids)+len(c.monitors) == 0
	var latest gate.Answer
	waiting := gate.Wait{Client: c.client, Outages: new(rook.Outages), Goal: "for the answer to hold"}
	noAnswer, err := waiting.Until(ctx, settle, func(ctx context.Context) (_ *rook.Blocker, err error) {
		asked := time.Now()
		latest, err = cephGate.Ask(ctx, question)
		// pgs_clean is true only if the PGs were clean each time.
		question.Unclean = latest.Unclean
		if ceph.ManagerSilent(err) {
			return nil, gate.Final(err)
		}
		if err != nil || latest.Refused != nil || c.noQuorum != nil || nothingToStop || cephGate.Settled(asked) {
			return nil, err
		}
		return &rook.Blocker{Cause: "settling", Message: "Ceph says yes"}, nil
	})
	if ceph.ManagerSilent(err) {
		noAnswer, err = waiting.Outages.Classify(err)
	}
	if err != nil {
		return err
	}
	if noAnswer != nil {
		result.block(noAnswer, c.noQuorum)
		return nil
	}
	result.OKToStop, result.PGsClean = latest.Refused == nil && c.noQuorum == nil, latest.Unclean == nil
	result.block(latest.Refused, c.noQuorum, latest.Unclean)
	return nil
}
