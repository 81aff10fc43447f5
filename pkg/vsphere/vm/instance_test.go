package vm

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

func TestInstanceOf(t *testing.T) {
	const mac = "00:50:56:aa:bb:cc"
	card := &types.VirtualE1000{VirtualEthernetCard: types.VirtualEthernetCard{MacAddress: mac}}
	child := types.VirtualMachineSnapshotTree{Name: "child", Snapshot: vsphere.Ref{Value: "snapshot-2"}, CreateTime: time.Date(2024, 5, 6, 7, 8, 9, 0, time.UTC)}
	for name, row := range map[string]struct {
		vm vsphere.VM
		// want has JSON values by their paths in the result.
		want map[string]string
	}{
		"no configuration": {want: map[string]string{"hw_files": `[]`, "hw_interfaces": `[]`, "hw_folder": `null`, "ipv4": `null`, "current_snapshot": `null`}},
		"its folder": {
			vm:   vsphere.VM{ManagedEntity: mo.ManagedEntity{Parent: &vsphere.Ref{Type: vsphere.KindFolder, Value: "/East/vm/prod"}}},
			want: map[string]string{"hw_folder": `"/East/vm/prod"`},
		},
		"an IPv6 address": {vm: vsphere.VM{Guest: &types.GuestInfo{IpAddress: "2001:db8::1"}}, want: map[string]string{"ipv4": `null`, "ipv6": `"2001:db8::1"`}},
		"a NIC has a better address than the main one": {
			vm: vsphere.VM{
				Config: &types.VirtualMachineConfigInfo{Hardware: types.VirtualHardware{Device: []types.BaseVirtualDevice{card}}},
				Guest:  &types.GuestInfo{IpAddress: "fe80::1", Net: []types.GuestNicInfo{{DeviceConfigId: 4000, MacAddress: mac, IpAddress: []string{"192.0.2.1"}}}},
			},
			want: map[string]string{"ipv4": `"192.0.2.1"`, "hw_interfaces": `["eth0"]`, "hw_eth0.ipaddresses": `["192.0.2.1"]`, "hw_eth0.macaddress_dash": `"00-50-56-aa-bb-cc"`},
		},
		"VNC among the settings": {
			vm: vsphere.VM{Config: &types.VirtualMachineConfigInfo{ExtraConfig: []types.BaseOptionValue{
				&types.OptionValue{Key: "RemoteDisplay.vnc.port", Value: "5901"}, &types.OptionValue{Key: "ip", Value: "x"},
			}}},
			want: map[string]string{"vnc": `{"port":"5901"}`, "advanced_settings.ip": `"x"`},
		},
		"nested snapshots": {
			vm: vsphere.VM{Snapshot: &types.VirtualMachineSnapshotInfo{
				CurrentSnapshot:  &child.Snapshot,
				RootSnapshotList: []types.VirtualMachineSnapshotTree{{Name: "root", ChildSnapshotList: []types.VirtualMachineSnapshotTree{child}}, {Name: "other"}},
			}},
			want: map[string]string{"snapshots.#.name": `["root","child","other"]`, "current_snapshot.creation_time": `"2024-05-06T07:08:09+00:00"`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := json.Marshal(InstanceOf(twoDatacenters(), &row.vm))
			if err != nil {
				t.Fatal(err)
			}
			for path, want := range row.want {
				if got := gjson.GetBytes(result, path).Raw; got != want {
					t.Errorf("%s is %s, want %s", path, got, want)
				}
			}
		})
	}
}
