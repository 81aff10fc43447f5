package vmwareguestinfo

import (
	"slices"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

func TestWarnings(t *testing.T) {
	for name, row := range map[string]struct {
		given options
		state types.VirtualMachineConnectionState
		want  []string
	}{
		"a connected VM":   {state: "connected"},
		"its host is away": {state: "disconnected", want: []string{"The VM is disconnected, so its power state and its settings are those that vSphere last saw."}},
		"tag_details":      {given: options{TagDetails: true}, state: "connected", want: []string{"tag_details has no effect without tags."}},
	} {
		t.Run(name, func(t *testing.T) {
			got := warnings(&row.given, &vsphere.VM{Runtime: types.VirtualMachineRuntimeInfo{ConnectionState: row.state}})
			if !slices.Equal(got, row.want) {
				t.Errorf("got %q, want %q", got, row.want)
			}
		})
	}
}
