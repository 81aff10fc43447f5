package guest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// VAppProperty is one entry of the vapp_properties option.
type VAppProperty struct {
	ID               string  `option:"id,required" doc:"The property's id."`
	Operation        string  `option:"operation" doc:"With remove, the property is removed. With add, edit or none, it is added or edited, as needed. So it is with another word, such as set, which gives a warning."`
	Value            *string `option:"value" doc:"Its value, which is masked if the type is password or the id names a secret."`
	Type             *string `option:"type" doc:"Its OVF type. Left out, a new property is a string."`
	ClassID          *string `option:"classId" doc:"Its class. It also tells apart properties that share an id."`
	InstanceID       *string `option:"instanceId" doc:"Its instance. It also tells apart properties that share an id."`
	Category         *string `option:"category" doc:"The heading that it is shown under."`
	Label            *string `option:"label" doc:"Its name for people."`
	Description      *string `option:"description" doc:"What it is for."`
	DefaultValue     *string `option:"defaultValue" doc:"The value that applies when it has none."`
	UserConfigurable *bool   `option:"userConfigurable" doc:"Whether it may be set at deployment. Left out, a new property may."`
}

// Validate refuses an empty id, and an operation that would set a property which the user means to remove.
func (v *VAppProperty) Validate() error {
	if v.ID == "" {
		return errors.New("id must not be empty")
	}
	if v.Operation != "remove" && slices.Contains([]string{"remove", "delete", stateAbsent, "unset"}, strings.ToLower(strings.TrimSpace(v.Operation))) {
		return fmt.Errorf("operation must be remove to remove the property (got %s)", v.Operation)
	}
	return nil
}

func (v VAppProperty) fullID() string {
	return strings.Trim(valueOr(v.ClassID, "")+"."+v.ID+"."+valueOr(v.InstanceID, ""), ".")
}

func (p *planner) vAppProperties() {
	var existing []types.VAppPropertyInfo
	if p.config.VAppConfig != nil {
		existing = p.config.VAppConfig.GetVmConfigInfo().Property
	}
	nextKey := int32(0)
	for _, property := range existing {
		nextKey = max(nextKey, property.Key+1)
	}
	var changes []types.VAppPropertySpec
	entries := lastOfEach(p.want.VAppProperties, VAppProperty.fullID)
	for _, wanted := range entries {
		option, matches := "vapp_properties["+wanted.fullID()+"]", wanted.among(existing, entries)
		if !slices.Contains([]string{"", "add", "edit", "remove"}, wanted.Operation) {
			p.warn("%s has the operation %s, which is none of add, edit and remove, so the property is set.", option, wanted.Operation)
		}
		var change types.VAppPropertySpec
		switch {
		case len(matches) > 1:
			p.refuse(option, "matches %d properties; say which with classId and instanceId", len(matches))
		case wanted.Operation == "remove" && len(matches) == 1:
			p.differ(option, statePresent, stateAbsent)
			change.Operation, change.RemoveKey, change.Info = types.ArrayUpdateOperationRemove, matches[0].Key, &types.VAppPropertyInfo{Key: matches[0].Key}
		case wanted.Operation == "remove":
		case len(matches) == 1:
			before := len(p.unclaimed)
			if change.Info = p.editProperty(option, &wanted, matches[0]); len(p.unclaimed) > before {
				change.Operation = types.ArrayUpdateOperationEdit
			}
		default:
			p.differ(option, nil, statePresent)
			blank := types.VAppPropertyInfo{Key: nextKey, Id: wanted.ID, Type: "string", UserConfigurable: new(true)}
			change.Operation, change.Info = types.ArrayUpdateOperationAdd, p.editProperty(option, &wanted, blank)
			nextKey++
		}
		if change.Operation != "" {
			changes = append(changes, change)
		}
	}
	if len(changes) > 0 {
		p.spec.VAppConfig = &types.VmConfigSpec{Property: changes}
	}
}

// among finds the entry's property. Where only one property and one entry have an id, they match whatever
// their class, which can then be edited.
func (v *VAppProperty) among(existing []types.VAppPropertyInfo, entries []VAppProperty) []types.VAppPropertyInfo {
	matches := keep(existing, func(property types.VAppPropertyInfo) bool { return property.Id == v.ID })
	if len(matches) == 1 && len(keep(entries, func(other VAppProperty) bool { return other.ID == v.ID })) == 1 {
		return matches
	}
	return keep(matches, func(property types.VAppPropertyInfo) bool {
		return valueOr(v.ClassID, property.ClassId) == property.ClassId && valueOr(v.InstanceID, property.InstanceId) == property.InstanceId
	})
}

func (p *planner) editProperty(option string, wanted *VAppProperty, info types.VAppPropertyInfo) *types.VAppPropertyInfo {
	set := func(name string, wanted, current *string) {
		if differs(p, option+"."+name, wanted, *current) {
			*current = cmp.Or(*wanted, vsphere.Blank)
		}
	}
	set("value", wanted.Value, &info.Value)
	set("type", wanted.Type, &info.Type)
	set("classId", wanted.ClassID, &info.ClassId)
	set("instanceId", wanted.InstanceID, &info.InstanceId)
	set("category", wanted.Category, &info.Category)
	set("label", wanted.Label, &info.Label)
	set("description", wanted.Description, &info.Description)
	set("defaultValue", wanted.DefaultValue, &info.DefaultValue)
	if differs(p, option+".userConfigurable", wanted.UserConfigurable, isTrue(info.UserConfigurable)) {
		info.UserConfigurable = wanted.UserConfigurable
	}
	return &info
}
