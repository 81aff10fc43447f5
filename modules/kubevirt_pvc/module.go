// Package kubevirtpvc is kubevirt_pvc: it manages one PersistentVolumeClaim, and waits until it is usable or gone.
package kubevirtpvc

import (
	"settle/pkg/ansible"
	"settle/pkg/jsontree"
)

// result has community.kubevirt's keys, and outcome.
type result struct {
	Outcome  string          `json:"outcome,omitempty" returned:"on success" doc:"Why the wait ended: bound, awaiting_consumer, populated, upload_ready, resized, awaiting_pod_restart, deleted or not_waited."`
	Method   string          `json:"method,omitempty" returned:"once the claim has been read" doc:"The write that the task makes when one is needed: create, patch, replace or delete."`
	Result   map[string]any  `json:"result" masked:"true" doc:"The claim as last seen, or in check mode as it would be, with secrets masked. Empty if there was none."`
	Diff     jsontree.Change `json:"diff" masked:"true" doc:"What was changed or would be, under before and after. Empty when nothing differs."`
	Duration int             `json:"duration" doc:"Whole seconds spent waiting."`
}

// Module is kubevirt_pvc.
var Module = ansible.Define(docs, manage)
