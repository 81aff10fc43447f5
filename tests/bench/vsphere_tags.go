package main

import (
	"fmt"

	"github.com/vmware/govmomi/vapi/tags"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// The peer's tag modules cannot run on the simulator, so ours is measured alone.
func init() {
	scales = append(scales, Scale{Name: "vmware_tag_manager, 1,000 VMs and 1,000 tags, by name", Module: "vmware_tag_manager", Start: manyTags})
}

func manyTags(t lab.T) lab.Args {
	server := vcenterOf(t, vspherelab.Options{}, 1000)
	names := make([]string, 1000)
	for i := range names {
		names[i] = fmt.Sprint("team-", i)
	}
	fixture := server.Tagging(t)
	fixture.Attach(fixture.AddCategory(tags.Category{Name: "team", Cardinality: "MULTIPLE"}, names...)[names[0]], server.Ref(t, benchVM))
	return server.Args().With(lab.Args{"object_type": "VirtualMachine", "object_name": "web", "tag_names": names[:1]})
}
