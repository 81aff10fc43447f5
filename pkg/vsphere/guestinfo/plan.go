package guestinfo

import (
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/internal/vm"
)

// warnings says where the result will not be what the options lead a user to expect.
func warnings(want *Options, found *vsphere.VM) (texts []string) {
	if vsphere.OutOfTouch(found) != "" {
		texts = append(texts, vm.StaleWords(found))
	}
	if want.TagDetails {
		texts = append(texts, "tag_details has no effect without tags.")
	}
	return texts
}
