package settings

import (
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/phrase"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/internal/change"
	"settle/pkg/vsphere/internal/vm"
)

// CustomValue is one entry of the customvalues option.
type CustomValue struct {
	Key   string `option:"key,required" doc:"The attribute's name."`
	Value string `option:"value,required" doc:"Its value. An empty string clears it. It is masked if the key names a secret."`
	State string `option:"state" choices:"present" doc:"Not needed. absent is refused, since it is an empty value that clears an attribute."`
}

// PlanCustomValues plans one write for each attribute that differs.
func PlanCustomValues(want []CustomValue, target change.Target) (set change.Set) {
	if len(want) > 0 && !target.VCenter {
		set.Warn("customvalues has no effect on a standalone host, since custom attributes belong to vCenter.")
		return set
	}
	fields := change.Keep(target.Inventory.Fields, func(field types.CustomFieldDef) bool {
		return field.ManagedObjectType == "" || field.ManagedObjectType == vsphere.KindVM
	})
	for _, wanted := range change.LastOfEach(want, func(v CustomValue) string { return v.Key }) {
		option := change.OpCustomValues + "[" + wanted.Key + "]"
		i := slices.IndexFunc(fields, func(field types.CustomFieldDef) bool { return field.Name == wanted.Key })
		if i < 0 {
			set.Refuse(option, "is not a custom attribute that vCenter defines for VMs%s", attributeAdvice(wanted.Key, fields))
			continue
		}
		if now := vm.CustomValues(target.VM)[fields[i].Key]; !sameText(now, wanted.Value) {
			set.Differ(option, change.OrNil(now), change.OrNil(wanted.Value))
			set.Add(change.Write{
				Op: change.OpCustomValues, Target: target.Path + ": " + wanted.Key,
				Request: &types.SetField{This: target.Inventory.FieldManager, Entity: target.VM.Self, Key: fields[i].Key, Value: wanted.Value},
			})
		}
	}
	return set
}

// attributeAdvice knows that old playbooks give .vmx keys, which have dots, in customvalues.
func attributeAdvice(key string, fields []types.CustomFieldDef) (advice string) {
	var names []string
	for _, field := range fields {
		names = append(names, field.Name)
	}
	if len(names) > 0 {
		advice = ", which are " + phrase.List(names)
	}
	if strings.Contains(key, ".") {
		advice += ". A .vmx key goes in advanced_settings"
	}
	return advice
}
