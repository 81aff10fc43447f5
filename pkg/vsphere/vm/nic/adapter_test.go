package nic

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
	"settle/tests/lab/vspherelab/devicetest"
	"settle/tests/lab/vspherelab/plantest"
)

// adapterTarget runs, and has a vmxnet3 and an e1000 on lan. Its host also reaches private, which is in a private VLAN, and a network named 30.
func adapterTarget() change.Target {
	target := devicetest.Target()
	devicetest.Running(&target)
	lan, private := devicetest.Add(target, vsphere.KindNetwork, "lan"), devicetest.Add(target, vsphere.KindPortgroup, "private")
	parent := devicetest.Add(target, "DistributedVirtualSwitch", "dvs")
	inventory.UUID.Set(parent, "50")
	inventory.Key.Set(private, "pg")
	inventory.OnSwitch.Set(private, parent.Ref)
	inventory.PrivateVLAN.Set(private, new(int32(101)))
	inventory.Networks.Set(target.Reach, []vsphere.Ref{lan.Ref, private.Ref, devicetest.Add(target, vsphere.KindNetwork, "30").Ref})
	target.VM.Network, target.Config.Version = []vsphere.Ref{lan.Ref}, "vmx-20"
	for i, model := range []string{"vmxnet3", "e1000"} {
		card := newCard(model)
		base := card.GetVirtualEthernetCard()
		base.Key, base.UnitNumber, base.MacAddress = int32(4000+i), new(int32(firstUnit+i)), fmt.Sprint("00:50:56:00:00:0", i+1)
		base.DeviceInfo = &types.Description{Label: fmt.Sprint("Network adapter ", i+1)}
		base.Connectable = &types.VirtualDeviceConnectInfo{Connected: i == 0, StartConnected: i == 0, AllowGuestControl: true}
		attach(target.Inventory, base, lan)
		target.Config.Hardware.Device = append(target.Config.Hardware.Device, card.(types.BaseVirtualDevice))
	}
	return target
}

func TestPlanAdapter(t *testing.T) {
	const write, first, second = "send ReconfigVM_Task", "Network adapter 1", "Network adapter 2"
	on := ansible.Defaulted[bool]{Value: true, Given: true}
	model := func(name string) ansible.Defaulted[string] {
		return ansible.Defaulted[string]{Value: name, Given: true}
	}
	for _, row := range []struct {
		name   string
		want   Adapter
		staged bool
		starts []string
	}{
		{"a NIC on the network is enough", Adapter{NetworkName: "lan"}, false, nil},
		{"force adds another", Adapter{NetworkName: "lan", Force: true}, false, []string{"the NIC: <nil> to vmxnet3 NIC on lan", write}},
		{"force leaves a named NIC alone", Adapter{NetworkName: "lan", Label: first, Force: true}, false, nil},
		{"the next label adds another", Adapter{NetworkName: "lan", Label: "Network adapter 3"}, false, []string{"the NIC: <nil> to", write}},
		{"a label of one's own does not", Adapter{NetworkName: "lan", Label: "storage"}, false, []string{"warn: No NIC has the label storage"}},
		{"a private VLAN has an id", Adapter{Label: first, VLAN: new(int32(101))}, false, []string{"network_name: lan to private on dvs", write}},
		{"a VLAN id is no name", Adapter{VLAN: new(int32(30))}, false, []string{"the NIC: <nil> to", write, "refuse: the NIC matches no network in dc, with vlan_id 30"}},
		{"a named NIC gets no defaults", Adapter{Label: second}, false, nil},
		{"it gets what is given", Adapter{Label: second, Connected: on}, false, []string{"connected: false to true", write}},
		{"two NICs on the network are not guessed at", Adapter{NetworkName: "lan", Connected: on}, false, []string{"refuse: several NICs"}},
		{"a customization connects the NIC itself", Adapter{Label: second, Connected: on}, true, []string{"warn: Guest customization"}},
		{"two NICs are named", Adapter{Label: second, MAC: "00:50:56:00:00:01"}, false, []string{"refuse: mac_address and label name different NICs"}},
		{"a new address needs the VM off", Adapter{Label: first, MAC: "00:50:56:00:00:09"}, false, []string{"mac_address: 00:50:56:00:00:01 to", write, "refuse: mac_address cannot change"}},
		{"a new NIC needs a network", Adapter{MAC: "00:50:56:00:00:09"}, false, []string{"refuse: no NIC has that mac_address or label"}},
		{"a model is not changed", Adapter{Label: first, DeviceType: model("e1000")}, false, []string{"warn: Network adapter 1 is vmxnet3, not e1000"}},
		{"pass-through needs vmxnet3", Adapter{NetworkName: "private", DeviceType: model("e1000"), DirectPath: on}, false, []string{"the NIC:", write, "refuse: directpath_io needs"}},
		{"SR-IOV needs the VM off", Adapter{NetworkName: "private", DeviceType: model("sriov")}, false, []string{"the NIC:", write, "refuse: the NIC cannot change while"}},
		{"new hardware has one RDMA protocol", Adapter{NetworkName: "private", DeviceType: model("pvrdma"), Protocol: "rocev1"}, false, []string{"the NIC:", write, "warn: pvrdma_device_protocol"}},
		{"a removal names the NIC", Adapter{State: stateAbsent, Label: second}, false, []string{"the NIC: Network adapter 2 (00:50:56:00:00:02) on lan to <nil>", write}},
		{"a removed NIC's label has gone to another", Adapter{State: stateAbsent, Label: second, MAC: "00:50:56:00:00:09"}, false, nil},
		{"a mistyped label removes nothing", Adapter{State: stateAbsent, Label: "adapter 2"}, false, []string{"warn: No NIC has the label adapter 2"}},
	} {
		t.Run(row.name, func(t *testing.T) {
			want, target := row.want, adapterTarget()
			want.DeviceType.Value = cmp.Or(want.DeviceType.Value, "vmxnet3")
			want.Connected.Value, want.StartConnected.Value, want.GuestControl.Value = true, true, true
			plantest.ExpectStarts(t, PlanAdapter(&want, target, Circumstances{Staged: row.staged, First: target.Config.Hardware.Device}), row.starts)
		})
	}
}

func TestANICIsFoundOnANetworkThatTheVMDoesNotList(t *testing.T) {
	target := adapterTarget()
	target.VM.Network = nil
	plantest.ExpectStarts(t, PlanAdapter(&Adapter{NetworkName: "lan"}, target, Circumstances{}), nil)
}

func TestOlderHardwareGetsAnRDMAProtocol(t *testing.T) {
	target := adapterTarget()
	target.Config.Version = "vmx-17"
	set := PlanAdapter(&Adapter{NetworkName: "private", DeviceType: ansible.Defaulted[string]{Value: modelRDMA}}, target, Circumstances{})
	added := FactsOf(target.Inventory, []types.BaseVirtualDevice{set.Spec.DeviceChange[0].GetVirtualDeviceConfigSpec().Device})[0]
	if added.Protocol != "rocev2" || added.DeviceType != modelRDMA || added.Switch != "dvs" || added.MAC != nil {
		t.Errorf("got %+v", added)
	}
}

func TestAnSRIOVNICKeepsItsMTUSettingUnlessThatIsGiven(t *testing.T) {
	target := adapterTarget()
	target.Power = change.Off
	card := &types.VirtualSriovEthernetCard{AllowGuestOSMtuChange: new(false)}
	card.Key, card.MacAddress = 13000, "00:50:56:00:00:09"
	target.Config.Hardware.Device = append(target.Config.Hardware.Device, card)
	want := &Adapter{MAC: "00:50:56:00:00:09", GuestMTU: ansible.Defaulted[bool]{Value: true}}
	plantest.ExpectStarts(t, PlanAdapter(want, target, Circumstances{}), nil)
	want.GuestMTU.Given = true
	plantest.ExpectStarts(t, PlanAdapter(want, target, Circumstances{}), []string{"allow_guest_os_mtu_change: false to true", "send"})
}
