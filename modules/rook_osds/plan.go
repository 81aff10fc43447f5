package rookosds

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/modules/rook_osds/inventory"
	"settle/modules/rook_osds/owner"
	"settle/modules/rook_osds/storagespec"
	"settle/pkg/ansible"
	"settle/pkg/ceph"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/rook"
)

// state is what a plan is made from.
type state struct {
	cluster rook.Cluster
	have    inventory.Inventory
}

// proposal is the one patch that the task needs, and what is to be said of it.
type proposal struct {
	state
	options       *options
	before, after storagespec.Spec
	// changes holds the fields of spec.storage that differ, each whole. It is empty when there is nothing to write.
	changes            tree
	problems, warnings []string
	// missingNodes are new in the spec, and not in the cluster yet. Only check mode gets so far with any.
	missingNodes []string
}

func (p *proposal) refuse(format string, args ...any) {
	p.problems = append(p.problems, fmt.Sprintf(format, args...))
}
func (p *proposal) warn(format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf(format, args...))
}

// metBy reports whether the task has nothing to write to that CephCluster.
func (o *options) metBy(cluster rook.Cluster) bool {
	return len(merge(o, state{cluster: cluster}).changes) == 0
}

// merge lays the task's wishes over the spec.
func merge(options *options, seen state) *proposal {
	before := storagespec.Of(seen.cluster)
	old := before.Tree()
	wanted := options.selection()
	if wanted["useAllDevices"] == false && old["useAllDevices"] == nil {
		// Nothing lies above the cluster's own setting for it to override.
		delete(wanted, "useAllDevices")
	}
	wanted[storagespec.SetsKey] = mergeByName(old[storagespec.SetsKey], options.sets())
	wanted[storagespec.NodesKey] = mergeByName(old[storagespec.NodesKey], options.nodes())
	maps.DeleteFunc(wanted, func(key string, value any) bool { return storagespec.Rules.Same(key, old[key], value) })
	maps.Copy(old, wanted)
	return &proposal{state: seen, options: options, before: before, after: storagespec.Spec{Object: kube.ObjectOf(old)}, changes: wanted}
}

func mergeByName(existing any, wanted []item) []any {
	items, _ := existing.([]any)
	items = append([]any{}, items...)
	for _, wish := range wanted {
		named := func(candidate any) bool {
			fields, _ := candidate.(tree)
			return fields["name"] == wish.name
		}
		switch at := slices.IndexFunc(items, named); {
		case wish.absent:
			items = slices.DeleteFunc(items, named)
		case at < 0:
			items = append(items, storagespec.Rules.Merge(tree{"name": wish.name}, wish.fields))
		default:
			items[at] = storagespec.Rules.Merge(items[at].(tree), wish.fields)
		}
	}
	return items
}

// validate runs every check. When nothing is to be written, what is wrong with the spec is the operator's to say.
func (p *proposal) validate(checkMode bool) error {
	ownerWarnings, err := p.checkOwners()
	if err != nil {
		return err
	}
	known := p.faultsOf(p.before)
	for _, fault := range p.faultsOf(p.after) {
		if slices.Contains(known, fault) {
			fault += " (this is already in the CephCluster)"
		}
		if len(p.changes) == 0 {
			p.warn("The operator cannot use all of the spec: %s.", fault)
		} else {
			p.refuse("%s", fault)
		}
	}
	if checkMode && p.have.Nodes != nil {
		p.missingNodes = lists.Keep(p.addedNodes(), func(name string) bool { return len(p.have.Nodes.Named(name)) == 0 })
	}
	for _, check := range []func(){
		p.checkIgnoredNodes, p.checkLosses, p.checkBreakages, p.checkStrandedOSDs, p.checkSkippedNodes, p.addCaveats,
		p.checkUnreadFields, p.checkSelections, p.checkClasses,
	} {
		check()
	}
	if len(p.problems) > 0 {
		return errors.New("nothing was written, because " + phrase.Abridge(p.problems, "; ", 10))
	}
	p.warnings = append(p.warnings, ownerWarnings...)
	return p.checkMovesAreVerified()
}

// faultsOf lists what the operator cannot use in a spec, whoever wrote it.
func (p *proposal) faultsOf(spec storagespec.Spec) []string {
	return slices.Concat(spec.Problems(), p.nodesListedTwice(spec), p.inheritedResourceProblems(spec))
}

// checkIgnoredNodes objects only if the task has a part in it: a list that was already there does the operator no harm.
func (p *proposal) checkIgnoredNodes() {
	_, switched := p.changes["useAllNodes"]
	given := slices.ContainsFunc(p.options.nodes(), func(node item) bool { return !node.absent })
	if p.after.Get("useAllNodes").Bool() && len(p.after.Items(storagespec.NodesKey)) > 0 && (switched || given) {
		p.refuse("Rook ignores nodes while useAllNodes is true; give use_all_nodes: false, or leave no nodes")
	}
}

// setChange is one device set before and after the plan. Either may be the zero Object.
type setChange struct {
	name     string
	old, set kube.Object
	osds     []int
}

// oldSets are those that the spec has before the plan.
func (p *proposal) oldSets() []setChange {
	return lists.Map(p.before.Items(storagespec.SetsKey), func(old kube.Object) setChange {
		return p.changeOf(old, p.after.Item(storagespec.SetsKey, old.Text("name")))
	})
}

func (p *proposal) changeOf(old, set kube.Object) setChange {
	name := old.Text("name")
	return setChange{name, old, set, rook.IDs(lists.Keep(p.have.OSDs, func(osd rook.OSD) bool { return osd.Set == name }))}
}

// refuseByNode refuses once for each node of the OSDs. format takes the node's name and its OSDs.
func (p *proposal) refuseByNode(osds []rook.OSD, format string) {
	byHost, hosts := lists.Group(osds, func(osd rook.OSD) string { return osd.Host })
	for _, host := range slices.Sorted(slices.Values(hosts)) {
		p.refuse(format, host, ceph.Listed(rook.IDs(byHost[host])))
	}
}

func (p *proposal) changedFields() []string { return slices.Sorted(maps.Keys(p.changes)) }

// checkOwners refuses to write a field that a tool owns. If the task allows that, it returns a warning.
func (p *proposal) checkOwners() (warnings []string, err error) {
	var claims []string
	owners := map[string]string{}
	for _, field := range p.changedFields() {
		if name := owner.Of(p.cluster, field); name != "" {
			owners[field], claims = name, append(claims, name+" owns spec.storage."+field)
		}
	}
	if len(claims) == 0 {
		return nil, nil
	}
	const risk = "owner's next run would fail on the change, or undo it and leave its OSDs outside the spec"
	if p.options.AllowOwnedFields {
		return []string{fmt.Sprintf("Make the same change at its source, since %s. Otherwise the %s.", strings.Join(claims, ", and "), risk)}, nil
	}
	err = fmt.Errorf("nothing was written, because %s. The %s. Make the change there, or give allow_owned_fields: true",
		strings.Join(claims, ", and "), risk)
	return nil, ansible.Diagnose(err, "field_owned", tree{"owners": owners})
}

// body is the merge patch. It replaces lists whole, which is safe only together with the resourceVersion.
func (p *proposal) body() tree {
	metadata := tree{"resourceVersion": p.cluster.ResourceVersion()}
	if fields, changed := owner.Record(p.cluster, p.changedFields()); changed {
		metadata["annotations"] = tree{owner.Annotation: fields}
	}
	return tree{"metadata": metadata, "spec": tree{"storage": p.changes}}
}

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
