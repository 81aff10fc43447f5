package vmwareguest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest/planner"
	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/masked"
	"settle/pkg/vsphere/vm/settings"
)

// textsOf lists the texts in a secret value.
func textsOf(value any) (texts []string) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		return textsOf(slices.Collect(maps.Values(value)))
	case []any:
		for _, item := range value {
			texts = append(texts, textsOf(item)...)
		}
	default:
		if text := fmt.Sprint(value); settings.CanBeSecret(text) {
			// A fault's message comes with its white space evened out.
			texts = []string{text, strings.Join(strings.Fields(text), " ")}
		}
	}
	return texts
}

// secretsOf lists the secret values that the options set, and those that they replace in a VM's configuration and attributes.
func secretsOf(want *planner.Options, config *types.VirtualMachineConfigInfo, attributes map[string]string) []string {
	now := optional.ValueOr(config, types.VirtualMachineConfigInfo{})
	var values []any
	current := settings.IndexOf(now.ExtraConfig)
	for _, setting := range want.AdvancedSettings {
		if settings.NamesSecret(setting.Key) {
			_, old := current.Find(setting.Key)
			values = append(values, setting.Value, old)
		}
	}
	for _, attribute := range want.CustomValues {
		if settings.NamesSecret(attribute.Key) {
			values = append(values, attribute.Value, attributes[attribute.Key])
		}
	}
	var properties []types.VAppPropertyInfo
	if now.VAppConfig != nil {
		properties = now.VAppConfig.GetVmConfigInfo().Property
	}
	for _, wanted := range want.VAppProperties {
		old := lists.Keep(properties, func(property types.VAppPropertyInfo) bool { return property.Id == wanted.ID })
		wasSecret := slices.ContainsFunc(old, func(property types.VAppPropertyInfo) bool {
			return settings.IsSecretProperty(property.Type, property.ClassId, property.Id)
		})
		if wasSecret || settings.IsSecretProperty(optional.ValueOr(wanted.Type, ""), optional.ValueOr(wanted.ClassID, ""), wanted.ID) {
			values = append(values, optional.ValueOr(wanted.Value, ""), optional.ValueOr(wanted.DefaultValue, ""))
			for _, property := range old {
				values = append(values, property.Value, property.DefaultValue)
			}
		}
	}
	return textsOf(values)
}

// maskSecrets tells the runtime the secrets that no option's declaration marks, as far as the VM has been read.
func (j *job) maskSecrets() {
	secrets := secretsOf(j.want, nil, nil)
	if j.seen != nil {
		secrets = append(secrets, secretsOf(j.want, j.seen.SnapshotConfig, nil)...)
		for _, machine := range []*vsphere.VM{j.runner.VM, j.seen.Source} {
			if machine != nil {
				secrets = append(secrets, secretsOf(j.want, machine.Config, settings.AttributesOf(j.seen.Inventory.Fields, machine))...)
			}
		}
	}
	for _, secret := range secrets {
		j.run.AddSecret(secret)
	}
}

// refuseMaskedEdits keeps a task from writing back the VM's own text as a result showed it, with a secret masked.
func (j *job) refuseMaskedEdits() error {
	machine := j.runner.VM
	if machine == nil || machine.Config == nil || !j.want.Edits() {
		return nil
	}
	notes := optional.ValueOr(j.want.Annotation, "")
	problems := []error{masked.RefuseEdit(j.run, "annotation", notes, machine.Config.Annotation)}
	advanced, attributes := settings.IndexOf(machine.Config.ExtraConfig), settings.AttributesOf(j.seen.Inventory.Fields, machine)
	for _, setting := range j.want.AdvancedSettings {
		_, current := advanced.Find(setting.Key)
		problems = append(problems, masked.RefuseEdit(j.run, setting.Key, fmt.Sprint(setting.Value), current))
	}
	for _, attribute := range j.want.CustomValues {
		problems = append(problems, masked.RefuseEdit(j.run, attribute.Key, attribute.Value, attributes[attribute.Key]))
	}
	return ansible.Fail(ansible.OpValidate, errors.Join(problems...))
}
