package listing

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// Warnings gathers objects under what is wrong with them, so that a host that is down gives one warning and not a hundred.
type Warnings []warning

type warning struct{ problem, object string }

// Add notes a problem, which is a sentence that a colon and a list of objects can follow.
func (w *Warnings) Add(problem, object string) {
	*w = append(*w, warning{problem, object})
}

// Send gives one warning for each problem.
func (w *Warnings) Send(warn func(string, ...any)) {
	sharing, problems := lists.Group(*w, func(one warning) string { return one.problem })
	for _, problem := range problems {
		warn("%s: %s.", problem, phrase.List(lists.Map(sharing[problem], func(one warning) string { return one.object })))
	}
}

// Label names an object in a warning. Its name may be empty.
func Label(name, id string) string {
	if name == "" {
		return id
	}
	return vsphere.Unescape(name) + " (" + id + ")"
}

// Unread words which properties were withheld and why, in the same way for every object with the same trouble.
func Unread(withheld map[string]error) string {
	var kinds []string
	for _, err := range withheld {
		if fault, ok := errors.AsType[*vsphere.Fault](err); ok {
			kinds = append(kinds, fault.Kind)
		}
	}
	slices.Sort(kinds)
	return fmt.Sprintf("%s could not be read (%s)",
		phrase.Abridge(slices.Sorted(maps.Keys(withheld)), ", ", 3), strings.Join(slices.Compact(kinds), ", "))
}

// WarnOfGaps says which folders, hosts and pools the server failed to read. What is in them may be left out or unnamed.
func WarnOfGaps(inv *inventory.Inventory, warn func(string, ...any)) {
	broken := inv.Broken(vsphere.KindFolder, vsphere.KindDatacenter, vsphere.KindCluster, vsphere.KindCompute,
		vsphere.KindHost, vsphere.KindPool, vsphere.KindVApp, vsphere.KindPod, vsphere.KindDatastore)
	if len(broken) > 0 {
		warn("The list may be incomplete, since the server failed to read a part of the inventory: %v.", broken[0])
	}
}
