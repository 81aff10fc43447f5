package rookosdinfo

import (
	"context"
	"time"

	"settle/pkg/ceph"
	"settle/pkg/rook"
	"settle/pkg/rook/gate"
	"settle/pkg/rook/poll"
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

func (c *stopCheck) question() gate.Question {
	question := gate.Question{Cluster: c.cluster, Map: c.osdMap, Monitors: c.monitors, OSDs: c.osds, OneNodeOnly: gate.Stretched(c.cluster, c.osdMap)}
	if len(c.ids) > 0 {
		question.Choices = [][]int{c.ids}
	}
	return question
}

// answer asks until Ceph says no, or has said yes for the settle period. An outage that outlasts that period is a no.
func (c *stopCheck) answer(ctx context.Context, settle time.Duration, result *result) error {
	cephGate := gate.Gate{Ceph: c.cephClient, Settle: settle}
	cephGate.StartPeriod()
	question, nothingToStop := c.question(), len(c.ids)+len(c.monitors) == 0
	var latest gate.Answer
	waiting := poll.Wait{Client: c.client, Outages: new(rook.Outages), Goal: "for the answer to hold"}
	noAnswer, err := waiting.Until(ctx, settle, func(ctx context.Context) (_ *rook.Blocker, err error) {
		asked := time.Now()
		latest, err = cephGate.Ask(ctx, question)
		// pgs_clean is true only if the PGs were clean each time.
		question.Unclean = latest.Unclean
		if ceph.ManagerSilent(err) {
			return nil, poll.Final(err)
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
