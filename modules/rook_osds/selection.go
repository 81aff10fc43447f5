package rookosds

import (
	"fmt"
	"slices"

	"settle/modules/rook_osds/storagespec"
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
	was, now storagespec.Selection
}

func (s scope) describe(selection storagespec.Selection) string {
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
func (p *proposal) scopes() []scope {
	wasAll, isAll := p.before.Get("useAllNodes").Bool(), p.after.Get("useAllNodes").Bool()
	unset := p.options.nullFilter || isEmpty(p.options.DeviceFilter) || isEmpty(p.options.DevicePathFilter)
	scopes := []scope{{given: kube.ObjectOf(p.options.selection()), isNew: isAll && !wasAll, unset: unset}}
	before, after, names := p.before.ListedItems(), p.after.ListedItems(), p.after.ListedNodes()
	if isAll {
		names = p.before.ListedNodes()
	}
	for _, name := range names {
		s := scope{name: name, before: before[name], after: after[name], isNew: !before[name].Exists() && !wasAll}
		for _, node := range p.options.Nodes {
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

// checkSelections refuses a selection that would not do what the task says. If the spec has that fault already
// it only warns, so that the task which wrote it can run again.
func (p *proposal) checkSelections() {
	scopes := p.scopes()
	for _, s := range scopes {
		for _, key := range storagespec.SelectionKeys {
			if !storagespec.Selects(s.given, key) {
				continue
			}
			switch finding, old := p.withoutEffect(storagespec.Selection{Key: key, Own: s.name != ""}, s, scopes); {
			case finding == "":
			case old:
				p.warn("Rook reads one selection for a node: %s.", finding)
			default:
				p.refuse("%s", finding)
			}
		}
		p.checkTurnedOff(s)
		p.checkFallback(s, scopes[0].given)
	}
}

// withoutEffect words why a selection would apply to no node, and says whether that was so before.
func (p *proposal) withoutEffect(given storagespec.Selection, s scope, scopes []scope) (finding string, old bool) {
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
func (p *proposal) keeps(selection storagespec.Selection, s scope) bool {
	before, after := p.before.Holder(selection, s.before), p.after.Holder(selection, s.after)
	return storagespec.Rules.Same(selection.Key, before.Get(selection.Key).Value(), after.Get(selection.Key).Value())
}

// checkTurnedOff lets useAllDevices be narrowed, and a node override the cluster.
func (p *proposal) checkTurnedOff(s scope) {
	stays := s.was.Key != "" && s.was.Key != storagespec.AllDevicesKey && storagespec.Selects(p.after.Holder(s.was, s.after), s.was.Key)
	if stays && s.now != s.was && (s.name == "" || s.was.Own) {
		p.refuse("%s would turn off %s, since Rook reads only one; empty that in this task too", s.describe(s.now), s.describe(s.was))
	}
}

// checkFallback refuses an empty selection, as from a filter that matched nothing, if one that the task does not give takes its place.
func (p *proposal) checkFallback(s scope, forCluster kube.Object) {
	everyDisk := s.now.Key == storagespec.AllDevicesKey
	emptied := s.was.Key != "" && !storagespec.Selects(p.after.Holder(s.was, s.after), s.was.Key)
	if s.isNew {
		emptied = s.empty || s.unset && everyDisk
	} else if !s.before.Exists() && s.empty && everyDisk {
		// useAllNodes had the node in use, and the task lists it in order to narrow that.
		emptied = true
	}
	inUse := s.name != "" || p.after.Get("useAllNodes").Bool()
	if !emptied || !inUse || s.now.Key == "" {
		return
	}
	sameDisks := s.was.Own && s.now.Key == s.was.Key && s.before.Get(s.was.Key).Raw == p.after.Get(s.now.Key).Raw
	// Every disk of a node whose own selection is empty takes that node's own word.
	inherits := !s.now.Own && storagespec.Selects(forCluster, s.now.Key) && (!everyDisk || !s.empty)
	remedy := "use_all_devices"
	if s.after.Exists() {
		remedy = "the node useAllDevices"
	}
	switch {
	case sameDisks, inherits, storagespec.Selects(s.given, s.now.Key):
	case everyDisk:
		p.refuse("with its selection empty, %s would fall back on %s, and Rook would format every empty disk; "+
			"give %s: true if that is meant, or false if not", s.subject(), s.describe(s.now), remedy)
	default:
		p.refuse("with its selection empty, %s would fall back on %s; if that is meant, give that selection in this task",
			s.subject(), s.describe(s.now))
	}
}
