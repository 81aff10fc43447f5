package customize

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/plan"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/nic"
)

// guestDrift compares what only a customization can set with what the running guest reports.
func guestDrift(want Options, target change.Target) (set change.Set) {
	const advice = "Only guest customization sets it; give customization.existing_vm: true to customize the VM again."
	guest := target.VM.Guest
	if guest == nil || target.VM.Runtime.PowerState != change.On || vm.CustomizationStaged(target) || want.Skip {
		return set
	}
	cards, _ := nic.Match(want.Networks, target.Config.Hardware.Device)
	for i, addresses := range nic.AddressesOf(want.Networks) {
		if cards[i] == nil {
			continue
		}
		reported := reportedAddresses(guest, cards[i].GetVirtualEthernetCard().MacAddress, len(cards) == 1)
		compare := func(option string, wanted netip.Addr) {
			actual := lists.Keep(reported, func(address netip.Addr) bool { return address.BitLen() == wanted.BitLen() })
			if len(actual) > 0 && !slices.Contains(actual, wanted) {
				set.Drifts(target, plan.Difference{Option: nic.Option(i) + option, Before: actual[0].String(), After: wanted.String()}, advice)
			}
		}
		compare(".ip", addresses.V4.Addr())
		compare(".ipv6", addresses.V6.Addr())
	}
	wanted, actual := hostCharacters(firstLabel(want.Customization.Hostname)), firstLabel(guest.HostName)
	if isWindows(want, target) {
		wanted = wanted[:min(len(wanted), windowsNameLength)]
	}
	if wanted != "" && actual != "" && !strings.EqualFold(wanted, actual) {
		set.Drifts(target, plan.Difference{Option: "customization.hostname", Before: actual, After: wanted}, advice)
	}
	return set
}

// reportedAddresses lists the addresses that a guest reports for a NIC, but for link-local ones.
func reportedAddresses(guest *types.GuestInfo, mac string, onlyNIC bool) (found []netip.Addr) {
	var texts []string
	for _, card := range guest.Net {
		if strings.EqualFold(card.MacAddress, mac) {
			texts = append(texts, card.IpAddress...)
		}
	}
	if len(texts) == 0 && onlyNIC {
		texts = []string{guest.IpAddress}
	}
	for _, text := range texts {
		if address, err := netip.ParseAddr(text); err == nil && address.IsGlobalUnicast() {
			found = append(found, address)
		}
	}
	return found
}
