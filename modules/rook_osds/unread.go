package rookosds

import (
	"fmt"

	"settle/modules/rook_osds/storage"
	"settle/pkg/jsontree"
)

const (
	setConfigRemedy = "leave config out, and give encrypted: true for encryption, or the annotations crushDeviceClass, " +
		"crushInitialWeight and crushPrimaryAffinity on its templates"
	nodeTemplatesRemedy = "give them to an item of device_sets"
)

// unreadFields refuses the fields that the CRD takes and the operator never reads. A value that the spec has already
// gets only a warning, so that the task which wrote it can run again.
func (p plan) unreadFields(options *options) (problems, warnings []string) {
	note := func(key, name, field string, given any, finding, remedy string) {
		before := itemOf(p.before, key, name)
		if storage.Rules.Same("", before, storage.Rules.Merge(before, tree{field: given})) {
			warnings = append(warnings, finding+"; "+remedy+".")
		} else {
			problems = append(problems, finding+"; "+remedy)
		}
	}
	for _, set := range options.sets() {
		if config := jsontree.WithoutNulls(jsontree.Branch(set.fields, "config")); len(config) > 0 && !set.absent {
			finding := fmt.Sprintf("Rook does not read the config of device set %q", set.name)
			note(storage.SetsKey, set.name, "config", config, finding, setConfigRemedy)
		}
	}
	for _, node := range options.nodes() {
		if templates, _ := node.fields["volumeClaimTemplates"].([]any); len(templates) > 0 && !node.absent {
			finding := fmt.Sprintf("Rook makes no claims from the volumeClaimTemplates of node %q", node.name)
			note(storage.NodesKey, node.name, "volumeClaimTemplates", templates, finding, nodeTemplatesRemedy)
		}
	}
	return problems, warnings
}

// itemOf is empty if the spec has no set or node of that name.
func itemOf(spec storage.Spec, key, name string) tree {
	for _, item := range spec.Items(key) {
		if item.Text("name") == name {
			return item.Tree()
		}
	}
	return tree{}
}
