package property

import (
	"encoding/json"
	"strings"
	"testing"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/plain"
	"settle/pkg/vsphere/vm/settings"
)

func TestPick(t *testing.T) {
	machine, folder := plain.Link{Type: vsphere.KindVM, Value: "vm-1"}, plain.Link{Type: vsphere.KindFolder, Value: "group-1"}
	reader := reader{screen: settings.NewScreen(nil), objects: map[plain.Link]map[string]any{
		machine: {
			"name": "web", "parent": folder, "snapshot": nil, "network": []any{},
			"devices": []any{map[string]any{"key": 1}, map[string]any{"key": 2, "mac": "aa"}},
		},
		folder: {"name": "prod", "tag": "x"},
	}}
	for name, row := range map[string]struct {
		paths []string
		// want is JSON, or empty if the last path selects nothing.
		want string
	}{
		"through a reference":   {[]string{"name", "parent.name"}, `{"name":"web","parent":{"name":"prod"}}`},
		"two from a list":       {[]string{"devices.key", "devices.mac"}, `{"devices":[{"key":1},{"key":2,"mac":"aa"}]}`},
		"below an unset value":  {[]string{"snapshot.currentSnapshot"}, `{"snapshot":null}`},
		"in an empty list":      {[]string{"network.name"}, `{"network":[]}`},
		"no item has it":        {[]string{"devices.size"}, ""},
		"a text has no members": {[]string{"name.length"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			picked, found := map[string]any{}, false
			for _, path := range row.paths {
				_, found = reader.pick(picked, machine, strings.Split(path, "."), path)
			}
			got, err := json.Marshal(picked)
			if err != nil || found != (row.want != "") || found && string(got) != row.want {
				t.Errorf("got %s, found: %v, %v", got, found, err)
			}
		})
	}
}
