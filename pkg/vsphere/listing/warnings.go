package listing

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/pkg/phrase"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// Warnings gathers objects under what is wrong with them, so that a host that is down gives one warning and not a hundred.
type Warnings struct {
	problems []string
	objects  map[string][]string
}

// Add notes a problem, which is a sentence that a colon and a list of objects can follow.
func (w *Warnings) Add(problem, object string) {
	if w.objects == nil {
		w.objects = map[string][]string{}
	}
	if w.objects[problem] == nil {
		w.problems = append(w.problems, problem)
	}
	w.objects[problem] = append(w.objects[problem], object)
}

// Texts gives one warning for each problem.
func (w *Warnings) Texts() (texts []string) {
	for _, problem := range w.problems {
		texts = append(texts, fmt.Sprintf("%s: %s.", problem, phrase.List(w.objects[problem])))
	}
	return texts
}

// Send hands the warnings to a run.
func (w *Warnings) Send(warn func(string, ...any)) {
	for _, text := range w.Texts() {
		warn("%s", text)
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
