package planner

import (
	"reflect"

	"settle/pkg/ansible/mask"
	"settle/pkg/vsphere/plain"
	"settle/pkg/vsphere/vm/settings"
)

// ShownSpec gives a spec for a result: only what is set, and no credential. The runtime masks the secrets that
// the options hold, but a saved customization or a template brings its own.
func ShownSpec(spec any) map[string]any {
	tree, _ := settings.NewScreen(nil).Tree(plain.Tree(spec)).(map[string]any)
	tidy(tree)
	return tree
}

func tidy(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			tidy(item)
		}
	case map[string]any:
		for key, member := range value {
			list, isList := member.([]any)
			switch {
			case member == nil || isList && len(list) == 0 || isUnsetNumber(value[plain.TypeKey], member):
				delete(value, key)
			case holdsCredential(value[plain.TypeKey], key):
				value[key] = mask.Stars
			default:
				tidy(member)
			}
		}
	}
}

// isUnsetNumber knows that a zero at the top of a configuration spec is not sent.
func isUnsetNumber(kind, member any) bool {
	number := reflect.ValueOf(member)
	return kind == "VirtualMachineConfigSpec" && number.CanInt() && number.IsZero()
}

func holdsCredential(kind any, key string) bool {
	switch kind {
	case "CustomizationPassword", "CustomizationSysprepText":
		return key == "value"
	case "CustomizationCloudinitPrep":
		return key == "userdata" || key == "metadata"
	}
	return false
}
