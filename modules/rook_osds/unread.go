package rookosds

import (
	"fmt"

	"settle/modules/rook_osds/storagespec"
	"settle/pkg/jsontree"
)

const (
	setConfigRemedy = "leave config out, and give encrypted: true for encryption, or the annotations crushDeviceClass, " +
		"crushInitialWeight and crushPrimaryAffinity on its templates"
	nodeTemplatesRemedy = "give them to an item of device_sets"
)

// checkUnreadFields refuses the fields that the CRD takes and the operator never reads. A value that the spec has already
// gets only a warning, so that the task which wrote it can run again.
func (p *proposal) checkUnreadFields() {
	note := func(key, name, field string, given any, finding, remedy string) {
		before := p.before.Item(key, name).Tree()
		if storagespec.Rules.Same("", before, storagespec.Rules.Merge(before, tree{field: given})) {
			p.warn("%s; %s.", finding, remedy)
		} else {
			p.refuse("%s; %s", finding, remedy)
		}
	}
	for _, set := range p.options.sets() {
		if config := jsontree.WithoutNulls(jsontree.Branch(set.fields, "config")); len(config) > 0 && !set.absent {
			finding := fmt.Sprintf("Rook does not read the config of device set %q", set.name)
			note(storagespec.SetsKey, set.name, "config", config, finding, setConfigRemedy)
		}
	}
	for _, node := range p.options.nodes() {
		if templates, _ := node.fields["volumeClaimTemplates"].([]any); len(templates) > 0 && !node.absent {
			finding := fmt.Sprintf("Rook makes no claims from the volumeClaimTemplates of node %q", node.name)
			note(storagespec.NodesKey, node.name, "volumeClaimTemplates", templates, finding, nodeTemplatesRemedy)
		}
	}
}
