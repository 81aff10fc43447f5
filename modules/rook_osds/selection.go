package rookosds

import (
	"fmt"
	"slices"

	"settle/modules/rook_osds/storage"
	"settle/pkg/kube"
)

// Only one setting selects a node's disks, and a node inherits each that it lacks. So a new one may do nothing
// or turn another off, and an emptied one may let in a wider one.

// scope is a node, or with no name the cluster, whose selection a plan may change.
type scope struct {
	name string
	// before and after are its item of nodes, and given is what the task asks of it. Each may be the zero Object.
	before, after, given kube.Object
	// isNew says that the plan brings it into use.
	isNew bool
	// empty says that the task gives it an empty selection, and unset a null one or an empty filter to inherit.
	empty, unset bool
	// was and now select its disks.
	was, now storage.Selection
}

func (s scope) describe(selection storage.Selection) string {
	if selection.Own {
		return fmt.Sprintf("the %s of node %q", selection.Key, s.name)
	}
	return "the cluster's " + selection.Key
}

func (s scope) subject() string {
	if s.name == "" {
		return "each node"
	}
	return fmt.Sprintf("node %q", s.name)
}

// scopes lists the cluster, and then each node whose selection counts after the plan.
func (p plan) scopes(options *options) []scope {
	wasAll, isAll := p.before.Get("useAllNodes").Bool(), p.after.Get("useAllNodes").Bool()
	unset := options.nullFilter || isEmpty(options.DeviceFilter) || isEmpty(options.DevicePathFilter)
	scopes := []scope{{given: kube.ObjectOf(options.selection()), isNew: isAll && !wasAll, unset: unset}}
	before, after, names := p.before.ListedItems(), p.after.ListedItems(), p.after.ListedNodes()
	if isAll {
		names = p.before.ListedNodes()
	}
	for _, name := range names {
		s := scope{name: name, before: before[name], after: after[name], isNew: !before[name].Exists() && !wasAll}
		for _, node := range options.Nodes {
			if node.Name == name && !isAll {
				s.given, s.unset = kube.ObjectOf(node), unset || node.nullSelection
				s.empty = node.Devices != nil && len(node.Devices) == 0 || isEmpty(node.DeviceFilter) || isEmpty(node.DevicePathFilter)
			}
		}
		scopes = append(scopes, s)
	}
	for i, s := range scopes {
		scopes[i].was, scopes[i].now = p.before.SelectionOf(s.before), p.after.SelectionOf(s.after)
	}
	return scopes
}

func isEmpty(filter *string) bool { return filter != nil && *filter == "" }

// selectionProblems refuses a selection that would not do what the task says. If the spec has that fault already
// it only warns, so that the task which wrote it can run again.
func (p plan) selectionProblems(options *options) (problems, warnings []string) {
	scopes := p.scopes(options)
	for _, s := range scopes {
		for _, key := range storage.SelectionKeys {
			if !storage.Selects(s.given, key) {
				continue
			}
			switch finding, old := p.withoutEffect(storage.Selection{Key: key, Own: s.name != ""}, s, scopes); {
			case finding == "":
			case old:
				warnings = append(warnings, "Rook reads one selection for a node: "+finding+".")
			default:
				problems = append(problems, finding)
			}
		}
		problems = slices.Concat(problems, p.turnedOff(s), p.fallback(s, scopes[0].given))
	}
	return problems, warnings
}

// withoutEffect words why a selection would apply to no node, and says whether that was so before.
func (p plan) withoutEffect(given storage.Selection, s scope, scopes []scope) (finding string, old bool) {
	affected := []scope{s}
	if !given.Own && s.now == given && len(p.after.ListedNodes()) > 0 {
		affected = scopes[1:]
	}
	if slices.ContainsFunc(affected, func(s scope) bool { return s.now == given || s.now.Key == "" }) {
		return "", false
	}
	first := affected[0]
	old = p.keeps(given, s) && !slices.ContainsFunc(affected, func(s scope) bool { return s.was == given })
	return fmt.Sprintf("%s would do nothing, since Rook goes by %s; empty that, or leave this one out",
		s.describe(given), first.describe(first.now)), old
}

// keeps reports whether a selection has the same value before and after.
func (p plan) keeps(selection storage.Selection, s scope) bool {
	before, after := p.before.Holder(selection, s.before), p.after.Holder(selection, s.after)
	return storage.Rules.Same(selection.Key, before.Get(selection.Key).Value(), after.Get(selection.Key).Value())
}

// turnedOff lets useAllDevices be narrowed, and a node override the cluster.
func (p plan) turnedOff(s scope) []string {
	stays := s.was.Key != "" && s.was.Key != storage.AllDevicesKey && storage.Selects(p.after.Holder(s.was, s.after), s.was.Key)
	if !stays || s.now == s.was || s.name != "" && !s.was.Own {
		return nil
	}
	return []string{fmt.Sprintf("%s would turn off %s, since Rook reads only one; empty that in this task too",
		s.describe(s.now), s.describe(s.was))}
}

// fallback refuses an empty selection, as from a filter that matched nothing, if one that the task does not give takes its place.
func (p plan) fallback(s scope, forCluster kube.Object) []string {
	everyDisk := s.now.Key == storage.AllDevicesKey
	emptied := s.was.Key != "" && !storage.Selects(p.after.Holder(s.was, s.after), s.was.Key)
	if s.isNew {
		emptied = s.empty || s.unset && everyDisk
	} else if !s.before.Exists() && s.empty && everyDisk {
		// useAllNodes had the node in use, and the task lists it in order to narrow that.
		emptied = true
	}
	inUse := s.name != "" || p.after.Get("useAllNodes").Bool()
	if !emptied || !inUse || s.now.Key == "" {
		return nil
	}
	sameDisks := s.was.Own && s.now.Key == s.was.Key && s.before.Get(s.was.Key).Raw == p.after.Get(s.now.Key).Raw
	// Every disk of a node whose own selection is empty takes that node's own word.
	inherits := !s.now.Own && storage.Selects(forCluster, s.now.Key) && (!everyDisk || !s.empty)
	if sameDisks || inherits || storage.Selects(s.given, s.now.Key) {
		return nil
	}
	if !everyDisk {
		return []string{fmt.Sprintf("with its selection empty, %s would fall back on %s; if that is meant, give that selection in this task",
			s.subject(), s.describe(s.now))}
	}
	remedy := "use_all_devices"
	if s.after.Exists() {
		remedy = "the node useAllDevices"
	}
	return []string{fmt.Sprintf("with its selection empty, %s would fall back on %s, and Rook would format every empty disk; "+
		"give %s: true if that is meant, or false if not", s.subject(), s.describe(s.now), remedy)}
}
