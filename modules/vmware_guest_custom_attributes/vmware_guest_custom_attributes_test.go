package vmwareguestcustomattributes

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/change"
	"settle/tests/lab/vspherelab/plantest"
)

func TestPlan(t *testing.T) {
	target := plantest.Target(types.VirtualMachineConfigInfo{}, change.On)
	target.Inventory.Fields = []types.CustomFieldDef{{Key: 1, Name: "owner"}, {Key: 2, Name: "rack", ManagedObjectType: vsphere.KindHost}}
	target.VM.CustomValue = []types.BaseCustomFieldValue{&types.CustomFieldStringValue{CustomFieldValue: types.CustomFieldValue{Key: 1}, Value: "ops"}}
	for name, row := range map[string]struct {
		state          string
		attribute      attribute
		defined, lines []string
	}{
		"the same value":           {state: "present", attribute: attribute{"owner", new("ops")}},
		"another value":            {"present", attribute{"owner", new("dev")}, nil, []string{"customvalues[owner]: ops to dev", "send SetField"}},
		"defined only for hosts":   {"present", attribute{"rack", new("7")}, []string{"rack"}, []string{"customvalues[rack]: <nil> to 7", "send SetField"}},
		"new, with no value":       {"present", attribute{"tier", nil}, []string{"tier"}, nil},
		"no value keeps it":        {state: "present", attribute: attribute{"owner", nil}},
		"absent ignores the value": {"absent", attribute{"owner", new("ops")}, nil, []string{"customvalues[owner]: ops to <nil>", "send SetField"}},
		"absent defines nothing":   {state: "absent", attribute: attribute{"tier", new("1")}},
	} {
		t.Run(name, func(t *testing.T) {
			want := &options{State: row.state, Attributes: []attribute{row.attribute}}
			if diff := cmp.Diff(row.lines, plantest.Lines(planValues(want, target))) + cmp.Diff(row.defined, undefined(want, target.Inventory.Fields)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
