package customize

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/plan"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/nic"
	"settle/tests/lab/vspherelab/devicetest"
)

const (
	windows  = "windows2019srv_64Guest"
	namedWeb = "customization.hostname: <nil> to web"
)

func networks(t *testing.T, entry nic.Network) []nic.Network {
	t.Helper()
	if err := nic.ReadAddresses(&entry); err != nil {
		t.Fatal(err)
	}
	return []nic.Network{entry}
}

func source() change.Target {
	target := devicetest.Target()
	devicetest.AsSource(&target)
	return target
}

func TestForClone(t *testing.T) {
	dhcp := []nic.Network{{}}
	for _, row := range []struct {
		name    string
		options Options
		// family is the family whose options are used, if the guest is customized.
		family string
		want   []string
	}{
		{name: "nothing asked"},
		{name: "any network entry asks", options: Options{Networks: dhcp}, family: "linux", want: []string{namedWeb}},
		{name: "a bad value asks", options: Options{HasBadValues: true}, family: "linux", want: []string{namedWeb}},
		{name: "skipped in silence", options: Options{Networks: dhcp, Skip: true}},
		{
			name: "skipped", options: Options{Saved: "base", Skip: true},
			want: []string{"warn: skip_customization is true, so customization, customization_spec and the addresses in networks have no effect."},
		},
		{
			name: "a template", options: Options{Networks: dhcp, IsTemplate: true},
			want: []string{"warn: A template is not customized, so customization, customization_spec and the addresses in networks have no effect with is_template: true."},
		},
		{name: "a name from the VM's", options: Options{Networks: dhcp, Name: "db_1.example.org"}, family: "linux", want: []string{"customization.hostname: <nil> to db1"}},
		{
			name: "static without an address", options: Options{Networks: []nic.Network{{Type: "static"}}}, family: "linux",
			want: []string{namedWeb, "refuse: networks[0].type static needs ip and netmask"},
		},
		{
			name: "a password for Linux", options: Options{Customization: Customization{Password: "x"}}, family: "linux",
			want: []string{namedWeb, "warn: The guest is not Windows, so the Windows options of customization, password among them, have no effect."},
		},
		{
			name: "a long name for Windows", options: Options{Networks: dhcp, GuestID: windows, Name: "a-name-that-is-too-long"}, family: "windows",
			want: []string{
				"customization.hostname: <nil> to a-name-that-is-",
				"warn: The guest's name is cut to a-name-that-is-, since Windows takes 15 characters; give customization.hostname to choose it.",
			},
		},
		{
			name: "what Windows refuses", options: Options{GuestID: windows, Customization: Customization{Hostname: "42", Autologon: new(true), Timezone: "UTC"}}, family: "windows",
			want: []string{
				"customization.hostname: <nil> to 42", "customization.timezone: <nil> to UTC",
				"refuse: customization.hostname must not be all digits for Windows, and it would be 42",
				"refuse: customization.autologon needs password, or the customization fails in the guest",
				"refuse: customization.timezone must be a number for Windows, such as 85 for GMT (got UTC)",
			},
		},
	} {
		t.Run(row.name, func(t *testing.T) {
			got := ForClone(row.options, source(), 1)
			devicetest.Check(t, got.Set, row.want)
			customized := row.family != ""
			if (got.GuestSpec != nil) != customized || got.UsesGuest != customized || got.UsesLinux != (row.family == "linux") || got.UsesWindows != (row.family == "windows") {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestTheSpecificationForLinux(t *testing.T) {
	options := Options{
		Customization: Customization{Domain: "example.org", DNSSuffix: []string{"example.net", "example.org"}, DNSServers: []string{"192.0.2.53"}},
		Networks:      networks(t, nic.Network{IP: new("192.0.2.5/24"), Gateway: []string{"192.0.2.1"}, IPv6: new("2001:db8::5/64")}),
	}
	want := &types.CustomizationSpec{
		Identity:         &types.CustomizationLinuxPrep{HostName: &types.CustomizationFixedName{Name: "web"}, Domain: "example.org"},
		GlobalIPSettings: types.CustomizationGlobalIPSettings{DnsSuffixList: []string{"example.org", "example.net"}, DnsServerList: []string{"192.0.2.53"}},
		NicSettingMap: []types.CustomizationAdapterMapping{{Adapter: types.CustomizationIPSettings{
			Ip: &types.CustomizationFixedIp{IpAddress: "192.0.2.5"}, SubnetMask: "255.255.255.0", Gateway: []string{"192.0.2.1"},
			DnsDomain: "example.org", DnsServerList: []string{"192.0.2.53"},
			IpV6Spec: &types.CustomizationIPSettingsIpV6AddressSpec{
				Ip: []types.BaseCustomizationIpV6Generator{&types.CustomizationFixedIpV6{IpAddress: "2001:db8::5", SubnetMask: 64}},
			},
		}}},
	}
	if diff := cmp.Diff(want, ForClone(options, source(), 1).GuestSpec); diff != "" {
		t.Error(diff)
	}
}

func TestJoiningADomainNeedsAnAccount(t *testing.T) {
	got := ForClone(Options{GuestID: windows, Customization: Customization{JoinDomain: "example.org", DomainAdmin: "admin"}}, source(), 0)
	if len(got.BadValues) != 1 || got.BadValues[0].Path != "customization.joindomain" {
		t.Errorf("got %+v", got.BadValues)
	}
}

func TestASavedSpecification(t *testing.T) {
	prompting := func() *types.CustomizationSpec {
		return &types.CustomizationSpec{
			Identity:      &types.CustomizationLinuxPrep{HostName: &types.CustomizationUnknownName{}},
			NicSettingMap: []types.CustomizationAdapterMapping{{Adapter: types.CustomizationIPSettings{Ip: &types.CustomizationUnknownIpGenerator{}}}},
		}
	}
	const saved = "customization: <nil> to as saved in base"
	for _, row := range []struct {
		name  string
		entry nic.Network
		nics  int
		want  []string
	}{
		{name: "its prompts are answered", entry: nic.Network{IP: new("192.0.2.5/24")}, nics: 1, want: []string{saved, namedWeb, "networks[0].ip: <nil> to 192.0.2.5/24"}},
		{
			name: "an answer is missing", nics: 1,
			want: []string{saved, namedWeb, "refuse: networks[0].ip is needed, or type: dhcp, since customization_spec base prompts for this address"},
		},
		{
			name: "more than it prompts for", entry: nic.Network{Type: "dhcp", Domain: "example.org"}, nics: 1,
			want: []string{saved, namedWeb, "networks[0].domain: <nil> to example.org"},
		},
		{name: "too few NICs", entry: nic.Network{Type: "dhcp"}, nics: 2, want: []string{saved, namedWeb, "refuse: customization_spec base sets up 1 NICs, but the VM has 2"}},
	} {
		t.Run(row.name, func(t *testing.T) {
			target, options := source(), Options{Saved: "base", Networks: networks(t, row.entry)}
			if unread := ForClone(options, target, row.nics); unread.Needs.SavedSpec != options.Saved || unread.GuestSpec != nil {
				t.Errorf("before it is read, got %+v", unread)
			}
			target.SavedSpec = prompting()
			devicetest.Check(t, ForClone(options, target, row.nics).Set, row.want)
			if diff := cmp.Diff(prompting(), target.SavedSpec); diff != "" {
				t.Errorf("what was read has been changed:\n%s", diff)
			}
		})
	}
}

func TestExisting(t *testing.T) {
	const write = "send CustomizeVM_Task"
	for _, row := range []struct {
		name    string
		prepare func(*change.Target)
		nics    int
		want    []string
	}{
		{name: "off", prepare: devicetest.Off, want: []string{namedWeb, write}},
		{name: "running", prepare: devicetest.Running, want: []string{namedWeb, write, "refuse: customization.existing_vm cannot change while the VM is powered on"}},
		{name: "a NIC with no entry", prepare: devicetest.Off, nics: 1, want: []string{namedWeb, write, "refuse: networks must list each NIC, since customization replaces the guest's addresses"}},
		{name: "a template", prepare: func(target *change.Target) { target.StaysTemplate = true }, want: []string{namedWeb, write, "refuse: customization.existing_vm cannot apply to a template"}},
		{name: "a standalone host", prepare: func(target *change.Target) { target.VCenter = false }, want: []string{"refuse: customization.existing_vm needs vCenter"}},
		{
			name: "one is pending", prepare: func(target *change.Target) {
				target.Config.Tools = &types.ToolsConfigInfo{PendingCustomization: "imc.cab"}
			},
			want: []string{"warn: A customization is already pending on the VM, and vSphere takes no other until that has run."},
		},
	} {
		t.Run(row.name, func(t *testing.T) {
			target := devicetest.Target()
			row.prepare(&target)
			devicetest.Check(t, Existing(Options{Customization: Customization{ExistingVM: new(true)}}, target, row.nics).Set, row.want)
		})
	}
}

func TestDriftOfARunningGuest(t *testing.T) {
	running := &types.GuestInfoCustomizationInfo{CustomizationStatus: string(types.GuestInfoCustomizationStatusTOOLSDEPLOYPKG_RUNNING)}
	for _, row := range []struct {
		name  string
		guest types.GuestInfo
		want  []plan.Difference
	}{
		{name: "met", guest: types.GuestInfo{HostName: "WEB.example.org", IpAddress: "192.0.2.5"}},
		{name: "a link-local address says nothing", guest: types.GuestInfo{IpAddress: "169.254.0.9"}},
		{name: "still being customized", guest: types.GuestInfo{HostName: "template", CustomizationInfo: running}},
		{
			name: "both differ", guest: types.GuestInfo{HostName: "db", IpAddress: "192.0.2.9"},
			want: []plan.Difference{{Option: "networks[0].ip", Before: "192.0.2.9", After: "192.0.2.5"}, {Option: "customization.hostname", Before: "db", After: "web"}},
		},
	} {
		t.Run(row.name, func(t *testing.T) {
			target := devicetest.Target(&types.VirtualVmxnet3{})
			devicetest.Running(&target)
			target.VM.Guest = &row.guest
			options := Options{Customization: Customization{Hostname: "web"}, Networks: networks(t, nic.Network{IP: new("192.0.2.5/24")})}
			if diff := cmp.Diff(row.want, Existing(options, target, 1).Drift); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestASavedSpecDoesNotJoinADomainUnderACutName(t *testing.T) {
	const long = "berlin-prod-sqlserver-01"
	for name, row := range map[string]struct {
		vmName, domain string
		computer       types.BaseCustomizationName
		refused        bool
	}{
		"the VM's long name":  {long, "example.org", &types.CustomizationVirtualMachineName{}, true},
		"a prompt":            {long, "example.org", &types.CustomizationUnknownName{}, true},
		"the VM's short name": {"sql-01", "example.org", &types.CustomizationVirtualMachineName{}, false},
		"a workgroup":         {long, "", &types.CustomizationUnknownName{}, false},
	} {
		t.Run(name, func(t *testing.T) {
			target, sysprep := source(), &types.CustomizationSysprep{}
			sysprep.UserData.ComputerName, sysprep.Identification.JoinDomain = row.computer, row.domain
			target.SavedSpec = &types.CustomizationSpec{Identity: sysprep}
			if err := ForClone(Options{Saved: "base", Name: row.vmName}, target, 0).Err(); (err != nil) != row.refused {
				t.Errorf("got the error %v", err)
			}
		})
	}
}
