package osds

import (
	"errors"
	"maps"
	"slices"

	"settle/pkg/kube"
	"settle/pkg/phrase"
	"settle/pkg/rook"
)

const (
	setsKey  = "storageClassDeviceSets"
	nodesKey = "nodes"
)

// storage is spec.storage of a CephCluster.
type storage struct{ kube.Object }

func storageOf(cluster rook.Cluster) storage {
	return storage{kube.Object{Result: cluster.Get("spec.storage")}}
}

func (s storage) items(key string) (items []kube.Object) {
	for _, item := range s.Get(key).Array() {
		items = append(items, kube.Object{Result: item})
	}
	return items
}

func (s storage) names(key string) (names []string) {
	for _, item := range s.items(key) {
		names = append(names, item.Text("name"))
	}
	return names
}

// plan is the one patch that the task needs.
type plan struct {
	before, after storage
	// changes holds the fields of spec.storage that differ, each whole. It is empty when there is nothing to write.
	changes  tree
	warnings []string
}

// merge lays the task's wishes over the spec.
func merge(options *Options, before storage) plan {
	old := before.Tree()
	wanted := options.selection()
	if wanted["useAllDevices"] == false && old["useAllDevices"] == nil {
		// Nothing lies above the cluster's own setting for it to override.
		delete(wanted, "useAllDevices")
	}
	wanted[setsKey], wanted[nodesKey] = mergeByName(old[setsKey], options.sets()), mergeByName(old[nodesKey], options.nodes())
	maps.DeleteFunc(wanted, func(key string, value any) bool { return specRules.Same(key, old[key], value) })
	maps.Copy(old, wanted)
	return plan{before: before, after: storage{kube.ObjectOf(old)}, changes: wanted}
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
			items = append(items, specRules.Merge(tree{"name": wish.name}, wish.fields))
		default:
			items[at] = specRules.Merge(items[at].(tree), wish.fields)
		}
	}
	return items
}

// makePlan merges and validates. When nothing is to be written, what is wrong with the spec is the operator's to say.
func makePlan(options *Options, before storage, have inventory) (plan, error) {
	p := merge(options, before)
	problems, known := p.after.problems(), before.problems()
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
	unusableNodes, nodeWarnings := p.skippedNodes(have)
	problems = slices.Concat(problems, p.ignoredNodes(options), p.losses(have), p.breakages(have), p.strandedOSDs(have), unusableNodes)
	if len(problems) > 0 {
		return p, errors.New("nothing was written, because " + phrase.Abridge(problems, "; ", 10))
	}
	p.warnings = slices.Concat(p.warnings, nodeWarnings, p.caveats(have), options.ignoredFields())
	return p, nil
}
