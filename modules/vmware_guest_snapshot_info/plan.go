package vmwareguestsnapshotinfo

import (
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/vmread"
)

// warnings says what the list of snapshots does not show.
func warnings(found *vsphere.VM) (texts []string) {
	if vmread.OutOfTouch(found) != "" {
		texts = append(texts, vm.StaleWords(found))
	}
	if found.Runtime.ConsolidationNeeded {
		texts = append(texts, vm.ConsolidationWords)
	}
	return texts
}
