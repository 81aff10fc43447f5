package vmwareguestinfo

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestValidate(t *testing.T) {
	for name, row := range map[string]struct {
		given      options
		properties []string
		fault      string
	}{
		"a summary":               {given: options{Schema: "summary"}},
		"properties in one text":  {given: options{Schema: "vsphere", Properties: []string{"parent.name, _moId"}}, properties: []string{"parent.name", "_moId"}},
		"properties of a summary": {given: options{Schema: "summary", Properties: []string{"name"}}, fault: "properties needs schema: vsphere"},
		"a slip":                  {given: options{Schema: "vsphere", Properties: []string{"confg.name"}}, fault: "a VM has no confg (the nearest is config)"},
		"tags":                    {given: options{Tags: true}},
	} {
		t.Run(name, func(t *testing.T) {
			row.given.Name = "web"
			err := row.given.Validate()
			if (err == nil) != (row.fault == "") || !strings.Contains(fmt.Sprint(err), row.fault) {
				t.Errorf("got %v, want %q", err, row.fault)
			}
			if err == nil && !slices.Equal(row.given.Properties, row.properties) {
				t.Errorf("the properties are %q", row.given.Properties)
			}
		})
	}
}
