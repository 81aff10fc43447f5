package guest

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"
)

// Drift is an option that the VM does not meet, and that the task leaves so.
type Drift struct {
	Option string `json:"option" doc:"The option, such as hardware.memory_mb."`
	Wanted any    `json:"wanted" masked:"true" doc:"What the task gives, or null for something to remove."`
	Actual any    `json:"actual" masked:"true" doc:"What the VM has, or null for something that it lacks."`
}

// drifts records and warns of a difference that no step removes.
func (p *planner) drifts(found difference, advice string) {
	p.drift = append(p.drift, Drift{Option: found.option, Wanted: found.after, Actual: found.before})
	p.warn("%s differs from the VM %s, which has %s where the task gives %s. %s",
		found.option, p.path, valueWords(found.before), valueWords(found.after), advice)
}

// valueWords gives a text whole, since a secret that is cut short would no longer be masked.
func valueWords(value any) string {
	switch value := value.(type) {
	case nil:
		return "none"
	case string:
		return fmt.Sprintf("%q", value)
	}
	return fmt.Sprint(value)
}

// warnOfDrift names each option that a power state leaves unmet.
func (p *planner) warnOfDrift() {
	unmet := trial(p.want.withoutBadValues(), p.seen, p.vm)
	p.needs.versions, p.drift = unmet.needs.versions, append([]Drift{}, unmet.drift...)
	onlyPower := fmt.Sprintf("State %s changes only the power of an existing VM", p.want.State)
	var warned []string
	for _, planned := range unmet.steps {
		if planned.op == opCustomize {
			warned = append(warned, optionExistingVM)
			p.warn("%s has no effect on %s. %s; add reconfigure: true to apply it.", optionExistingVM, p.path, onlyPower)
			continue
		}
		for _, found := range planned.differences {
			warned = append(warned, found.option)
			p.drifts(found, onlyPower+"; add reconfigure: true to apply it.")
		}
	}
	for _, found := range unmet.problems {
		if !slices.Contains(warned, found.option) {
			p.warn("%s: %s. %s.", p.path, found.sentence(), onlyPower)
		}
	}
	p.warnings = append(p.warnings, unmet.warnings...)
}

// warnOfGuestDrift compares what only a customization can set with what the running guest reports.
func (p *planner) warnOfGuestDrift() {
	const advice = "Only guest customization sets it; give customization.existing_vm: true to customize the VM again."
	want := p.want
	if p.vm.Guest == nil || p.vm.Runtime.PowerState != powerOn || p.customizationStaged() || want.SkipCustomization {
		return
	}
	cards, _ := matchNICs(want.Networks, nicsInOrder(p.config.Hardware.Device))
	for i, network := range want.Networks {
		if cards[i] == nil {
			continue
		}
		reported := reportedAddresses(p.vm.Guest, cards[i].GetVirtualEthernetCard().MacAddress, len(cards) == 1)
		compare := func(option string, wanted netip.Addr) {
			actual := keep(reported, func(address netip.Addr) bool { return address.BitLen() == wanted.BitLen() })
			if len(actual) > 0 && !slices.Contains(actual, wanted) {
				p.drifts(difference{networkOption(i) + option, actual[0].String(), wanted.String()}, advice)
			}
		}
		compare(".ip", network.v4.Addr())
		compare(".ipv6", network.v6.Addr())
	}
	wanted, actual := hostCharacters(firstLabel(want.Customization.Hostname)), firstLabel(p.vm.Guest.HostName)
	if p.isWindows() {
		wanted = wanted[:min(len(wanted), windowsNameLength)]
	}
	if wanted != "" && actual != "" && !strings.EqualFold(wanted, actual) {
		p.drifts(difference{"customization.hostname", actual, wanted}, advice)
	}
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
