package vmwaredeployovf

import (
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_deploy_ovf/appliance"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/settings"
)

// environmentKey is the setting from which VMware Tools gives the guest its OVF environment.
const environmentKey = "guestinfo.ovfEnv"

func isEnvironment(setting types.BaseOptionValue) bool {
	return strings.EqualFold(setting.GetOptionValue().Key, environmentKey)
}

// hasEnvironment goes by the key, since vCenter lists it with no value. A setting that is really empty is not listed.
func hasEnvironment(config *types.VirtualMachineConfigInfo) bool {
	return slices.ContainsFunc(config.ExtraConfig, isEnvironment)
}

// environment writes the document of DSP0243, with the prefixes that vCenter uses, since guests search it as text.
func environment(server types.AboutInfo, vmID string, properties map[string]string) string {
	var text strings.Builder
	fmt.Fprintf(&text, `<?xml version="1.0" encoding="UTF-8"?>
<Environment xmlns="http://schemas.dmtf.org/ovf/environment/1" xmlns:oe="http://schemas.dmtf.org/ovf/environment/1" xmlns:ve="http://www.vmware.com/schema/ovfenv" oe:id="" ve:esxId="%s">
  <PlatformSection>
    <Kind>%s</Kind>
    <Version>%s</Version>
    <Vendor>%s</Vendor>
    <Locale>US</Locale>
  </PlatformSection>
  <PropertySection>
`, escaped(vmID), escaped(server.Name), escaped(server.Version), escaped(server.Vendor))
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		fmt.Fprintf(&text, "    <Property oe:key=\"%s\" oe:value=\"%s\"/>\n", escaped(key), escaped(properties[key]))
	}
	text.WriteString("  </PropertySection>\n</Environment>")
	return text.String()
}

func escaped(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text))
	return out.String()
}

// secretsOf lists the secret values among the properties, in each form that they may be shown in.
// passwords are the keys that the image or the VM marks as such.
func secretsOf(properties map[string]string, passwords []string) (secrets []string) {
	for key, value := range properties {
		if (settings.NamesSecret(key) || slices.Contains(passwords, key)) && settings.CanBeSecret(value) {
			secrets = append(secrets, value, escaped(value), strings.Join(strings.Fields(value), " "))
		}
	}
	return secrets
}

// passwordsOf lists the keys of a VM's properties that hold a password.
func passwordsOf(machine *vsphere.VM) (keys []string) {
	if machine == nil || machine.Config == nil || machine.Config.VAppConfig == nil {
		return nil
	}
	for _, property := range machine.Config.VAppConfig.GetVmConfigInfo().Property {
		if strings.HasPrefix(property.Type, "password") {
			keys = append(keys, appliance.PropertyKey(property.ClassId, property.Id, property.InstanceId))
		}
	}
	return keys
}
