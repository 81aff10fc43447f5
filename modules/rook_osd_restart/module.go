// Package rookosdrestart is the rook_osd_restart module.
package rookosdrestart

import (
	"settle/pkg/ansible"
	"settle/pkg/rook"
)

type result struct {
	Restarted []int          `json:"restarted" doc:"Ids of the OSDs that were restarted and came back, in order. In check mode, those that would be."`
	Skipped   []rook.Skip    `json:"skipped_osds" doc:"Selected OSDs that were left alone. The reason is fenced, scaled_down, awaiting_disk (Rook has destroyed it for a replacement), started_since (its pod is not older than started_before), or removed (Ceph or Kubernetes no longer has it)."`
	Remaining []int          `json:"remaining" doc:"Ids of the selected OSDs that were not restarted, or did not come back."`
	BlockedBy []rook.Blocker `json:"blocked_by" doc:"What the run was waiting for when it failed."`
}

// Module is rook_osd_restart.
var Module = ansible.Define(docs, run)
