package settings

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/optional"
	"settle/pkg/phrase"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/masked"
	"settle/pkg/vsphere/vm/change"
)

// CustomValue is one entry of the customvalues option.
type CustomValue struct {
	Key   string `option:"key,required" doc:"The attribute's name."`
	Value string `option:"value,required" doc:"Its value. An empty string clears it. It is masked if the key names a secret. The mask itself is refused."`
	State string `option:"state" choices:"present" doc:"Not needed. absent is refused, since it is an empty value that clears an attribute."`
}

// Validate refuses a value that was copied from a masked result.
func (v *CustomValue) Validate() error {
	return masked.Refuse(v.Key, v.Value)
}

// AttributesOf gives a VM's custom attributes unmasked, by name, or by key where the definition could not be read.
func AttributesOf(fields []types.CustomFieldDef, machine *vsphere.VM) map[string]string {
	values := map[string]string{}
	for _, entry := range machine.CustomValue {
		if text, isText := entry.(*types.CustomFieldStringValue); isText {
			values[AttributeName(fields, text.Key)] = text.Value
		}
	}
	return values
}

// AttributeName is the name of a custom attribute, or its key if the definition could not be read.
func AttributeName(fields []types.CustomFieldDef, key int32) string {
	for _, field := range fields {
		if field.Key == key {
			return field.Name
		}
	}
	return strconv.Itoa(int(key))
}

// IsForVMs reports whether a VM can have a custom attribute.
func IsForVMs(field types.CustomFieldDef) bool {
	return field.ManagedObjectType == "" || field.ManagedObjectType == vsphere.KindVM
}

// PlanCustomValues plans one write for each attribute that differs.
func PlanCustomValues(want []CustomValue, target change.Target) (set change.Set) {
	if !target.VCenter {
		if slices.ContainsFunc(want, func(v CustomValue) bool { return v.Value != "" }) {
			set.Refuse(change.OpCustomValues, "needs vCenter, since a standalone host has no custom attributes; leave it out, or connect to vCenter")
		}
		return set
	}
	fields := lists.Keep(target.Inventory.Fields, IsForVMs)
	current := AttributesOf(fields, target.VM)
	for _, wanted := range lists.LastOfEach(want, func(v CustomValue) string { return v.Key }) {
		option := change.OpCustomValues + "[" + wanted.Key + "]"
		i := slices.IndexFunc(fields, func(field types.CustomFieldDef) bool { return field.Name == wanted.Key })
		if i < 0 {
			set.RefuseMissing(option, "is not a custom attribute that vCenter defines for VMs%s", attributeAdvice(wanted.Key, fields))
			continue
		}
		if now := current[wanted.Key]; !SameText(now, wanted.Value) {
			if NamesSecret(wanted.Key) {
				now = shownText(now, true)
			}
			set.Differ(option, optional.OrNil(now), optional.OrNil(wanted.Value))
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
	names := lists.Map(fields, func(field types.CustomFieldDef) string { return field.Name })
	if len(names) > 0 {
		advice = ", which are " + phrase.List(names)
	}
	if strings.Contains(key, ".") {
		advice += ". A .vmx key goes in advanced_settings"
	}
	return advice
}
