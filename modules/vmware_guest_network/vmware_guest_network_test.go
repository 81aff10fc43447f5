package vmwareguestnetwork

import (
	"testing"

	"settle/pkg/vsphere/vm/nic"
)

func TestPositionsFollowUnitsAndLeaveNoGap(t *testing.T) {
	cards := []nic.Facts{{Label: "fourth", Unit: new(int32(10))}, {Label: "first", Unit: new(int32(7))}}
	got := byPosition(cards)
	if len(got) != 2 || got["0"].Label != "first" || got["1"].Label != "fourth" {
		t.Errorf("got %+v", got)
	}
	if cards[0].Label != "fourth" {
		t.Error("network_info has lost its order")
	}
}
