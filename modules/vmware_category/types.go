package vmwarecategory

import (
	"slices"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/tagging"
)

const allObjects = "All objects"

// typesByChoice gives the types of each choice as community.vmware sends them, some with the API's namespace.
func typesByChoice(choices []string) (chosen [][]string) {
	all := map[string][]string{
		"Cluster":                {tagging.Namespace + vsphere.KindCluster},
		"Content Library":        {"com.vmware.content.Library"},
		"Datacenter":             {vsphere.KindDatacenter},
		"Datastore":              {tagging.Namespace + vsphere.KindDatastore},
		"Datastore Cluster":      {tagging.Namespace + vsphere.KindPod},
		"Distributed Port Group": {vsphere.KindPortgroup},
		"Distributed Switch":     {vsphere.KindSwitch, vsphere.KindVMwareSwitch},
		"Folder":                 {tagging.Namespace + vsphere.KindFolder},
		"Host":                   {tagging.Namespace + vsphere.KindHost},
		"Host Network":           {"HostNetwork"},
		"Library item":           {tagging.Namespace + "com.vmware.content.library.Item"},
		"Network":                {vsphere.KindNetwork, "HostNetwork", vsphere.KindOpaque},
		"Opaque Network":         {vsphere.KindOpaque},
		"Resource Pool":          {vsphere.KindPool},
		"vApp":                   {vsphere.KindVApp},
		"Virtual Machine":        {vsphere.KindVM},
	}
	for choice, types := range all {
		if slices.Contains(choices, choice) || slices.Contains(choices, allObjects) {
			chosen = append(chosen, types)
		}
	}
	return chosen
}

// apiTypes gives the types of all the choices. It is never nil.
func apiTypes(choices []string) []string {
	types := append([]string{}, slices.Concat(typesByChoice(choices)...)...)
	slices.Sort(types)
	return slices.Compact(types)
}

// meets reports whether a category's plain types are those of the choices. Where a choice stands for several types,
// one of them is enough, since another client may have made the category.
func meets(types, choices []string) bool {
	wantsAll := slices.Contains(choices, allObjects)
	if len(types) == 0 {
		return wantsAll
	}
	for _, ofChoice := range typesByChoice(choices) {
		if !slices.ContainsFunc(tagging.PlainTypes(ofChoice), func(kind string) bool { return slices.Contains(types, kind) }) {
			return false
		}
	}
	wanted := tagging.PlainTypes(apiTypes(choices))
	return wantsAll || !slices.ContainsFunc(types, func(kind string) bool { return !slices.Contains(wanted, kind) })
}
