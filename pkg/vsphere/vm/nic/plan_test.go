package nic

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
	"settle/tests/lab/vspherelab/devicetest"
)

// lanCard is a vmxnet3 on the network lan, which does not connect at power-on.
func lanCard() *types.VirtualVmxnet3 {
	card, backing := &types.VirtualVmxnet3{}, &types.VirtualEthernetCardNetworkBackingInfo{}
	backing.DeviceName = "lan"
	card.Key, card.UnitNumber, card.Backing, card.MacAddress = 4000, new(int32(7)), backing, "00:50:56:AA:BB:CC"
	card.Connectable = &types.VirtualDeviceConnectInfo{}
	return card
}

// vmOnLAN has lanCard. Its host reaches lan, the portgroup db with VLAN 20, and a portgroup web on each of two switches.
// It reaches neither the network far nor the portgroup remote.
func vmOnLAN() change.Target {
	target := devicetest.Target(lanCard())
	portgroup := func(name, switchName string, vlan int32) vsphere.Ref {
		parent := devicetest.Add(target, "DistributedVirtualSwitch", switchName)
		inventory.UUID.Set(parent, "uuid-"+switchName)
		group := devicetest.Add(target, vsphere.KindPortgroup, name+"-"+switchName)
		group.Name = name
		inventory.Key.Set(group, group.Ref.Value)
		inventory.OnSwitch.Set(group, parent.Ref)
		inventory.VLAN.Set(group, &vlan)
		return group.Ref
	}
	lan := devicetest.Add(target, vsphere.KindNetwork, "lan").Ref
	target.VM.Network = []vsphere.Ref{lan}
	inventory.Networks.Set(target.Reach, []vsphere.Ref{lan, portgroup("db", "east", 20), portgroup("web", "east", 30), portgroup("web", "west", 30)})
	devicetest.Add(target, vsphere.KindNetwork, "far")
	portgroup("remote", "west", 40)
	return target
}

func TestPlan(t *testing.T) {
	lan := Network{Name: "lan"}
	for _, row := range []struct {
		name            string
		running, staged bool
		networks        []Network
		want            []string
	}{
		{name: "no option"},
		{name: "met", networks: []Network{{Name: "lan", MAC: "00:50:56:aa:bb:cc", DeviceType: "vmxnet3"}}},
		{name: "connected means nothing when off", networks: []Network{{Name: "lan", Connected: new(true)}}},
		{
			name: "connected", running: true, networks: []Network{{Name: "lan", Connected: new(true)}},
			want: []string{"networks[0].connected: false to true", "edit VirtualVmxnet3 4000"},
		},
		{
			name: "not connected during a customization", running: true, staged: true, networks: []Network{{Name: "lan", Connected: new(true), StartConnected: new(true)}},
			want: []string{"warn: Guest customization is pending or running and connects the NICs when it succeeds, so connected and start_connected are not applied now."},
		},
		{name: "by VLAN", networks: []Network{{VLAN: "20"}}, want: []string{"networks[0].name: lan to db on east", "edit VirtualVmxnet3 4000"}},
		{
			name: "added by switch", networks: []Network{lan, {Name: "web", Switch: "west", DeviceType: "e1000"}},
			want: []string{"networks[1]: <nil> to e1000 NIC on web on west", "add VirtualE1000 -100"},
		},
		{
			name: "a MAC changes only when off", running: true, networks: []Network{{Name: "lan", MAC: "00:50:56:00:00:01"}},
			want: []string{"networks[0].mac: 00:50:56:aa:bb:cc to 00:50:56:00:00:01", "edit VirtualVmxnet3 4000", "refuse: networks[0].mac cannot change while the VM is powered on"},
		},
		{
			name: "the model stays", networks: []Network{{Name: "lan", DeviceType: "e1000"}},
			want: []string{"refuse: networks[0].device_type is e1000 but the NIC is a VirtualVmxnet3, and a NIC's model cannot change"},
		},
		{
			name: "SR-IOV counts apart", networks: []Network{{Name: "lan", DeviceType: modelSRIOV}, lan},
			want: []string{"networks[0]: <nil> to sriov NIC on lan", "add VirtualSriovEthernetCard -100"},
		},
		{
			name: "a NIC with no entry", networks: []Network{{Name: "lan", DeviceType: modelSRIOV}},
			want: []string{"refuse: networks has no entry for 1 of the 1 NICs, and none is ever removed; list them all"},
		},
		{name: "eleven", networks: slices.Repeat([]Network{lan}, 11), want: []string{"refuse: networks has 11 NICs, and a VM takes at most 10"}},
		{
			name: "a plain network out of reach", networks: []Network{{Name: "far"}},
			want: []string{"networks[0].name: lan to far", "edit VirtualVmxnet3 4000", "warn: networks[0] is far, which esx does not list among its networks."},
		},
	} {
		t.Run(row.name, func(t *testing.T) {
			target := vmOnLAN()
			if row.running {
				devicetest.Running(&target)
			}
			devicetest.Check(t, Plan(Options{Networks: row.networks, Staged: row.staged}, target, nil), row.want)
			if diff := cmp.Diff(lanCard(), target.Config.Hardware.Device[0]); diff != "" {
				t.Errorf("the observed NIC was changed:\n%s", diff)
			}
		})
	}
}

func TestNetworksThatAreRefused(t *testing.T) {
	for _, row := range []struct {
		name    string
		entry   Network
		want    string
		missing bool
	}{
		{name: "misspelt", entry: Network{Name: "remot"}, want: "matches no network in dc, with name remot (the nearest is remote)", missing: true},
		{name: "another VLAN", entry: Network{Name: "db", VLAN: "21"}, want: "matches no network in dc, with name db and vlan 21", missing: true},
		{name: "on two switches", entry: Network{Name: "web"}, want: "could be any of web on east, web on west; say which with name or dvswitch_name"},
		{name: "out of reach", entry: Network{Name: "remote"}, want: "is remote on west, which esx does not reach"},
	} {
		t.Run(row.name, func(t *testing.T) {
			set := Plan(Options{Networks: []Network{row.entry}}, vmOnLAN(), nil)
			if diff := cmp.Diff([]change.Problem{{Option: "networks[0]", Text: row.want, Missing: row.missing}}, set.Problems); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestNetworksAreReadOnlyWhenANICMayMove(t *testing.T) {
	for _, row := range []struct {
		name    string
		options Options
		reads   bool
	}{
		{name: "met", options: Options{Networks: []Network{{Name: "lan"}}}},
		{name: "the VM moves", options: Options{Networks: []Network{{Name: "lan"}}, Moves: true}, reads: true},
		{name: "another network", options: Options{Networks: []Network{{Name: "db"}}}, reads: true},
	} {
		t.Run(row.name, func(t *testing.T) {
			target := vmOnLAN()
			target.Reach = nil
			if needs := Plan(row.options, target, nil).Needs; (needs.Reach != nil) != row.reads {
				t.Errorf("it needs %+v", needs)
			}
		})
	}
}

func TestANewNICFollowsTheLast(t *testing.T) {
	target := vmOnLAN()
	changes := Plan(Options{Networks: []Network{{Name: "lan"}, {Name: "db"}}}, target, nil).Spec.DeviceChange
	added := changes[0].GetVirtualDeviceConfigSpec().Device.GetVirtualDevice()
	port := added.Backing.(*types.VirtualEthernetCardDistributedVirtualPortBackingInfo).Port
	if *added.UnitNumber != 8 || port.SwitchUuid != "uuid-east" || port.PortgroupKey != "db-east" || Count(target, changes) != 2 {
		t.Errorf("it is unit %d on %+v, one of %d NICs", *added.UnitNumber, port, Count(target, changes))
	}
}

func TestAfterStart(t *testing.T) {
	for _, row := range []struct {
		name  string
		entry Network
		want  []string
	}{
		{name: "not given"},
		{name: "power-on connects it", entry: Network{Connected: new(true), StartConnected: new(true)}},
		{name: "power-on does not", entry: Network{Connected: new(true)}, want: []string{"networks[0].connected: false to true"}},
	} {
		t.Run(row.name, func(t *testing.T) {
			devicetest.Check(t, AfterStart([]Network{row.entry}, vmOnLAN()), row.want)
		})
	}
}

func TestAfterCustomization(t *testing.T) {
	for _, row := range []struct {
		name                                string
		connected                           bool
		waits, stagedEarlier, wantPlanAgain bool
		want                                []string
	}{
		{name: "it connects the NIC", connected: true, waits: true},
		{name: "an earlier run's may not", connected: true, waits: true, stagedEarlier: true, wantPlanAgain: true},
		{name: "to be unplugged", waits: true, wantPlanAgain: true, want: []string{"networks[0].connected: true to false"}},
		{
			name: "no wait",
			want: []string{"warn: networks[0].connected is not applied while guest customization runs; add wait_for_customization: true, or run the task again afterwards."},
		},
	} {
		t.Run(row.name, func(t *testing.T) {
			set, planAgain := AfterCustomization([]Network{{Connected: &row.connected}}, row.waits, row.stagedEarlier)
			devicetest.Check(t, set, row.want)
			if planAgain != row.wantPlanAgain {
				t.Errorf("planAgain is %v", planAgain)
			}
		})
	}
}
