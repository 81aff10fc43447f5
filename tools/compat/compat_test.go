package main

import (
	"slices"
	"testing"
)

var released = []string{"option m.a is str", "option m.a is required", "option m.b is int", "option m.b has the default 1", "option other.b is int"}

func without(fact string) []string {
	return slices.DeleteFunc(slices.Clone(released), func(each string) bool { return each == fact })
}

func with(fact string) []string { return append(slices.Clone(released), fact) }

const unannounced = ", and the changelog's section on upgrading does not name it"

func TestWhatBreaksAPlaybook(t *testing.T) {
	for name, c := range map[string]struct{ current, want []string }{
		"a required option becomes optional": {current: without("option m.a is required")},
		"a new module has a required option": {current: with("option n.c is required")},
		"a new option has a default":         {current: with("option m.c has the default 1")},
		"an option goes":                     {without("option other.b is int"), []string{"no longer true: option other.b is int"}},
		"an option becomes required":         {with("option m.b is required"), []string{"new: option m.b is required"}},
		"a free value gets choices":          {with("option m.a takes x"), []string{"new: option m.a takes x"}},
		"an option gets a default":           {with("option m.a has the default 1"), []string{"new: option m.a has the default 1" + unannounced}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := brokenInterface(released, c.current, nil); !slices.Equal(got, c.want) {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestAChangedDefaultPassesOnlyIfUpgradingNamesIt(t *testing.T) {
	const section = "# Changelog\n\n## Upgrading from 0.2.0\n\n"
	current := append(without("option m.b has the default 1"), "option m.b has the default 2")
	for changelog, passes := range map[string]bool{
		section + "| `m` | It is 2. | Give `b: 1`. |":                true,
		section + "### Modules\n\n- In `m`, the option\n  `b` is 2.": true,
		section + "`b` is 2 everywhere.":                             true,
		section + "| `m` | Give `a`. |\n| `other` | Give `b`. |":     false,
		section + "| `m` | Give `b_two`, or plan b. |":               false,
		section + "## 0.3.0\n\nIn `m`, `b` is 2.":                    false,
		"## Upgrading from 0.1.0\n\nIn `m`, `b` is 2.":               false,
	} {
		want := []string{"no longer true: option m.b has the default 1" + unannounced}
		if passes {
			want = nil
		}
		if got := brokenInterface(released, current, upgradingFrom("0.2.0", changelog)); !slices.Equal(got, want) {
			t.Errorf("%q: got %q", changelog, got)
		}
	}
}

func TestUpgradingExcusesNothingButADefault(t *testing.T) {
	got := brokenInterface(released, without("option other.b is int"), []string{"`other` has lost `b`."})
	if !slices.Equal(got, []string{"no longer true: option other.b is int"}) {
		t.Errorf("got %q", got)
	}
}

func TestEachKindOfFactIsRead(t *testing.T) {
	all, err := interfaceOf("../..")
	if err != nil {
		t.Fatal(err)
	}
	for _, fact := range []string{
		"option vmware_tag.category_name has the alias category",
		"option vmware_tag.hostname is required",
		"option vmware_vm_inventory.port has the default 443",
		"option lookup/k8s.ca_cert has the alias ssl_ca_cert",
		"option k8s_config_resource_name._input is required",
		"result vmware_guest.instance is dict",
		"variable nova_compute_registration.nova_compute_registration_timeout has the default 200",
		"role nova_compute_maintenance has the entry leave",
		"group k8s holds kubevirt_pvc",
		"playbook vmware_guests is shipped",
		"make has the target test-kube",
	} {
		if !slices.Contains(all, fact) {
			t.Errorf("it lacks %q", fact)
		}
	}
	if undocumented := "make has the target compile-race"; slices.Contains(all, undocumented) {
		t.Errorf("it has %q", undocumented)
	}
}
