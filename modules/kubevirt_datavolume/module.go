// Package kubevirtdatavolume is kubevirt_datavolume: it manages one of CDI's DataVolumes, and waits until its disk is usable or gone.
package kubevirtdatavolume

import (
	"settle/pkg/ansible"
	"settle/pkg/jsontree"
)

// The outcomes that a plain claim does not have.
const (
	adopted = "adopted"
	paused  = "paused"
)

type result struct {
	Outcome  string          `json:"outcome,omitempty" returned:"on success" doc:"Why the wait ended: populated, adopted, awaiting_consumer, upload_ready, paused, resized, deleted or not_waited."`
	Result   map[string]any  `json:"result" masked:"true" doc:"The DataVolume as last seen, or in check mode as it would be, with secrets masked. Empty if there was none, as when CDI has collected it."`
	Claim    map[string]any  `json:"claim" masked:"true" doc:"Its PersistentVolumeClaim, in the same way."`
	Diff     jsontree.Change `json:"diff" masked:"true" doc:"What was changed or would be, under before and after, with the claim's part under claim. Empty when nothing differs."`
	Duration int             `json:"duration" doc:"Whole seconds spent waiting."`
}

// Module is kubevirt_datavolume.
var Module = ansible.Define(docs, manage)
