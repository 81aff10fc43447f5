package settings

import (
	"maps"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible/mask"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/plain"
)

// Screen masks the secrets among the settings, attributes and vApp properties of one result.
type Screen struct {
	fields []types.CustomFieldDef
	// attributes has the custom attributes' names by their keys.
	attributes map[int64]string
	// verdicts saves judging the same names for each VM of a listing.
	verdicts map[string]bool
}

// NewScreen takes the definitions of the custom attributes.
func NewScreen(fields []types.CustomFieldDef) *Screen {
	screen := &Screen{fields: fields, attributes: map[int64]string{}, verdicts: map[string]bool{}}
	for _, field := range fields {
		screen.attributes[int64(field.Key)] = field.Name
	}
	return screen
}

// Attributes gives a VM's custom attributes by name, as a result shows them.
func (s *Screen) Attributes(machine *vsphere.VM) map[string]string {
	values := AttributesOf(s.fields, machine)
	for name, value := range values {
		values[name] = shownText(value, s.namesSecret(name))
	}
	return values
}

// Value gives the value of a setting or an attribute as a result shows it.
func (s *Screen) Value(name string, value any) any {
	return shownValue(value, s.namesSecret(name))
}

func (s *Screen) namesSecret(name string) bool {
	verdict, known := s.verdicts[name]
	if !known {
		verdict = NamesSecret(name)
		s.verdicts[name] = verdict
	}
	return verdict
}

func shownText(value string, isSecret bool) string {
	if isSecret && CanBeSecret(value) {
		return mask.Stars
	}
	return mask.URLSecrets(value)
}

func shownValue(value any, isSecret bool) any {
	if text, isText := value.(string); isText {
		return shownText(text, isSecret)
	}
	return value
}

// AsksForSecrets reports whether a property's path names the notes, the settings, the attributes or the vApp
// properties, or a part of them. One that only contains them, such as config, does not.
func AsksForSecrets(path string) bool {
	names := strings.FieldsFunc(path, func(r rune) bool { return r == '.' || r == '[' })
	return slices.ContainsFunc(names, func(name string) bool {
		return slices.Contains([]string{"annotation", "extraConfig", "customValue", "value", "vAppConfig"}, name)
	})
}

// SecretsLast orders paths so that the masked copy of config cannot replace a config.extraConfig that is asked for.
func SecretsLast(paths []string) []string {
	return slices.Concat(
		slices.DeleteFunc(slices.Clone(paths), AsksForSecrets),
		slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !AsksForSecrets(path) }))
}

// Selected gives what a user's path has selected: whole if the path asks for secrets, and otherwise masked.
func (s *Screen) Selected(path string, value any) any {
	if AsksForSecrets(path) {
		return value
	}
	return s.Tree(value)
}

// Tree copies plain data that has the API's type names, with its secrets masked.
func (s *Screen) Tree(value any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = s.Tree(item)
		}
		return items
	case map[string]any:
		s.learnAttributes(value)
		members := maps.Clone(value)
		for name, member := range members {
			members[name] = s.Tree(member)
		}
		s.maskMembers(members)
		return members
	}
	return value
}

// learnAttributes reads the definitions that a whole managed object brings with it.
func (s *Screen) learnAttributes(object map[string]any) {
	fields, _ := object["availableField"].([]any)
	for _, field := range fields {
		members, _ := field.(map[string]any)
		key, _ := members["key"].(int64)
		s.attributes[key], _ = members["name"].(string)
	}
}

func (s *Screen) maskMembers(members map[string]any) {
	text := func(name string) string {
		value, _ := members[name].(string)
		return value
	}
	mask := func(isSecret bool, names ...string) {
		for _, name := range names {
			members[name] = shownValue(members[name], isSecret)
		}
	}
	switch members[plain.TypeKey] {
	case "OptionValue":
		mask(s.namesSecret(text("key")), "value")
	case "CustomFieldStringValue":
		// An attribute whose name is not known could be any.
		key, _ := members["key"].(int64)
		name, known := s.attributes[key]
		mask(!known || s.namesSecret(name), "value")
	case "VAppPropertyInfo":
		mask(IsSecretProperty(text("type"), text("classId"), text("id")), "value", "defaultValue")
	case "VirtualMachineConfigInfo", "VirtualMachineConfigSummary":
		mask(false, "annotation")
	}
}
