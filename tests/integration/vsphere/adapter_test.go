package vsphere_test

import (
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

const secondNICInfo = `network_info.#(unit_number==8)`

func (s *site) expectSecondNIC(result lab.Result, values string) {
	s.t.Helper()
	s.expect(lab.Result{Result: result.Get(secondNICInfo)}, values)
}

func TestANICIsAddedMovedAndRemoved(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).AddStandardNetwork("backup", 40).Running()
	s.AddPortgroups(t, "/DC0/network/DVS0", "vlan", 30, 1)
	nics := s.nicOperator()
	added := nics.changes(`network_name: DC0_DVPG0, device_type: E1000e`)
	s.expectSecondNIC(added, `label: Network adapter 2, network_name: DC0_DVPG0, device_type: e1000e, connected: true, wake_onlan: false`)
	mac := added.Get(secondNICInfo + ".mac_address").String()

	s.expectSecondNIC(nics.run(`label: network adapter 2, vlan_id: 30`, checkMode), `network_name: vlan30`)
	s.expectSecondNIC(nics.changes(`label: network  adapter 2, vlan_id: 30, switch: DVS0`), `network_name: vlan30`)
	moved := nics.changes(`mac_address: "` + mac + `", vlan_id: 40, switch: vSwitch0, connected: false, wake_onlan: true`)
	s.expectSecondNIC(moved, `network_name: backup, vlan_id: 40, switch: vSwitch0, connected: false, wake_onlan: true`)
	s.expect(moved, `diff.after.network_name: backup on vSwitch0, diff.before.connected: true`)
	s.expectWarnings(moved)
	s.expectSecondNIC(nics.run(`mac_address: "`+mac+`"`).Unchanged(t), `network_name: backup, connected: false, wake_onlan: true`)
	s.expect(nics.run(`gather_network_facts: true, state: absent`).Unchanged(t), `network_data.0.name: VM Network, 'network_info.#(unit_number==8).name': backup, network_data.1.mac_addr: "`+mac+`"`)

	nics.changes(`mac_address: 00-50-56-AA-BB-CC, network_name: backup, directpath_io: true`)
	nics.changes(`label: Network adapter 5, network_name: backup`)
	nics.changes(`label: Network adapter 2, state: absent`)
	nics.changes(`mac_address: "00:50:56:aa:bb:cc", state: absent`)
	s.expectDevices(web, pvscsi, rootDisk, firstNIC+" connected", "nic 04 VirtualVmxnet3 backup startConnected connected allowGuestControl")
	nics.refuses("validate", "the nearest is backup", `network_name: bakcup`)
	nics.refuses("validate", "with vlan_id 41", `vlan_id: 41`)
	nics.refuses("args", "multicast", `mac_address: "01:50:56:aa:bb:cc", network_name: backup`)
	nics.refuses("args", "needs mac_address or label", `state: absent, network_name: backup`)
}

func TestOnlyForceAddsASecondNICToANetwork(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	proxy := s.proxied()
	nics := s.nicOperator()
	s.expectWarnings(nics.changes(`label: storage, network_name: DC0_DVPG0`), "vSphere picks the labels")
	s.expect(nics.changes(`network_name: DC0_DVPG0, start_connected: false`), `"network_info.#": 2`)
	s.expect(nics.run(`network_name: DC0_DVPG0, force: true`).Changed(t), `"network_info.#": 3`)
	proxy.Reset(lab.Once(lab.DropReply, vspherelab.IsWrite))
	s.expect(nics.run(`network_name: DC0_DVPG0, force: true`).Changed(t), `"network_info.#": 4, ops.0.outcome: applied`)
	proxy.Reset(lab.Once(lab.Status500, vspherelab.IsWrite))
	s.expect(nics.run(`network_name: DC0_DVPG0, force: true`), `"network_info.#": 4, failed: true, changed: false`)
}

func TestAHostTellsVMsOfOneNameApart(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.AddVM(t, "/DC0/vm/other/web").Set("runtime.host", s.Ref(t, "/DC0/host/DC0_C0/DC0_C0_H1"))
	nics := s.nicOperator()
	nics.refuses("lookup", "2 VMs match", `network_name: DC0_DVPG0, cluster: DC0_C0`)
	nics.refuses("lookup", "on DC0_C0_H1 in DC0_C0", `network_name: DC0_DVPG0, cluster: elsewhere`)
	s.expect(nics.changes(`network_name: DC0_DVPG0, esxi_hostname: DC0_C0_H1`), `ops.0.target: /DC0/vm/other/web`)
	s.expectWarnings(nics.run(`network_name: VM Network, folder: /DC0/vm, esxi_hostname: DC0_C0_H1`).Unchanged(t), "runs on DC0_C0_H0")
}
