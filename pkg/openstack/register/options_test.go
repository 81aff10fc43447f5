package register

import (
	"strings"
	"testing"
)

func TestBadItemsNameTheirCause(t *testing.T) {
	present, gone := Item{State: "present", Enabled: true}, Item{State: absent, Enabled: true}
	serviceAt := func(url Name) *Service {
		return &Service{Name: "s", Type: "t", Item: present, Endpoints: []Endpoint{{Interface: "public", URL: url, Item: present}}}
	}
	for name, test := range map[string]struct {
		item interface{ Validate() error }
		want string
	}{
		"Keystone's placeholder in a URL": {serviceAt("http://h/v3/%(project_id)s"), ""},
		"a URL with no host":              {serviceAt("http://:5000"), "needs a url with a scheme, a host"},
		"a URL with no scheme":            {serviceAt("h:5000"), "needs a url with a scheme, a host"},
		"a skipped item is not checked":   {&Service{}, ""},
		"a role with no project":          {&User{Name: "u", Role: "r", Item: present}, "role needs project too"},
		"a grant with two scopes":         {&UserRole{User: "u", Role: "r", Project: "p", System: "all", Item: present}, "exactly one of"},
		"an exact repeat":                 {&Options{Domain: "d", Services: []Service{*serviceAt("http://a"), *serviceAt("http://a")}}, ""},
		"a repeat that differs":           {&Options{Domain: "d", Services: []Service{*serviceAt("http://a"), *serviceAt("http://b")}}, "given twice"},
		"a user who is also absent":       {&Options{Domain: "d", Users: []User{{Name: "u", Item: present}, {Name: "u", Item: gone}}}, "both present and absent"},
		"an empty role":                   {&Options{Domain: "d", Roles: []Name{"r", ""}}, "roles[1] is empty"},
	} {
		t.Run(name, func(t *testing.T) {
			err := test.item.Validate()
			if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
}
