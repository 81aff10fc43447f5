package vmx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/optional"
	"settle/pkg/phrase"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/masked"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/settings"
)

// VAppProperty is one entry of the vapp_properties option.
type VAppProperty struct {
	ID               string  `option:"id,required" doc:"The property's id."`
	Operation        string  `option:"operation" doc:"With remove, the property is removed. With add, edit or none, it is added or edited, as needed. So it is with another word, such as set, which gives a warning."`
	Value            *string `option:"value" doc:"Its value, which is masked if the type is password or the id names a secret. The mask itself is refused."`
	Type             *string `option:"type" doc:"Its OVF type. Left out, a new property is a string."`
	ClassID          *string `option:"classId" doc:"Its class. It also tells apart properties that share an id."`
	InstanceID       *string `option:"instanceId" doc:"Its instance. It also tells apart properties that share an id."`
	Category         *string `option:"category" doc:"The heading that it is shown under."`
	Label            *string `option:"label" doc:"Its name for people."`
	Description      *string `option:"description" doc:"What it is for."`
	DefaultValue     *string `option:"defaultValue" doc:"The value that applies when it has none."`
	UserConfigurable *bool   `option:"userConfigurable" doc:"Whether it may be set at deployment. Left out, a new property may."`
	UpdatePassword   string  `option:"update_password" choices:"on_create,always" doc:"When to send the value and the default of a property of type password, which vSphere never shows. With on_create, only when the VM or the property is new. With always, at every run, which is then a change. Left out, it is as on_create, with a warning for each value that is not sent."`
}

// Validate refuses an empty id, a masked value, and an operation that would set a property which the user means to remove.
func (v *VAppProperty) Validate() error {
	if v.ID == "" {
		return errors.New("id must not be empty")
	}
	word := strings.ToLower(strings.TrimSpace(v.Operation))
	meansRemove := slices.Contains([]string{"absent", "unset", "rm", "del"}, word) || phrase.Misspelt(word, []string{"remove", "delete"}) != ""
	if meansRemove && v.Operation != "remove" {
		return fmt.Errorf("operation must be remove to remove the property (got %s)", v.Operation)
	}
	if v.Operation == "remove" {
		return nil
	}
	return cmp.Or(masked.Refuse(v.ID, optional.ValueOr(v.Value, "")), masked.Refuse(v.ID+"'s default", optional.ValueOr(v.DefaultValue, "")))
}

func (v VAppProperty) fullID() string {
	return strings.Trim(optional.ValueOr(v.ClassID, "")+"."+v.ID+"."+optional.ValueOr(v.InstanceID, ""), ".")
}

// PlanVAppProperties adds, edits and removes properties, and keeps the others.
func PlanVAppProperties(want []VAppProperty, target change.Target) (set change.Set) {
	var existing []types.VAppPropertyInfo
	if target.Config.VAppConfig != nil {
		existing = target.Config.VAppConfig.GetVmConfigInfo().Property
	}
	nextKey := int32(0)
	for _, property := range existing {
		nextKey = max(nextKey, property.Key+1)
	}
	var changes []types.VAppPropertySpec
	entries := lists.LastOfEach(want, VAppProperty.fullID)
	for _, wanted := range entries {
		option, matches := "vapp_properties["+wanted.fullID()+"]", wanted.among(existing, entries)
		if !slices.Contains([]string{"", "add", "edit", "remove"}, wanted.Operation) {
			set.Warn("%s has the operation %s, which is none of add, edit and remove, so the property is set.", option, wanted.Operation)
		}
		var edit types.VAppPropertySpec
		switch {
		case len(matches) > 1:
			set.Refuse(option, "matches %d properties; say which with classId and instanceId", len(matches))
		case wanted.Operation == "remove" && len(matches) == 1:
			set.Differ(option, "present", "absent")
			edit.Operation, edit.RemoveKey, edit.Info = types.ArrayUpdateOperationRemove, matches[0].Key, &types.VAppPropertyInfo{Key: matches[0].Key}
		case wanted.Operation == "remove":
		case len(matches) == 1:
			before := len(set.Differences)
			edit.Info = editProperty(&set, target, option, &wanted, matches[0])
			if len(set.Differences) > before {
				edit.Operation = types.ArrayUpdateOperationEdit
			}
		default:
			set.Differ(option, nil, "present")
			blank := types.VAppPropertyInfo{Key: nextKey, Id: wanted.ID, Type: "string", UserConfigurable: new(true)}
			edit.Operation, edit.Info = types.ArrayUpdateOperationAdd, editProperty(&set, target, option, &wanted, blank)
			nextKey++
		}
		if edit.Operation != "" {
			changes = append(changes, edit)
		}
	}
	if len(changes) > 0 {
		set.Spec.VAppConfig = &types.VmConfigSpec{Property: changes}
	}
	return set
}

// among finds the entry's property. Where only one property and one entry have an id, they match whatever
// their class, which can then be edited.
func (v *VAppProperty) among(existing []types.VAppPropertyInfo, entries []VAppProperty) []types.VAppPropertyInfo {
	matches := lists.Keep(existing, func(property types.VAppPropertyInfo) bool { return property.Id == v.ID })
	if len(matches) == 1 && len(lists.Keep(entries, func(other VAppProperty) bool { return other.ID == v.ID })) == 1 {
		return matches
	}
	return lists.Keep(matches, func(property types.VAppPropertyInfo) bool {
		return optional.ValueOr(v.ClassID, property.ClassId) == property.ClassId && optional.ValueOr(v.InstanceID, property.InstanceId) == property.InstanceId
	})
}

func editProperty(set *change.Set, target change.Target, option string, wanted *VAppProperty, info types.VAppPropertyInfo) *types.VAppPropertyInfo {
	text := func(name string, wanted, current *string) {
		if plan.Differs(&set.Differences, option+"."+name, wanted, *current) {
			*current = cmp.Or(*wanted, vsphere.Blank)
		}
	}
	// A password that gets another type is about to be shown, and is compared as any text.
	writeOnly := settings.IsPassword(info.Type) && settings.IsPassword(optional.ValueOr(wanted.Type, info.Type))
	value := func(name string, given, current *string) {
		if !writeOnly || given == nil || *current != "" {
			text(name, given, current)
		} else if sendsUnshown(set, target, option+"."+name, *given, wanted.UpdatePassword) {
			*current = cmp.Or(*given, vsphere.Blank)
		}
	}
	value("value", wanted.Value, &info.Value)
	text("type", wanted.Type, &info.Type)
	text("classId", wanted.ClassID, &info.ClassId)
	text("instanceId", wanted.InstanceID, &info.InstanceId)
	text("category", wanted.Category, &info.Category)
	text("label", wanted.Label, &info.Label)
	text("description", wanted.Description, &info.Description)
	value("defaultValue", wanted.DefaultValue, &info.DefaultValue)
	if plan.Differs(&set.Differences, option+".userConfigurable", wanted.UserConfigurable, optional.IsTrue(info.UserConfigurable)) {
		info.UserConfigurable = wanted.UserConfigurable
	}
	return &info
}
