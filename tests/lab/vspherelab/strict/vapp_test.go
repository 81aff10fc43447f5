package strict_test

import (
	"testing"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func vAppSpec(operation types.ArrayUpdateOperation, properties ...types.VAppPropertyInfo) configSpec {
	spec := &types.VmConfigSpec{}
	for _, property := range properties {
		spec.Property = append(spec.Property, types.VAppPropertySpec{ArrayUpdateSpec: types.ArrayUpdateSpec{Operation: operation}, Info: &property})
	}
	return configSpec{VAppConfig: spec}
}

func TestPasswordsComeBackEmpty(t *testing.T) {
	s := vcenter(t)
	s.expect("", s.reconfigure(vAppSpec("add",
		types.VAppPropertyInfo{Key: 1, Id: "root", Type: "password(8..)", Value: "own", DefaultValue: "usual"},
		types.VAppPropertyInfo{Key: 2, Id: "role", Type: "string", Value: "db"})))
	s.expect("", s.reconfigure(vAppSpec("edit", types.VAppPropertyInfo{Key: 1, Label: "Root"})))

	const texts = "config.vAppConfig.property.#.[label,value,defaultValue]"
	vspherelab.Inspect(t, s.vm(web)).Read().Expect(t, lab.Args{texts: [][]any{{"Root", nil, nil}, {nil, "db", nil}}})
	s.web.Read().Expect(t, lab.Args{texts: [][]any{{"Root", "own", "usual"}, {nil, "db", nil}}})

	var part mo.VirtualMachine
	lab.Must(t, s.client.RetrieveOne(ctx, *s.ref(web), []string{"config.vAppConfig"}, &part))
	if got := part.Config.VAppConfig.GetVmConfigInfo().Property; got[0].Value != "" || got[1].Value != "db" {
		t.Errorf("config.vAppConfig has %v", got)
	}
}
