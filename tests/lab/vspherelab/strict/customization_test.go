package strict_test

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
)

func linux(addresses ...types.BaseCustomizationIpGenerator) *types.CustomizationSpec {
	spec := &types.CustomizationSpec{Identity: &types.CustomizationLinuxPrep{HostName: &types.CustomizationFixedName{Name: "guest"}}}
	for _, address := range addresses {
		spec.NicSettingMap = append(spec.NicSettingMap, types.CustomizationAdapterMapping{Adapter: types.CustomizationIPSettings{Ip: address}})
	}
	return spec
}

var dhcp = &types.CustomizationDhcpIpGenerator{}

func windows(name string, sysprep types.CustomizationSysprep) cloneSpec {
	spec := linux(dhcp)
	sysprep.UserData.ComputerName, spec.Identity = &types.CustomizationFixedName{Name: name}, &sysprep
	return cloneSpec{Customization: spec, PowerOn: true}
}

func TestStagingDisconnectsNICsAndOnlySuccessReconnectsThem(t *testing.T) {
	s := vcenter(t)
	const connection = firstNIC + ".connectable.[startConnected,connected]"
	for name, failure := range map[string]string{"good": "", "bad": "No Perl."} {
		finish := s.HoldCustomizations()
		vm := s.cloned(name, cloneSpec{Customization: linux(dhcp)})
		vm.Read().Expect(t, lab.Args{connection: []bool{false, false}})
		vm.Running().Read().Expect(t, lab.Args{connection: []bool{false, false}, "guest.customizationInfo.customizationStatus": "TOOLSDEPLOYPKG_RUNNING"})
		finish(failure)
		vm.Read().Expect(t, lab.Args{connection: []bool{failure == "", failure == ""}, "config.tools.pendingCustomization": nil})
	}
}

func TestTemplatesAreNeitherCustomizedNorStarted(t *testing.T) {
	vcenter(t).cloned("image", cloneSpec{Template: true, PowerOn: true, Customization: linux()}).Read().
		Expect(t, lab.Args{"config.template": true, "config.tools.pendingCustomization": nil, "runtime.powerState": "poweredOff"})
}

func TestOnlyAnIdleVMIsCustomized(t *testing.T) {
	s := vcenter(t)
	s.expect("", finish(s.vm(web).Customize(ctx, *linux(dhcp))))
	s.expect("CustomizationPending", finish(s.vm(web).Customize(ctx, *linux(dhcp))))
	s.web.Running()
	s.expect("InvalidPowerState", finish(s.vm(web).Customize(ctx, *linux(dhcp))))
}

func TestEachNICHasAMappingAndNonePrompts(t *testing.T) {
	s := vcenter(t)
	s.expect("NicSettingMismatch", s.clone("new", cloneSpec{Customization: linux(dhcp, dhcp)}))
	s.expect("InvalidArgument", s.clone("new", cloneSpec{Customization: linux(&types.CustomizationUnknownIpGenerator{})}))
	nameless := linux(dhcp)
	nameless.Identity = &types.CustomizationLinuxPrep{HostName: &types.CustomizationUnknownName{}}
	s.expect("InvalidArgument", s.clone("new", cloneSpec{Customization: nameless}))
	s.expect("", s.clone("new", cloneSpec{Customization: linux(dhcp, dhcp), Config: new(change("add", "", newNIC(-1)))}))
}

func TestWindowsNamesAreCutAndAreNotNumbers(t *testing.T) {
	s := vcenter(t)
	for _, name := range []string{"12345", "123456789012345x", "web.example"} {
		s.expect("InvalidArgument", s.clone("new", windows(name, types.CustomizationSysprep{})))
	}
	s.cloned("new", windows("1-much-too-long-a-name", types.CustomizationSysprep{})).Read().Expect(t, lab.Args{"guest.hostName": "1-much-too-long"})
}

func TestDomainsNeedCredentialsAndNoWorkgroup(t *testing.T) {
	s := vcenter(t)
	join := func(id types.CustomizationIdentification) error {
		return s.clone("new", windows("web", types.CustomizationSysprep{Identification: id}))
	}
	id := types.CustomizationIdentification{JoinDomain: "example.com", DomainAdmin: "admin"}
	s.expect("InvalidArgument", join(id))
	id.DomainAdminPassword, id.JoinWorkgroup = &types.CustomizationPassword{Value: "secret"}, "WORKGROUP"
	s.expect("InvalidArgument", join(id))
	id.JoinWorkgroup = ""
	s.expect("", join(id))
}

func TestAutologonNeedsAPassword(t *testing.T) {
	s := vcenter(t)
	const status = "guest.customizationInfo.customizationStatus"
	sysprep := types.CustomizationSysprep{GuiUnattended: types.CustomizationGuiUnattended{AutoLogon: true}}
	s.cloned("blank", windows("web", sysprep)).Read().Expect(t, lab.Args{status: "TOOLSDEPLOYPKG_FAILED"})
	sysprep.GuiUnattended.Password = &types.CustomizationPassword{Value: "secret"}
	s.cloned("given", windows("web", sysprep)).Read().Expect(t, lab.Args{status: "TOOLSDEPLOYPKG_SUCCEEDED"})
}
