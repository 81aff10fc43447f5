package vmwareguestinfo

import (
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/tagging"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/vmread"
)

// warnings says where the result will not be what the options lead a user to expect.
func warnings(want *options, found *vsphere.VM) (texts []string) {
	if vmread.OutOfTouch(found) != "" {
		texts = append(texts, vm.StaleWords(found))
	}
	if want.TagDetails && !want.Tags {
		texts = append(texts, "tag_details has no effect without tags.")
	}
	return texts
}

// shownTags gives the tags in the form that the options ask for. It is never nil.
func shownTags(want *options, attached []*tagging.Tag) []any {
	shown := []any{}
	for _, detail := range tagging.Details(attached) {
		if want.TagDetails {
			shown = append(shown, detail)
		} else {
			shown = append(shown, detail.Name)
		}
	}
	return shown
}
