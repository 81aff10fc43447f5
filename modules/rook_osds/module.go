// Package rookosds is the rook_osds module.
package rookosds

import (
	"settle/pkg/ansible"
	"settle/pkg/rook"
	"settle/pkg/rook/provision"
)

type result struct {
	Created      []int               `json:"created" doc:"Ids of the OSDs whose Deployment appeared during this run."`
	Updated      []int               `json:"updated" doc:"Ids of those whose pod template changed during this run, which restarts them. In check mode, those under will_restart."`
	WillRestart  []int               `json:"will_restart" doc:"Ids of those that the operator has to restart for this task's change, as foreseen before the write. It may restart others for reasons of its own."`
	Unchanged    []int               `json:"unchanged" doc:"Ids of the others, unless they are under skipped_osds or failures."`
	Skipped      []rook.Skip         `json:"skipped_osds" doc:"OSDs that the operator leaves alone. The reason is fenced, scaled_down, awaiting_disk for one that Rook has destroyed for a replacement, node_not_in_spec, node_unavailable for one that is down on a node that the operator passes over, or not_updated for one that kept an older image, as on a cordoned node."`
	OSDCount     int                 `json:"osd_count" doc:"How many OSDs have a Deployment, without those that are destroyed and await a disk."`
	Provisioning []provision.Report  `json:"provisioning" doc:"The last report of each prepare job that was seen during this run."`
	Failures     []provision.Failure `json:"failures" doc:"What the operator or a prepare job could not do."`
	Pending      []awaited           `json:"pending" doc:"What was still awaited at the end."`
	StaleMaps    []string            `json:"stale_status_maps" doc:"Status ConfigMaps that an earlier pass left behind. They are never awaited or deleted; the operator sweeps them after a pass without errors."`
	Reconcile    rook.Reconcile      `json:"reconcile" doc:"How far the operator has come with the spec."`
	rook.HealthReport
}

// awaited is one thing that has not happened yet.
type awaited struct {
	Target  string `json:"target" doc:"A node, a claim, a device set, a pod, an OSD such as osd.3, or the CephCluster."`
	Cause   string `json:"cause" doc:"A stable snake_case word."`
	Message string `json:"message" masked:"true" doc:"The same for a reader."`
	// pools are those for whose sake Ceph refuses to stop an OSD.
	pools []string
}

// Module is rook_osds.
var Module = ansible.Define(docs, run)
