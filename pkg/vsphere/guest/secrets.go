package guest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/internal/pattern"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/internal/change"
	"settle/pkg/vsphere/internal/settings"
	"settle/pkg/vsphere/internal/vm"
)

// The patterns match a key's words, in lower case with one space between them.
var (
	secretWords = pattern.Lazy(`(password|passwd|passphrase|pwd|secret|token|credential)s?\b|\b(pass|pw|psk|rootpw|ovf ?env)\b|` +
		`\b(user|vendor) ?data\b|^guestinfo meta ?data\b|\bconfig data\b|` +
		`\b(private|priv|api|access|secret|auth|vnc|license|activation|encryption|join|shared) ?key\b`)
	// traitWords end a key that describes a secret and does not hold it, such as guestinfo.userdata.encoding.
	traitWords = pattern.Lazy(`\b(encoding|enabled?|disabled?|required|policy|type|format|length|expiry|expires|expiration|` +
		`days|age|ttl|timeout|count|file|path|url|name|user|username|owner|id|date|map|auth|authentication)$`)
	wordStart = pattern.Lazy(`([a-z])([A-Z])`)
	wordGap   = pattern.Lazy(`[^a-z]+`)
)

// namesSecret reports whether the key of a setting, an attribute or a vApp property says that its value is secret.
func namesSecret(key string) bool {
	spaced := strings.ToLower(wordStart().ReplaceAllString(key, "$1 $2"))
	spaced = strings.TrimSpace(wordGap().ReplaceAllString(spaced, " "))
	spaced = strings.Replace(spaced, "guest info", "guestinfo", 1)
	return secretWords().MatchString(spaced) && !traitWords().MatchString(spaced)
}

// textsOf lists the texts in a secret value. A switch is no secret, and masking TRUE would hide every other switch.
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
		if text := fmt.Sprint(value); !settings.IsBoolean(text) {
			// A fault's message comes with its white space evened out.
			texts = []string{text, strings.Join(strings.Fields(text), " ")}
		}
	}
	return texts
}

// secretsOf lists the secret values that the options set, and those that they replace in a VM's configuration.
func secretsOf(want *Options, config *types.VirtualMachineConfigInfo) []string {
	now := change.ValueOr(config, types.VirtualMachineConfigInfo{})
	var values []any
	for _, setting := range want.AdvancedSettings {
		if namesSecret(setting.Key) {
			_, old := settings.SettingOf(now.ExtraConfig, setting.Key)
			values = append(values, setting.Value, old)
		}
	}
	for _, attribute := range want.CustomValues {
		if namesSecret(attribute.Key) {
			values = append(values, attribute.Value)
		}
	}
	var properties []types.VAppPropertyInfo
	if now.VAppConfig != nil {
		properties = now.VAppConfig.GetVmConfigInfo().Property
	}
	isPassword := func(kind string) bool { return strings.HasPrefix(kind, "password") }
	for _, wanted := range want.VAppProperties {
		old := change.Keep(properties, func(property types.VAppPropertyInfo) bool { return property.Id == wanted.ID })
		wasPassword := slices.ContainsFunc(old, func(property types.VAppPropertyInfo) bool { return isPassword(property.Type) })
		if wasPassword || isPassword(change.ValueOr(wanted.Type, "")) || namesSecret(wanted.ID) {
			values = append(values, change.ValueOr(wanted.Value, ""), change.ValueOr(wanted.DefaultValue, ""))
			for _, property := range old {
				values = append(values, property.Value, property.DefaultValue)
			}
		}
	}
	return textsOf(values)
}

// replacedAttributes lists the present values of the secret custom attributes that the options set.
func replacedAttributes(want *Options, fields []types.CustomFieldDef, machine *vsphere.VM) []string {
	var values []any
	for _, field := range fields {
		if namesSecret(field.Name) && slices.ContainsFunc(want.CustomValues, func(v CustomValue) bool { return v.Key == field.Name }) {
			values = append(values, vm.CustomValues(machine)[field.Key])
		}
	}
	return textsOf(values)
}

// maskSecrets tells the runtime the secrets that no option's declaration marks, as far as the VM has been read.
func (j *job) maskSecrets() {
	secrets := secretsOf(j.want, nil)
	if j.seen != nil {
		secrets = append(secrets, secretsOf(j.want, j.seen.SnapshotConfig)...)
		for _, machine := range []*vsphere.VM{j.runner.VM, j.seen.Source} {
			if machine != nil {
				secrets = slices.Concat(secrets, secretsOf(j.want, machine.Config), replacedAttributes(j.want, j.seen.Inventory.Fields, machine))
			}
		}
	}
	for _, secret := range secrets {
		j.run.AddSecret(secret)
	}
}
