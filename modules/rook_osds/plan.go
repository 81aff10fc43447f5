package rookosds

import (
	"errors"
	"maps"
	"slices"

	"settle/modules/rook_osds/storage"
	"settle/pkg/kube"
	"settle/pkg/phrase"
	"settle/pkg/rook"
)

// plan is the one patch that the task needs.
type plan struct {
	// cluster is the CephCluster that holds before. Only makePlan sets it.
	cluster       rook.Cluster
	before, after storage.Spec
	// changes holds the fields of spec.storage that differ, each whole. It is empty when there is nothing to write.
	changes  tree
	warnings []string
	// missingNodes are new in the spec, and not in the cluster yet. Only check mode gets so far with any.
	missingNodes []string
}

// merge lays the task's wishes over the spec.
func merge(options *options, before storage.Spec) plan {
	old := before.Tree()
	wanted := options.selection()
	if wanted["useAllDevices"] == false && old["useAllDevices"] == nil {
		// Nothing lies above the cluster's own setting for it to override.
		delete(wanted, "useAllDevices")
	}
	wanted[storage.SetsKey], wanted[storage.NodesKey] = mergeByName(old[storage.SetsKey], options.sets()), mergeByName(old[storage.NodesKey], options.nodes())
	maps.DeleteFunc(wanted, func(key string, value any) bool { return storage.Rules.Same(key, old[key], value) })
	maps.Copy(old, wanted)
	return plan{before: before, after: storage.Spec{Object: kube.ObjectOf(old)}, changes: wanted}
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
			items = append(items, storage.Rules.Merge(tree{"name": wish.name}, wish.fields))
		default:
			items[at] = storage.Rules.Merge(items[at].(tree), wish.fields)
		}
	}
	return items
}

// makePlan merges and validates. When nothing is to be written, what is wrong with the spec is the operator's to say.
func makePlan(options *options, cluster rook.Cluster, have inventory, checkMode bool) (plan, error) {
	p := merge(options, storage.Of(cluster))
	p.cluster = cluster
	ownerWarnings, err := p.checkOwners(options)
	if err != nil {
		return p, err
	}
	problems, known := p.faultsOf(p.after, have), p.faultsOf(p.before, have)
	for i, problem := range problems {
		if slices.Contains(known, problem) {
			problems[i] += " (this is already in the CephCluster)"
		}
	}
	if len(p.changes) == 0 {
		for _, problem := range problems {
			p.warnings = append(p.warnings, "The operator cannot use all of the spec: "+problem+".")
		}
		problems = nil
	}
	if checkMode && have.nodes != nil {
		p.missingNodes = slices.DeleteFunc(p.addedNodes(have), func(name string) bool { return len(have.nodes.named(name)) > 0 })
	}
	unusableNodes, nodeWarnings := p.skippedNodes(have)
	unreadFields, fieldWarnings := p.unreadFields(options)
	selections, selectionWarnings := p.selectionProblems(options)
	classes, classWarnings := p.classProblems(have)
	problems = slices.Concat(problems, p.ignoredNodes(options), p.losses(have), p.breakages(have), p.strandedOSDs(have),
		unusableNodes, unreadFields, selections, classes)
	if len(problems) > 0 {
		return p, errors.New("nothing was written, because " + phrase.Abridge(problems, "; ", 10))
	}
	p.warnings = slices.Concat(p.warnings, nodeWarnings, p.caveats(have), fieldWarnings, selectionWarnings, classWarnings, ownerWarnings)
	return p, p.checkMovesAreVerified(options, have)
}

// faultsOf lists what the operator cannot use in a spec, whoever wrote it.
func (p plan) faultsOf(spec storage.Spec, have inventory) []string {
	return slices.Concat(spec.Problems(), have.nodesListedTwice(spec), have.inheritedResourceProblems(p.cluster, spec))
}

// ignoredNodes objects only if the task has a part in it: a list that was already there does the operator no harm.
func (p plan) ignoredNodes(options *options) []string {
	_, switched := p.changes["useAllNodes"]
	given := slices.ContainsFunc(options.nodes(), func(node item) bool { return !node.absent })
	if p.after.Get("useAllNodes").Bool() && len(p.after.Items(storage.NodesKey)) > 0 && (switched || given) {
		return []string{"Rook ignores nodes while useAllNodes is true; give use_all_nodes: false, or leave no nodes"}
	}
	return nil
}
