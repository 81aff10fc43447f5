package vsphere_test

import (
	"context"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// onAPort makes a VM whose NIC holds a port of DC0_DVPG0, and has the id that NSX gives it.
func (s *site) onAPort(path string) {
	vm := s.AddVM(s.t, path)
	s.run(`networks: [{name: DC0_DVPG0}], moid: ` + vm.Reference().Value).Changed(s.t)
	devices, err := vm.Device(context.Background())
	lab.Must(s.t, err)
	card := devices.SelectByType(&types.VirtualEthernetCard{})[0].(nic).GetVirtualEthernetCard()
	card.ExternalId = "vif-7"
	card.Backing.(*types.VirtualEthernetCardDistributedVirtualPortBackingInfo).Port.PortKey = "17"
	vm.Set("config.hardware.device", []types.BaseVirtualDevice(devices))
}

type nic = types.BaseVirtualEthernetCard

func TestACloneDoesNotAskForItsSourcesPort(t *testing.T) {
	s := vcenter(t)
	s.onAPort(golden)
	s.converge("clone", newClone, `skip_customization: true, networks: [{name: DC0_DVPG0, wake_on_lan: true}]`)
	sent := s.Sent(t, "CloneVM_Task").Get("spec.config.deviceChange.0.device")
	if sent.Get("backing.port.portgroupKey").String() == "" || sent.Get("backing.port.portKey").String()+sent.Get("externalId").String() != "" {
		t.Errorf("the clone's NIC was sent as %s", sent)
	}
	s.converge("reconfig", `name: golden, networks: [{name: DC0_DVPG0, wake_on_lan: true}]`)
	s.expect(s.Sent(t, "ReconfigVM_Task"), `"spec.deviceChange.0.device.[externalId,backing.port.portKey]": [vif-7, "17"]`)
}

func TestANICThatMovesLosesItsExternalID(t *testing.T) {
	s := vcenter(t)
	s.onAPort(web)
	proxy := s.proxied()
	s.converge("reconfig", `name: web, networks: [{name: VM Network}]`)
	for _, request := range proxy.Requests() {
		if vspherelab.MethodOf(request) == "ReconfigVM_Task" && strings.Contains(request.Body, "<externalId></externalId>") {
			return
		}
	}
	t.Error("no empty externalId was sent")
}
