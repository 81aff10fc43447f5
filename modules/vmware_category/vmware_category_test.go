package vmwarecategory

import (
	"fmt"
	"strings"
	"testing"

	"settle/pkg/ansible"
	"settle/pkg/plan"
	"settle/pkg/vsphere/tagging"
)

func TestPlan(t *testing.T) {
	catalog := tagging.NewCatalog([]tagging.Category{
		{ID: "1", Name: "env", Description: "Where", Cardinality: tagging.Single, AssociableTypes: []string{"urn:vim25:VirtualMachine"}},
		{ID: "2", Name: "role", Cardinality: tagging.Multiple},
		{ID: "3", Name: "net", AssociableTypes: []string{"Network", "VmwareDistributedVirtualSwitch"}},
	}, nil)
	multiple := ansible.Defaulted[string]{Value: "multiple"}
	for name, row := range map[string]struct {
		given           options
		op, spec, fault string
	}{
		"a new one":               {given: options{Name: "new", Cardinality: multiple}, op: "create", spec: "map[associable_types:[] cardinality:MULTIPLE description: name:new]"},
		"types that overlap":      {given: options{Name: "new", Types: []string{"Network", "Opaque Network"}}, op: "create", spec: "types:[HostNetwork Network OpaqueNetwork] "},
		"defaults change nothing": {given: options{Name: "env", Cardinality: multiple}},
		"a new description":       {given: options{Name: "env", Description: new("Stage")}, op: "update", spec: "map[description:Stage]"},
		"a new name":              {given: options{Name: "env", NewName: "stage"}, op: "update", spec: "map[name:stage]"},
		"its own name":            {given: options{Name: "env", NewName: "env"}},
		"renamed already":         {given: options{Name: "old", NewName: "env"}},
		"neither name exists":     {given: options{Name: "old", NewName: "new"}, op: "create", spec: "name:new"},
		"a name that is taken":    {given: options{Name: "env", NewName: "role"}, fault: "another category has that name"},
		"absent goes by its name": {given: options{Name: "old", NewName: "env", State: "absent"}},
		"the same types":          {given: options{Name: "env", Types: []string{"Virtual Machine"}}},
		"no types is all objects": {given: options{Name: "role", Types: []string{"All objects"}}},
		"other types":             {given: options{Name: "env", Types: []string{"Host"}}, fault: "is for VirtualMachine"},
		"more types":              {given: options{Name: "env", Types: []string{"Host", "Virtual Machine"}}, fault: "is for VirtualMachine"},
		"all objects":             {given: options{Name: "env", Types: []string{"All objects"}}, fault: "is for VirtualMachine"},
		"fewer types":             {given: options{Name: "net", Types: []string{"Network"}}, fault: "leave associable_object_types out"},
		"one type of each choice": {given: options{Name: "net", Types: []string{"Network", "Distributed Switch"}}},
	} {
		t.Run(name, func(t *testing.T) {
			planned, err := row.given.plan(&tagging.Item{}, catalog)
			if (err == nil) != (row.fault == "") || !strings.Contains(fmt.Sprint(err), row.fault) {
				t.Fatalf("got %v, want %q", err, row.fault)
			}
			var op string
			var spec map[string]any
			for _, write := range planned.Writes {
				op = write.Op
				if _, spec = plan.Diff(write.Differences...); op == "create" {
					spec, _ = row.given.creation(write.Target)
				}
			}
			if op != row.op || !strings.Contains(fmt.Sprint(spec), row.spec) || len(planned.Warnings) > 0 {
				t.Errorf("got %q with %v, and %q", op, spec, planned.Warnings)
			}
		})
	}
}
