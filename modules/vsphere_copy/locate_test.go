package vspherecopy

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"settle/pkg/vsphere"
	"settle/tests/lab/inventorytest"
)

func TestDestination(t *testing.T) {
	inv := inventorytest.New()
	inv.Add(vsphere.KindDatacenter, "/DC", "/eu/Lab")
	inv.Add(vsphere.KindDatastore, "/DC/datastore/pod/fast", "/DC/datastore/local", "/eu/Lab/datastore/local", "/DC/datastore/away")
	inv.At("/DC/datastore/away").Unusable = "inaccessible"
	for _, test := range []struct {
		name  string
		want  options
		found string
	}{
		{"the only datastore of that name", options{Datastore: "fast", Path: "iso/a.iso"}, "/DC [fast] iso/a.iso"},
		{"a datacenter by its name", options{Datacenter: "Lab", Datastore: "local", Path: "/a.iso"}, "/eu/Lab [local] a.iso"},
		{"vSphere's own notation", options{Datastore: "[fast]", Path: "[fast] ./iso//a.iso\n"}, "/DC [fast] iso/a.iso"},
		{"a bracket in a name", options{Datastore: "fast", Path: "[old]a.iso"}, "/DC [fast] [old]a.iso"},
		{"two datastores of one name", options{Datastore: "local", Path: "a"}, "say which with datacenter"},
		{"an inaccessible datastore", options{Datastore: "away", Path: "a"}, "is inaccessible"},
		{"another datastore in the path", options{Datastore: "fast", Path: "[local] a"}, "another datastore"},
		{"a folder", options{Datastore: "fast", Path: "iso/"}, "the file's name"},
		{"a way up", options{Datastore: "fast", Path: "../local/a"}, `".."`},
		{"a streamed disk that is none", options{Datastore: "fast", Path: "a.iso", DiskFormat: "StreamVmdk"}, "ends in .vmdk"},
	} {
		t.Run(test.name, func(t *testing.T) {
			test.want.Source = "source"
			err := test.want.Validate()
			file, unfound := locate(&test.want, inv.Inventory)
			got := fmt.Sprint(file.DatacenterPath, " ", file)
			if err := cmp.Or(err, unfound); err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, test.found) {
				t.Errorf("got %q, want %q", got, test.found)
			}
		})
	}
}
