package keystoneregister

import (
	"strings"
	"testing"
)

func TestBadItemsNameTheirCause(t *testing.T) {
	present, gone := itemState{State: "present", Enabled: true}, itemState{State: absent, Enabled: true}
	serviceAt := func(url trimmed) *serviceItem {
		return &serviceItem{Name: "s", Type: "t", itemState: present, Endpoints: []endpointItem{{Interface: "public", URL: url, itemState: present}}}
	}
	for name, test := range map[string]struct {
		item interface{ Validate() error }
		want string
	}{
		"Keystone's placeholder in a URL": {serviceAt("http://h/v3/%(project_id)s"), ""},
		"a URL with no host":              {serviceAt("http://:5000"), "needs a url with a scheme, a host"},
		"a URL with no scheme":            {serviceAt("h:5000"), "needs a url with a scheme, a host"},
		"a skipped item is not checked":   {&serviceItem{}, ""},
		"a role with no project":          {&userItem{Name: "u", Role: "r", itemState: present}, "role needs project too"},
		"a grant with two scopes":         {&grantItem{User: "u", Role: "r", Project: "p", System: "all", itemState: present}, "exactly one of"},
		"an exact repeat":                 {&options{Domain: "d", Services: []serviceItem{*serviceAt("http://a"), *serviceAt("http://a")}}, ""},
		"a repeat that differs":           {&options{Domain: "d", Services: []serviceItem{*serviceAt("http://a"), *serviceAt("http://b")}}, "given twice"},
		"a user who is also absent":       {&options{Domain: "d", Users: []userItem{{Name: "u", itemState: present}, {Name: "u", itemState: gone}}}, "both present and absent"},
		"an empty role":                   {&options{Domain: "d", Roles: []trimmed{"r", ""}}, "roles[1] is empty"},
	} {
		t.Run(name, func(t *testing.T) {
			err := test.item.Validate()
			if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
}
