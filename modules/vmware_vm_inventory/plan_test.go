package vmwarevminventory

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/types"
	"sigs.k8s.io/yaml"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/listing"
	"settle/pkg/vsphere/plain"
	"settle/pkg/vsphere/vm/settings"
)

func TestPlanFor(t *testing.T) {
	for name, row := range map[string]struct {
		want           options
		asked, refusal string
	}{
		"nothing listed":      {asked: "name runtime.connectionState name config.template"},
		"all":                 {want: options{Properties: []string{"all", "customValue"}, WithPath: true}},
		"an item of a list":   {want: options{Properties: []string{`config.extraConfig["a.b"]`}}, asked: `config.extraConfig["a.b"] runtime.connectionState name config.template`},
		"a slip":              {want: options{Properties: []string{"guest.ipaddress"}}, refusal: "a VM has no guest.ipaddress (the nearest is guest.ipAddress)"},
		"below a reference":   {want: options{Properties: []string{"runtime.host.name"}}, refusal: "cannot read below runtime.host"},
		"below a list":        {want: options{Properties: []string{"guest.net.macAddress"}}, refusal: "with the subelement macAddress"},
		"a subelement's slip": {want: options{Subproperties: []subproperty{{"guest", []string{"hostname"}}}}, refusal: "the nearest is guest.hostName"},
		"only what a subelement needs": {
			want:  options{Properties: []string{"summary"}, Subproperties: []subproperty{{"summary", []string{"runtime.host.name"}}}},
			asked: "runtime.connectionState name config.template summary.runtime.host",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := planFor(&row.want)
			if (err != nil) != (row.refusal != "") || !strings.Contains(fmt.Sprint(err), row.refusal) || err == nil && strings.Join(got.asked, " ") != row.asked {
				t.Errorf("got %v, %v", got.asked, err)
			}
		})
	}
}

func TestReadScopes(t *testing.T) {
	for name, row := range map[string]struct{ resources, want string }{
		"nested":                {`[{datacenter: [a, b], resources: [{folder: [c]}]}]`, "[{datacenter [a b] [{folder [c] []}]}] <nil>"},
		"one name, a number":    {`[{folder: 2024}]`, "[{folder [2024] []}] <nil>"},
		"an unknown key":        {`[{cluster: [a]}]`, "cluster is not one of cluster_compute_resource, compute_resource"},
		"two keys":              {`[{datacenter: [a], folder: [b]}]`, "has both datacenter and folder"},
		"indented too far":      {`[{datacenter: [a, {resources: []}]}]`, "at the same indentation"},
		"an entry that is text": {`[{resources: [DC1]}]`, "must be a dictionary"},
	} {
		t.Run(name, func(t *testing.T) {
			var entries []map[string]any
			if err := yaml.Unmarshal([]byte(row.resources), &entries); err != nil {
				t.Fatal(err)
			}
			if got := fmt.Sprintln(readScopes(entries)); !strings.Contains(got, row.want) {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestReasonToSkip(t *testing.T) {
	healthy := map[string]any{statePath: "connected", configuredPath: false}
	fault := func(kind string) map[string]error {
		return map[string]error{"guest": errors.Join(&vsphere.Fault{Kind: kind})}
	}
	for name, row := range map[string]struct {
		object plain.Object
		want   string
	}{
		"healthy":              {plain.Object{Properties: healthy}, ""},
		"one denied property":  {plain.Object{Properties: healthy, Withheld: fault("NoPermission")}, ""},
		"all denied":           {plain.Object{Withheld: fault("NoPermission")}, "guest could not be read (NoPermission)"},
		"one broken property":  {plain.Object{Properties: healthy, Withheld: fault("SystemError")}, "guest could not be read (SystemError)"},
		"orphaned, read whole": {plain.Object{Properties: map[string]any{"runtime": map[string]any{"connectionState": "orphaned"}}}, "they are orphaned"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := reasonToSkip(row.object); got != row.want {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestAttributesBecomeVariables(t *testing.T) {
	layout := listing.Layout{Inventory: inventory.New()}
	var entries []any
	for key, name := range []string{"guest", "backup.day", "", "guest.hostName", "backup.day.hour", "backup.size", "guest.ipAddress", "config.version"} {
		entries = append(entries, map[string]any{"key": int64(key), "value": "x"})
		if name != "" {
			layout.Fields = append(layout.Fields, types.CustomFieldDef{Key: int32(key), Name: name})
		}
	}
	object := plain.Object{Properties: map[string]any{"guest.hostName": "web", attributesPath: entries}}
	want := &options{Properties: []string{"guest.hostName", "config", attributesPath}}
	if err := want.Validate(); err != nil {
		t.Fatal(err)
	}
	r := &reading{want: want, layout: layout, screen: settings.NewScreen(layout.Fields)}
	got, _ := json.Marshal(r.variablesOf(&machine{}, object))
	var clashes []string
	r.warnings.Send(func(format string, args ...any) {
		clashes = append(clashes, strings.Fields(fmt.Sprintf(format, args...))[3])
	})
	if string(got) != `{"2":"x","backup":{"day":"x","size":"x"},"guest":{"hostName":"web"}}` ||
		fmt.Sprint(clashes) != "[guest guest.hostName backup.day.hour guest.ipAddress config.version]" {
		t.Errorf("got %s, %v", got, clashes)
	}
}
