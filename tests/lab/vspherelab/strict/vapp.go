package strict

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"
)

func isPassword(property types.VAppPropertyInfo) bool {
	return strings.HasPrefix(property.Type, "password")
}

// vAppPropertiesIn finds the vApp properties in the value of a VM's or a snapshot's property.
func vAppPropertiesIn(value any) []types.VAppPropertyInfo {
	switch value := value.(type) {
	case types.VirtualMachineConfigInfo:
		return vAppPropertiesIn(value.VAppConfig)
	case *types.VirtualMachineConfigInfo:
		return vAppPropertiesIn(value.VAppConfig)
	case types.VmConfigInfo:
		return value.Property
	case types.BaseVmConfigInfo:
		return value.GetVmConfigInfo().Property
	case types.ArrayOfVAppPropertyInfo:
		return value.VAppPropertyInfo
	case *types.ArrayOfVAppPropertyInfo:
		return value.VAppPropertyInfo
	}
	return nil
}

// passwordsComeBackEmpty: a vApp property of that type shows neither its value nor its default. API, VAppPropertyInfo.type.
func passwordsComeBackEmpty(object *types.ObjectContent) {
	for i, read := range object.PropSet {
		if !slices.ContainsFunc(vAppPropertiesIn(read.Val), isPassword) {
			continue
		}
		object.PropSet[i].Val = deepCopy(read.Val)
		properties := vAppPropertiesIn(object.PropSet[i].Val)
		for j := range properties {
			if isPassword(properties[j]) {
				properties[j].Value, properties[j].DefaultValue = "", ""
			}
		}
	}
}

var (
	vAppSpec      = regexp.MustCompile(`(?s)<vAppConfig[ >].*</vAppConfig>`)
	emptyVAppText = regexp.MustCompile(`<(value|defaultValue|classId|instanceId|category|label|description)(?:/>|></\w+>)`)
)

// markEmptyVAppTexts is MarkEmpty for the texts of vApp properties.
func markEmptyVAppTexts(request []byte) []byte {
	return vAppSpec.ReplaceAllFunc(request, func(spec []byte) []byte {
		return emptyVAppText.ReplaceAll(spec, []byte("<$1>"+Empty+"</$1>"))
	})
}

// vAppPropertiesKeepWhatIsUnset: only an empty element clears a text. The simulator replaces the whole property.
// API, VirtualMachineConfigSpec.
func vAppPropertiesKeepWhatIsUnset(e *edit) {
	current := cmp.Or[types.BaseVmConfigInfo](e.before.VAppConfig, &types.VmConfigInfo{}).GetVmConfigInfo().Property
	for _, change := range e.spec.VAppConfig.GetVmConfigSpec().Property {
		i := slices.IndexFunc(current, func(property types.VAppPropertyInfo) bool { return property.Key == change.Info.Key })
		if i >= 0 && change.Operation == types.ArrayUpdateOperationEdit {
			unsetMembersStay(change.Info, &current[i])
		}
		for _, member := range reflect.ValueOf(change.Info).Elem().Fields() {
			if member.Kind() == reflect.String && member.String() == Empty {
				member.SetZero()
			}
		}
	}
}
