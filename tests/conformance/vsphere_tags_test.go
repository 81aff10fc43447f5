package conformance

import (
	"fmt"
	"testing"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vapi/tags"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func init() {
	join(
		ownServerCase("vmware_category", "create", func(t *testing.T, server *vspherelab.Server) (lab.Args, func() string) {
			return lab.Args{"category_name": "env"}, server.Tagging(t).Describe
		}),
		ownServerCase("vmware_tag", "delete", func(t *testing.T, server *vspherelab.Server) (lab.Args, func() string) {
			fixture := server.Tagging(t)
			fixture.AddCategory(tags.Category{Name: "env", Cardinality: "SINGLE"}, "prod")
			return lab.Args{"category_name": "env", "tag_name": "prod", "state": "absent"}, fixture.Describe
		}),
		ownServerCase("vmware_tag_manager", "replace", func(t *testing.T, server *vspherelab.Server) (lab.Args, func() string) {
			fixture, datacenter := server.Tagging(t), server.Ref(t, "/DC0")
			fixture.Attach(fixture.AddCategory(tags.Category{Name: "env", Cardinality: "SINGLE"}, "prod", "test")["test"], datacenter)
			args := lab.Args{"object_type": "Datacenter", "moid": datacenter.Value, "tag_names": []string{"prod"}}
			return args, func() string { return fixture.On(datacenter) }
		}),
		ownServerCase("vmware_guest_custom_attributes", "define and set", func(t *testing.T, server *vspherelab.Server) (lab.Args, func() string) {
			vm := server.AddVM(t, "/DC0/vm/web")
			return lab.Args{"moid": vm.Reference().Value, "attributes": []lab.Args{{"name": "owner", "value": "ops"}}}, func() string {
				server.Rest()
				fields, err := object.NewCustomFieldsManager(server.Client.Client).Field(t.Context())
				lab.Must(t, err)
				return fmt.Sprint(len(fields), " defined, values ", vm.Read().Get("customValue.#.value"))
			}
		}),
	)
}

// ownServerCase gives each trial a server, since tags and attributes are in no folder that could keep trials apart.
func ownServerCase(module, name string, setUp func(*testing.T, *vspherelab.Server) (args lab.Args, state func() string)) Case {
	return Case{
		Module: module, Name: name, IsWrite: vspherelab.IsWrite, ViaProxy: vsphereViaProxy,
		Prepare: func(t *testing.T, proxy *lab.Proxy) Trial {
			server := vspherelab.Start(t, vspherelab.Options{})
			args, state := setUp(t, server)
			return Trial{Args: server.Through(t, proxy).With(args), Secrets: []string{vspherelab.Password}, State: state}
		},
	}
}
