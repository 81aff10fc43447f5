package strict

import (
	"regexp"
	"slices"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

// customizing is a customization spec and the NICs that it is for.
type customizing struct {
	spec *types.CustomizationSpec
	nics int
}

func checkCustomization(c *call) *refusal {
	var subject customizing
	switch request := c.request.(type) {
	case *types.CustomizeVM_Task:
		vm := c.vm(c.this)
		if refused := onlyAnIdleVMIsCustomized(vm); refused != nil {
			return refused
		}
		subject = customizing{&request.Spec, len(nicsOf(vm.Config.Hardware.Device))}
	case *types.CloneVM_Task:
		if e := c.edit(); e != nil && !request.Spec.Template {
			subject = customizing{request.Spec.Customization, len(nicsOf(e.devicesAfter()))}
		}
	}
	if subject.spec == nil {
		return nil
	}
	return firstRefusal(subject, eachNICHasAMapping, nothingIsLeftToPromptFor, windowsNamesAreNotNumbers, domainsNeedCredentialsAndNoWorkgroup)
}

// onlyAnIdleVMIsCustomized: it is off, no template, and has no customization waiting. API, CustomizationPending; the simulator's own checks.
func onlyAnIdleVMIsCustomized(vm *simulator.VirtualMachine) *refusal {
	switch {
	case vm.Runtime.PowerState != types.VirtualMachinePowerStatePoweredOff:
		return needsPowerOff(vm)
	case vm.Config.Template:
		return notSupported()
	case vm.Config.Tools.PendingCustomization != "":
		return refuse(&types.CustomizationPending{}, "A customization is already pending.")
	}
	return nil
}

// eachNICHasAMapping, unless cloud-init sets the network up. API, CustomizationSpec.nicSettingMap.
func eachNICHasAMapping(c customizing) *refusal {
	mappings := len(c.spec.NicSettingMap)
	_, cloudInit := c.spec.Identity.(*types.CustomizationCloudinitPrep)
	if mappings == c.nics || cloudInit && mappings == 0 {
		return nil
	}
	return refuse(&types.NicSettingMismatch{NumberOfNicsInSpec: int32(mappings), NumberOfNicsInVM: int32(c.nics)},
		"The number of network adapter settings in the customization specification: %d does not match the number of network adapters present in the virtual machine: %d.", mappings, c.nics)
}

// nothingIsLeftToPromptFor: the client must fill in what a saved spec leaves open. API, CustomizationUnknownIpGenerator and CustomizationUnknownName.
func nothingIsLeftToPromptFor(c customizing) *refusal {
	if _, prompts := guestName(c.spec).(*types.CustomizationUnknownName); prompts {
		return invalidArgument("spec.identity.hostName")
	}
	for _, mapping := range c.spec.NicSettingMap {
		_, prompts := mapping.Adapter.Ip.(*types.CustomizationUnknownIpGenerator)
		if v6 := mapping.Adapter.IpV6Spec; v6 != nil {
			prompts = prompts || slices.ContainsFunc(v6.Ip, func(address types.BaseCustomizationIpV6Generator) bool {
				_, unknown := address.(*types.CustomizationUnknownIpV6Generator)
				return unknown
			})
		}
		if prompts {
			return invalidArgument("nicsettings:adapter:ip")
		}
	}
	return nil
}

func guestName(spec *types.CustomizationSpec) types.BaseCustomizationName {
	switch identity := spec.Identity.(type) {
	case *types.CustomizationLinuxPrep:
		return identity.HostName
	case *types.CustomizationSysprep:
		return identity.UserData.ComputerName
	}
	return nil
}

var windowsName = regexp.MustCompile(`^[0-9]*[A-Za-z-][A-Za-z0-9-]*$`)

// windowsNamesAreNotNumbers: a name has letters, digits and hyphens, and not only digits. API, CustomizationUserData.computerName.
func windowsNamesAreNotNumbers(c customizing) *refusal {
	_, windows := c.spec.Identity.(*types.CustomizationSysprep)
	if name, fixed := guestName(c.spec).(*types.CustomizationFixedName); windows && fixed && !windowsName.MatchString(windowsNamesAreCut(name.Name)) {
		return invalidArgument("spec.identity.userData.computerName")
	}
	return nil
}

// windowsNamesAreCut to 15 characters; a longer one is not refused. API, CustomizationUserData.computerName.
func windowsNamesAreCut(name string) string {
	return name[:min(len(name), 15)]
}

// domainsNeedCredentialsAndNoWorkgroup: API, CustomizationIdentification.
func domainsNeedCredentialsAndNoWorkgroup(c customizing) *refusal {
	sysprep, windows := c.spec.Identity.(*types.CustomizationSysprep)
	if !windows {
		return nil
	}
	id := sysprep.Identification
	hasAdmin, hasPassword := id.DomainAdmin != "", id.DomainAdminPassword != nil
	if id.JoinDomain != "" && (!hasAdmin || !hasPassword) || id.JoinWorkgroup != "" && (id.JoinDomain != "" || hasAdmin || hasPassword) {
		return invalidArgument("spec.identity.identification")
	}
	return nil
}
