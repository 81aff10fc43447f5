package tagging

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vapi/tags"
	"sigs.k8s.io/yaml"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
)

func sampleCatalog() *Catalog {
	categories := []Category{
		{ID: "c1", Name: "env", Cardinality: Single},
		{ID: "c2", Name: "role", Cardinality: Multiple},
		{ID: "c3", Name: "k8s:zone", Cardinality: Multiple, AssociableTypes: []string{"urn:vim25:HostSystem", "Folder"}},
	}
	var all []tags.Tag
	for category, names := range map[string]string{"c1": "prod test dev", "c2": "web db test 2024 02:00", "c3": "east", "hidden": "orphan"} {
		for name := range strings.FieldsSeq(names) {
			all = append(all, tags.Tag{ID: category + name, Name: name, CategoryID: category})
		}
	}
	return NewCatalog(categories, all)
}

func resolve(t *testing.T, catalog *Catalog, entries string) ([]*Tag, error) {
	t.Helper()
	var list []any
	asTheRuntimeDoes := func(decoder *json.Decoder) *json.Decoder { decoder.UseNumber(); return decoder }
	if err := yaml.Unmarshal([]byte("["+entries+"]"), &list, asTheRuntimeDoes); err != nil {
		t.Fatal(err)
	}
	names, err := ParseNames("tags", list)
	if err != nil {
		return nil, err
	}
	return catalog.Resolve(names)
}

func expect(t *testing.T, got any, err error, want, fault string) {
	t.Helper()
	if (err == nil) != (fault == "") || !strings.Contains(fmt.Sprint(err), fault) || err == nil && fmt.Sprint(got) != want {
		t.Errorf("got %v and %v, want %s and %q", got, err, want, fault)
	}
}

func TestNames(t *testing.T) {
	for name, row := range map[string]struct{ entries, want, fault string }{
		"each form":                     {entries: `prod, "role:test", {category: role, tag: web}, {tag: db}`, want: "[env:prod role:test role:web role:db]"},
		"one tag twice":                 {entries: `prod, "env:prod"`, want: "[env:prod]"},
		"a number":                      {entries: `2024`, want: "[role:2024]"},
		"colons in names":               {entries: `"02:00", "k8s:zone:east"`, want: "[role:02:00 k8s:zone:east]"},
		"as a result gives it":          {entries: `"c1:test"`, want: "[env:test]"},
		"a category that is hidden":     {entries: `orphan`, want: "[hidden:orphan]"},
		"a name in two categories":      {entries: `test`, fault: `2 tags match "test": env:test, role:test`},
		"the wrong category":            {entries: `{category: env, tag: web}`, fault: `there is no tag "env:web"`},
		"a quoted space":                {entries: `"env: prod"`, fault: `the nearest is env:prod`},
		"a space that makes a dict":     {entries: `web, env: prod`, fault: "tags[1] has the key env"},
		"an empty entry":                {entries: `""`, fault: "tags[0] names no tag"},
		"a category alone":              {entries: `{category: env}`, fault: "names no tag"},
		"a list in the list":            {entries: `[web]`, fault: "not a list"},
		"all faults are in one message": {entries: `wbe, test`, fault: "; 2 tags match"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := resolve(t, sampleCatalog(), row.entries)
			expect(t, got, err, row.want, row.fault)
		})
	}
}

func TestPlan(t *testing.T) {
	for name, row := range map[string]struct {
		mode                                Mode
		kind, wanted, attached, want, fault string
	}{
		"nothing to add":            {wanted: "web", attached: "web, prod"},
		"several in one write":      {wanted: "web, db, prod", want: "attach_tags role:web, role:db, env:prod"},
		"a replacement is one step": {wanted: "prod", attached: "dev, web", want: "replace_tag env:dev by env:prod"},
		"set takes away last":       {mode: Set, wanted: "prod, db", attached: "dev, web", want: "attach_tags role:db; replace_tag env:dev by env:prod; detach_tags role:web"},
		"set to none":               {mode: Set, attached: "dev", want: "detach_tags env:dev"},
		"remove only what is there": {mode: Remove, wanted: "prod, dev, east", attached: "dev, web", want: "detach_tags env:dev"},
		"two of a single category":  {wanted: "prod, dev", attached: "prod", fault: "both prod and dev are given"},
		"the wrong type":            {kind: vsphere.KindVM, wanted: "east", fault: "only for Folder, HostSystem"},
		"a type with its namespace": {kind: vsphere.KindHost, wanted: "east", want: "attach_tags k8s:zone:east"},
		"a type that extends one":   {kind: vsphere.KindPod, wanted: "east", want: "attach_tags k8s:zone:east"},
	} {
		t.Run(name, func(t *testing.T) {
			catalog := sampleCatalog()
			wanted, _ := resolve(t, catalog, row.wanted)
			attached, _ := resolve(t, catalog, row.attached)
			steps, err := Plan(row.kind, row.mode, wanted, attached)
			var got []string
			for _, step := range steps {
				got = append(got, step.Op+" "+step.String())
			}
			expect(t, strings.Join(got, "; "), err, row.want, row.fault)
			if again, _ := Plan(row.kind, row.mode, wanted, After(attached, steps...)); len(again) > 0 {
				t.Errorf("a second plan has %v", again)
			}
		})
	}
}

func TestTheEffectOfAReplacement(t *testing.T) {
	old, other := &Tag{Name: "old"}, &Tag{Name: "new"}
	for name, row := range map[string]struct {
		attached []*Tag
		want     ansible.Effect
	}{
		"the old tag": {[]*Tag{old}, ansible.NoEffect},
		"no tag":      {nil, ansible.PartialEffect},
		"the new tag": {[]*Tag{other}, ansible.FullEffect},
	} {
		if got := (Step{OpReplace, []*Tag{old}, []*Tag{other}}).effectOn(row.attached); got != row.want {
			t.Errorf("%s: got %v, want %v", name, got, row.want)
		}
	}
}
