package vmwareguestcustomattributes

import (
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/settings"
)

// undefined lists the attributes that must be defined before they can be set.
func undefined(want *options, fields []types.CustomFieldDef) (names []string) {
	for _, wanted := range want.Attributes {
		if want.State == "present" && !isDefined(wanted.Name, fields) && !slices.Contains(names, wanted.Name) {
			names = append(names, wanted.Name)
		}
	}
	return names
}

func isDefined(name string, fields []types.CustomFieldDef) bool {
	return slices.ContainsFunc(fields, func(field types.CustomFieldDef) bool {
		return field.Name == name && (field.ManagedObjectType == "" || field.ManagedObjectType == vsphere.KindVM)
	})
}

// planValues sets the values, as if each undefined attribute had been defined. It is complete only once they are.
func planValues(want *options, target change.Target) (set change.Set) {
	if !target.VCenter {
		set.Refuse("", "custom attributes belong to vCenter, and a standalone host has none")
		return set
	}
	inv, server := *target.Inventory, *target.Server
	server.Inventory, target.Server = &inv, &server
	for _, name := range undefined(want, inv.Fields) {
		inv.Fields = append(slices.Clip(inv.Fields), types.CustomFieldDef{Name: name, Key: noKey})
	}
	var values []settings.CustomValue
	for _, wanted := range want.Attributes {
		if want.State == "absent" {
			wanted.Value = new("")
		}
		if wanted.Value != nil && isDefined(wanted.Name, inv.Fields) {
			values = append(values, settings.CustomValue{Key: wanted.Name, Value: *wanted.Value})
		}
	}
	return settings.PlanCustomValues(values, target)
}

// noKey is that of no attribute, so no VM has a value under it.
const noKey = -1
