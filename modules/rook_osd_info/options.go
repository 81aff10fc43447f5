package rookosdinfo

import "settle/pkg/rook"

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
