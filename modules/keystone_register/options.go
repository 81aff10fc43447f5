package keystoneregister

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"settle/pkg/lists"
	"settle/pkg/openstack"
	"settle/pkg/phrase"
)

const absent = "absent"

// options are the module's options.
type options struct {
	Services       []serviceItem `option:"services" doc:"Services, with their endpoints. A service is known by its name and type together. An absent one loses its endpoints in endpoint_region, and is deleted once no other region has any."`
	Users          []userItem    `option:"users" doc:"Users. For each, the project, the user and the role are created, and the role is granted on the project."`
	Roles          []trimmed     `option:"roles" doc:"The names of more roles to create."`
	UserRoles      []grantItem   `option:"user_roles" doc:"More roles to grant, to users that exist or are in users. A missing role or project is created."`
	Domains        []trimmed     `option:"domains" doc:"The names of domains to create. The option domain and the items of user_roles may name them."`
	EndpointRegion trimmed       `option:"endpoint_region" doc:"The endpoints' region, which is created if need be. An absent service leaves only this region. Left out, it is the connection's region."`
	Domain         trimmed       `option:"domain" default:"default" doc:"The id or name of the domain that holds the users and projects. It must exist, or be in domains."`
	UpdatePassword string        `option:"update_password" choices:"on_create,when_different,always" doc:"What happens to an existing user's password. Left out, the module logs in with each given password, and fails the item if Keystone refuses it; check mode does not try it. With on_create, it is neither tried nor set. With when_different, the module tries it, in check mode too, and sets it if Keystone refuses it. With always, every given password is set, on every run."`
	Repair         bool          `option:"repair" default:"false" doc:"Whether to enable a given user or endpoint that is disabled in Keystone, and to give a user with no default project the one in its item. A disabled user gets the item's password first, whatever update_password says. Without repair, a disabled user or endpoint fails its item."`
	OutageRetries  int           `option:"outage_retries" default:"0" min:"0" doc:"How often to read Keystone again and go on, after an outage that would fail the task. Unlike with the keyword until, the result covers the writes of every try."`
	OutageDelay    float64       `option:"outage_delay" default:"10" min:"0" doc:"The seconds between those tries."`
	openstack.Connection
}

// trimmed is text without space around it. Keystone strips that from a new name, and would then never match it.
type trimmed string

// UnmarshalText trims the text.
func (n *trimmed) UnmarshalText(text []byte) error {
	*n = trimmed(strings.TrimSpace(string(text)))
	return nil
}

// itemState holds what every item has.
type itemState struct {
	State   string `option:"state" default:"present" choices:"present,absent" doc:"Whether it should exist."`
	Enabled bool   `option:"enabled" default:"true" doc:"If false, the item is skipped. Nothing is disabled in Keystone."`
}

func (i itemState) skipped() bool { return !i.Enabled }

// serviceItem is one of services.
type serviceItem struct {
	Name        trimmed        `option:"name,required" doc:"Its name, such as nova."`
	Type        trimmed        `option:"type,required" doc:"Its type, such as compute."`
	Description *string        `option:"description" doc:"Its description. Left out, it stays as it is."`
	Endpoints   []endpointItem `option:"endpoints" doc:"Its endpoints in endpoint_region. Any others stay as they are."`
	itemState
}

// endpointItem is one of a service's endpoints.
type endpointItem struct {
	Interface openstack.Interface `option:"interface,required" doc:"One of public, internal and admin."`
	URL       trimmed             `option:"url" doc:"Its URL. Required unless it is absent."`
	itemState
}

// userItem is one of users.
type userItem struct {
	Name     trimmed `option:"user,required" doc:"The user's name. When absent, only the user is removed, never the project or the role."`
	Password string  `option:"password,secret" doc:"The password. Required to create the user."`
	Project  trimmed `option:"project" doc:"The project to grant the role on. It is also a new user's default project."`
	Role     trimmed `option:"role" doc:"The role to grant."`
	itemState
}

// grantItem is one of user_roles.
type grantItem struct {
	User    trimmed `option:"user,required" doc:"The user's name or id. With domain, a user of that domain is found too."`
	Role    trimmed `option:"role,required" doc:"The role's name or id."`
	Project trimmed `option:"project" doc:"The name or id of the project to grant it on. Give one of project, domain and system."`
	Domain  trimmed `option:"domain" doc:"The id or name of the domain to grant it on. It must exist, or be in domains."`
	System  trimmed `option:"system" doc:"Set it to all to grant it on the system."`
	itemState
}

// Validate checks one service, and drops the endpoints that are skipped or repeated.
func (s *serviceItem) Validate() error {
	if s.skipped() {
		return nil
	}
	problems := []error{requireName("name", s.Name), requireName("type", s.Type)}
	s.Endpoints = slices.DeleteFunc(s.Endpoints, endpointItem.skipped)
	if s.State == absent {
		s.Endpoints = nil
	}
	for _, endpoint := range s.Endpoints {
		problems = append(problems, endpoint.check())
	}
	var err error
	s.Endpoints, err = distinct(s.Endpoints, func(e endpointItem) string { return "the " + string(e.Interface) + " endpoint" })
	return errors.Join(append(problems, err)...)
}

func (e endpointItem) check() error {
	// url.Parse would refuse Keystone's own placeholders, such as %(project_id)s.
	scheme, rest, _ := strings.Cut(string(e.URL), "://")
	hasHost := scheme != "" && rest != "" && !strings.ContainsAny(rest[:1], ":/")
	switch {
	case e.Interface == "":
		return errors.New("an endpoint's interface is empty")
	case e.State != absent && (!hasHost || strings.ContainsFunc(string(e.URL), unicode.IsSpace)):
		return fmt.Errorf("the %s endpoint needs a url with a scheme, a host and no spaces (got %q)", e.Interface, e.URL)
	}
	return nil
}

// Validate checks one user.
func (u *userItem) Validate() error {
	switch {
	case u.skipped():
		return nil
	case u.State != absent && u.Role != "" && u.Project == "":
		return errors.New("role needs project too")
	}
	return requireName("user", u.Name)
}

// Validate checks one grant.
func (r *grantItem) Validate() error {
	scopes := slices.DeleteFunc([]trimmed{r.Project, r.Domain, r.System}, func(name trimmed) bool { return name == "" })
	switch {
	case r.skipped():
		return nil
	case len(scopes) != 1:
		return errors.New("give exactly one of project, domain and system")
	case r.System != "" && r.System != "all":
		return fmt.Errorf("system must be all (got %q)", r.System)
	}
	return errors.Join(requireName("user", r.User), requireName("role", r.Role))
}

// Validate drops the skipped items, and refuses items that contradict each other.
func (o *options) Validate() error {
	o.Users = slices.DeleteFunc(o.Users, userItem.skipped)
	o.UserRoles = slices.DeleteFunc(o.UserRoles, grantItem.skipped)
	var repeated error
	o.Services, repeated = distinct(slices.DeleteFunc(o.Services, serviceItem.skipped), serviceItem.String)
	_, contradicted := o.accounts()
	problems := []error{repeated, contradicted, requireName("domain", o.Domain)}
	for i, role := range o.Roles {
		problems = append(problems, requireName(fmt.Sprintf("roles[%d]", i), role))
	}
	for i, domain := range o.Domains {
		problems = append(problems, requireName(fmt.Sprintf("domains[%d]", i), domain))
	}
	return errors.Join(problems...)
}

// requireName refuses an empty name: as a filter, it could match every record.
func requireName(option string, name trimmed) error {
	if name == "" {
		return errors.New(option + " is empty")
	}
	return nil
}

// distinct drops exact repeats, and refuses two items with one label that differ.
func distinct[T any](items []T, label func(T) string) ([]T, error) {
	var kept []T
	seen := map[string]T{}
	for _, item := range items {
		first, repeated := seen[label(item)]
		if !repeated {
			seen[label(item)] = item
			kept = append(kept, item)
		} else if !reflect.DeepEqual(first, item) {
			return nil, fmt.Errorf("%s is given twice, with different values", label(item))
		}
	}
	return kept, nil
}

func (s serviceItem) String() string {
	return fmt.Sprintf("service %s (%s)", s.Name, s.Type)
}

// Subject names what is registered, in warnings and in the log.
func (o *options) Subject() string {
	all := slices.Concat(o.Roles, o.Domains,
		lists.Map(o.Services, func(s serviceItem) trimmed { return s.Name }),
		lists.Map(o.Users, func(u userItem) trimmed { return u.Name }),
		lists.Map(o.UserRoles, func(g grantItem) trimmed { return g.User }))
	slices.Sort(all)
	return phrase.Abridge(lists.Map(slices.Compact(all), func(name trimmed) string { return string(name) }), ", ", 3)
}
