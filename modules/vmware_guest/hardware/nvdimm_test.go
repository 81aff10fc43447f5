package hardware

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab/vspherelab/devicetest"
)

func TestPlanNVDIMM(t *testing.T) {
	for _, row := range []struct {
		name        string
		option      NVDIMM
		want        []string
		needsPolicy bool
	}{
		{name: "left out", option: NVDIMM{SizeMB: 1024}},
		{name: "no state", option: NVDIMM{SizeMB: 512}, want: []string{"refuse: nvdimm.state is needed beside label or size_mb; give state: present, or leave nvdimm out"}},
		{name: "one has the size", option: NVDIMM{State: nvdimmPresent, SizeMB: 1024}},
		{name: "already gone", option: NVDIMM{State: nvdimmAbsent, Label: "NVDIMM 2"}},
		{
			name: "the next label adds one", option: NVDIMM{State: nvdimmPresent, Label: "NVDIMM 2", SizeMB: 1024}, needsPolicy: true,
			want: []string{"nvdimm: <nil> to NVDIMM 2, 1024 MB", "add VirtualNVDIMM -100, create its file"},
		},
		{name: "grows", option: NVDIMM{State: nvdimmPresent, Label: "NVDIMM 1", SizeMB: 2048}, want: []string{"nvdimm.size_mb: 1024 to 2048", "edit VirtualNVDIMM 28000"}},
		{
			name: "does not shrink", option: NVDIMM{State: nvdimmPresent, Label: "NVDIMM 1", SizeMB: 512},
			want: []string{"refuse: nvdimm.size_mb is 512 but the device has 1024, and it cannot shrink"},
		},
		{name: "removed", option: NVDIMM{State: nvdimmAbsent, Label: "NVDIMM 1"}, want: []string{"nvdimm: NVDIMM 1 to <nil>", "remove VirtualNVDIMM 28000, destroy its file"}},
	} {
		t.Run(row.name, func(t *testing.T) {
			module := &types.VirtualNVDIMM{CapacityInMB: 1024}
			module.Key, module.DeviceInfo = 28000, &types.Description{Label: "NVDIMM 1"}
			set := PlanNVDIMM(row.option, devicetest.Target(&types.VirtualNVDIMMController{}, module), nil)
			devicetest.Check(t, set, row.want)
			if (set.Needs.MemoryPolicy == persistentMemoryPolicy) != row.needsPolicy {
				t.Errorf("it needs %+v", set.Needs)
			}
		})
	}
}
