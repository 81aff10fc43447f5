package guest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/phrase"
	"settle/pkg/vsphere"
)

// Setting is one entry of the advanced_settings option.
type Setting struct {
	Key   string `option:"key,required" doc:"The setting's name."`
	Value any    `option:"value,required" doc:"Its value. A boolean becomes TRUE or FALSE, and an empty string removes the setting. It is masked if the key names a secret, such as a password, a token or user data."`
	State string `option:"state" choices:"present" doc:"Not needed. absent is refused, since it is an empty value that removes a setting."`
}

// CustomValue is one entry of the customvalues option.
type CustomValue struct {
	Key   string `option:"key,required" doc:"The attribute's name."`
	Value string `option:"value,required" doc:"Its value. An empty string clears it. It is masked if the key names a secret."`
	State string `option:"state" choices:"present" doc:"Not needed. absent is refused, since it is an empty value that clears an attribute."`
}

// typedSettings are .vmx keys that vSphere takes only through the option beside them.
var typedSettings = map[string]string{
	"numvcpus": "hardware.num_cpus", "memsize": "hardware.memory_mb", "virtualhw.version": "hardware.version",
	"guestos": "guest_id", "displayname": "name", "annotation": "annotation",
}

// Validate turns the value into the text that vSphere stores.
func (s *Setting) Validate() error {
	switch value := s.Value.(type) {
	case string:
	case bool, int64:
		s.Value = strings.ToUpper(fmt.Sprint(value))
	case float64:
		s.Value = strconv.FormatFloat(value, 'f', -1, 64)
	default:
		return errors.New("value must be a string, a number or a boolean")
	}
	if s.Key = strings.TrimSpace(s.Key); s.Key == "" {
		return errors.New("key must not be empty")
	}
	return nil
}

// sameText compares as text comes back from the server, whose XML parser may have evened out the line ends.
func sameText(a, b string) bool {
	lineEnds := strings.NewReplacer("\r\n", "\n", "\r", "\n")
	return lineEnds.Replace(a) == lineEnds.Replace(b)
}

func (p *planner) annotation() {
	if wanted := p.want.Annotation; wanted != nil && !sameText(*wanted, p.config.Annotation) {
		p.differ(opAnnotation, p.config.Annotation, *wanted)
		p.spec.Annotation = cmp.Or(*wanted, vsphere.Blank)
	}
}

func isBoolean(text string) bool {
	return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

// settingOf finds a setting, and gives its key as the VM spells it.
func settingOf(settings []types.BaseOptionValue, key string) (spelling, value string) {
	spelling = key
	for _, entry := range settings {
		if entry := entry.GetOptionValue(); strings.EqualFold(entry.Key, key) && entry.Value != nil {
			spelling, value = entry.Key, fmt.Sprint(entry.Value)
		}
	}
	return spelling, value
}

// advancedSettings ignores letter case in keys and in booleans, as a .vmx file does.
func (p *planner) advancedSettings() {
	for _, setting := range lastOfEach(p.want.AdvancedSettings, func(s Setting) string { return strings.ToLower(s.Key) }) {
		if option, typed := typedSettings[strings.ToLower(setting.Key)]; typed {
			p.warn("advanced_settings[%s] has no effect, since vSphere ignores that key there; use %s.", setting.Key, option)
			continue
		}
		wanted := setting.Value.(string)
		key, now := settingOf(p.config.ExtraConfig, setting.Key)
		if sameText(wanted, now) || isBoolean(wanted) && strings.EqualFold(wanted, now) {
			continue
		}
		p.differ(opAdvancedSettings+"["+setting.Key+"]", orNil(now), orNil(wanted))
		p.spec.ExtraConfig = append(p.spec.ExtraConfig, &types.OptionValue{Key: key, Value: wanted})
	}
}

func (p *planner) customValues() {
	if len(p.want.CustomValues) > 0 && !p.seen.vcenter {
		p.warn("customvalues has no effect on a standalone host, since custom attributes belong to vCenter.")
		return
	}
	fields := keep(p.seen.inventory.Fields, func(field types.CustomFieldDef) bool {
		return field.ManagedObjectType == "" || field.ManagedObjectType == vsphere.KindVM
	})
	for _, wanted := range lastOfEach(p.want.CustomValues, func(v CustomValue) string { return v.Key }) {
		option := opCustomValues + "[" + wanted.Key + "]"
		i := slices.IndexFunc(fields, func(field types.CustomFieldDef) bool { return field.Name == wanted.Key })
		if i < 0 {
			p.refuse(option, "is not a custom attribute that vCenter defines for VMs%s", attributeAdvice(wanted.Key, fields))
			continue
		}
		if now := customValuesOf(p.vm)[fields[i].Key]; !sameText(now, wanted.Value) {
			p.differ(option, orNil(now), orNil(wanted.Value))
			p.add(step{
				op: opCustomValues, target: p.path + ": " + wanted.Key,
				request: &types.SetField{This: p.seen.inventory.FieldManager, Entity: p.vm.Self, Key: fields[i].Key, Value: wanted.Value},
			})
		}
	}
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

func customValuesOf(vm *vsphere.VM) map[int32]string {
	values := map[int32]string{}
	for _, entry := range vm.CustomValue {
		if text, ok := entry.(*types.CustomFieldStringValue); ok {
			values[text.Key] = text.Value
		}
	}
	return values
}
