package nic

import (
	"slices"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/vm/device"
)

func TestPlacesBySlotPutSRIOVNICsLastAndNewOnesAfterTheirKind(t *testing.T) {
	var devices device.List
	for _, unit := range []int32{44, 8, 45, 7} {
		card := newCard(map[bool]string{true: modelSRIOV}[unit > lastUnit])
		card.GetVirtualEthernetCard().UnitNumber = &unit
		devices = append(devices, card.(types.BaseVirtualDevice))
	}
	if got := PlacesBySlot(make([]Network, 5), devices); !slices.Equal(got, []int{4, 1, 3, 0, 2}) {
		t.Errorf("got %v", got)
	}
}
