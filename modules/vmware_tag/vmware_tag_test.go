package vmwaretag

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vapi/tags"

	"settle/pkg/vsphere/tagging"
)

func TestPlan(t *testing.T) {
	catalog := tagging.NewCatalog(
		[]tagging.Category{{ID: "c1", Name: "env"}, {ID: "c2", Name: "role"}},
		[]tags.Tag{{ID: "t1", Name: "test", Description: "Old", CategoryID: "c1"}})
	for name, row := range map[string]struct {
		given         options
		op, id, fault string
	}{
		"as it is":                     {given: options{CategoryID: new("c1"), Description: new("Old")}, id: "t1"},
		"no description keeps it":      {given: options{CategoryName: "env"}, id: "t1"},
		"an empty one clears it":       {given: options{CategoryName: "env", Description: new("")}, op: "update", id: "t1"},
		"the name in another category": {given: options{CategoryName: "role"}, op: "create"},
		"absent":                       {given: options{CategoryName: "env", State: "absent"}, op: "delete", id: "t1"},
		"absent from another category": {given: options{CategoryName: "role", State: "absent"}},
		"a name as the id":             {given: options{CategoryID: new("env")}, fault: "goes in category_name"},
		"an id as the name":            {given: options{CategoryName: "c1", State: "absent"}, fault: "goes in category_id"},
		"a missing category":           {given: options{CategoryName: "roles"}, fault: `the nearest is role`},
	} {
		t.Run(name, func(t *testing.T) {
			row.given.Name = "test"
			var item tagging.Item
			planned, err := row.given.plan(&item, catalog)
			err = cmp.Or(err, planned.Missing)
			op := ""
			if err == nil && len(planned.Writes) > 0 {
				op = planned.Writes[0].Op
			}
			if (err == nil) != (row.fault == "") || !strings.Contains(fmt.Sprint(err), row.fault) || op != row.op || item.ID != row.id {
				t.Errorf("got %q of %q, and %v", op, item.ID, err)
			}
		})
	}
}
