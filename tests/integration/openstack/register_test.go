package openstack_test

import (
	"net/http"
	"net/url"
	"slices"
	"testing"

	"settle/modules/keystone_register"
	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

func runRegister(t *testing.T, args ...lab.Args) lab.Result {
	t.Helper()
	return lab.Execute(t, keystoneregister.Module, keystone(t).Connection().With(args...))
}

// service has a type of the same name, and an internal and a public endpoint. Nothing ever calls them.
func service(name, address string) lab.Args {
	return lab.Args{"name": name, "type": name, "description": "The " + name + " service", "endpoints": []lab.Args{
		{"interface": "internal", "url": address + "/in"}, {"interface": "public", "url": address + "/out"},
	}}
}

func services(items ...lab.Args) lab.Args { return lab.Args{"services": items} }

func users(items ...lab.Args) lab.Args { return lab.Args{"users": items} }

func writes(ops ...string) lab.Args { return lab.Args{"ops.#.op": append([]string{}, ops...)} }

// endpoints lists those of the one service of a type, as "region interface url".
func endpoints(t *testing.T, serviceType string) []string {
	t.Helper()
	var found []string
	for _, endpoint := range keystone(t).List(t, "endpoints?service_id="+keystone(t).ID(t, "services?type="+url.QueryEscape(serviceType))) {
		found = append(found, endpoint.Get("region_id").Str+" "+endpoint.Get("interface").Str+" "+endpoint.Get("url").Str)
	}
	slices.Sort(found)
	return found
}

func grants(t *testing.T, user string) int {
	t.Helper()
	return len(keystone(t).List(t, "role_assignments?user.id="+keystone(t).ID(t, "users?name="+url.QueryEscape(user))))
}

func TestRegistrationFromNothingToNothing(t *testing.T) {
	t.Parallel()
	k, proxy := keystone(t), lab.NewProxy(t)
	user := lab.Args{"user": "glance", "password": "glance-pw-1", "project": "images", "role": "imager"}
	grant := lab.Args{"user": "glance", "role": "reader", "system": "all"}
	args := k.Through(t, proxy).With(lab.DiffMode, services(service("image", "http://127.0.0.1:1")), users(user), lab.Args{
		"endpoint_region": "Far", "roles": []string{"curator"}, "user_roles": []lab.Args{grant, {"user": "glance", "role": "curator", "domain": "default"}},
	})
	creation := writes("create_service", "create_region", "create_endpoint", "create_endpoint",
		"create_role", "create_project", "create_user", "create_role", "grant_role", "grant_role", "grant_role")

	planned := runRegister(t, args, lab.CheckMode).Changed(t).Expect(t, creation).Expect(t, lab.Args{"change_applied": false})
	equal(t, "writes in check mode", count(proxy, isWrite), 0)
	proxy.Reset(nil)
	created := runRegister(t, args).Changed(t).Expect(t, creation).Expect(t, lab.Args{
		"diff": planned.Get("diff").Value(), "services.0.id": k.ID(t, "services?type=image"), "users.0.id": k.ID(t, "users?name=glance"),
	})
	noSecrets(t, created.Raw, "glance-pw-1")
	equal(t, "logins", count(proxy, isLogin), 1)
	equal(t, "endpoints", endpoints(t, "image"), []string{"Far internal http://127.0.0.1:1/in", "Far public http://127.0.0.1:1/out"})
	equal(t, "grants", grants(t, "glance"), 3)
	equal(t, "the new user logs in", k.Token(t, "glance", "glance-pw-1", "images") != "", true)

	proxy.Reset(nil)
	runRegister(t, args).Unchanged(t).Expect(t, lab.Args{"diff": nil})
	runRegister(t, args, users(user.With(lab.Args{"password": "glance-pw-2"})), lab.Args{"update_password": "on_create"}).Unchanged(t)
	equal(t, "writes of a rerun", count(proxy, isWrite), 0)

	moved := service("image", "http://127.0.0.1:2").With(lab.Args{"description": "Pictures"})
	runRegister(t, args, services(moved), users(user.With(lab.Args{"password": "glance-pw-2"})), lab.Args{"update_password": "always"}).
		Changed(t).Expect(t, writes("update_service", "update_endpoint", "update_endpoint", "set_password")).
		Expect(t, lab.Args{"diff.before.public*": "http://127.0.0.1:1/out", "diff.after.public*": "http://127.0.0.1:2/out"})
	equal(t, "the new password works", k.Token(t, "glance", "glance-pw-2", "images") != "", true)

	runRegister(t, services(moved)).Changed(t).Expect(t, writes("create_endpoint", "create_endpoint"))
	gone := lab.Args{"state": "absent"}
	runRegister(t, services(moved.With(lab.Args{"endpoints": []lab.Args{gone.With(lab.Args{"interface": "public"})}})), lab.Args{"user_roles": []lab.Args{grant.With(gone)}}).
		Changed(t).Expect(t, writes("delete_endpoint", "revoke_role"))
	equal(t, "endpoints", endpoints(t, "image"),
		[]string{"Far internal http://127.0.0.1:2/in", "Far public http://127.0.0.1:2/out", "RegionOne internal http://127.0.0.1:2/in"})
	equal(t, "grants", grants(t, "glance"), 2)

	removal := services(moved.With(gone)).With(users(user.With(gone)))
	runRegister(t, removal).Changed(t).Expect(t, writes("delete_endpoint", "delete_user"))
	runRegister(t, removal, inRegion("Far")).Changed(t).Expect(t, writes("delete_service"))
	runRegister(t, removal).Unchanged(t)
	equal(t, "what is left", []int{
		len(k.List(t, "services?type=image")), len(k.List(t, "users?name=glance")), len(k.List(t, "projects?name=images")), len(k.List(t, "roles?name=imager")),
	}, []int{0, 0, 1, 1})
}

func TestAFailedItemDoesNotHoldUpTheOthers(t *testing.T) {
	t.Parallel()
	result := runRegister(t,
		services(service("broken", "http://127.0.0.1:1/%(no_such_key)s"), service("sound", "http://127.0.0.1:1/%(project_id)s")),
		users(lab.Args{"user": "passwordless", "project": "never-made", "role": "member"}, lab.Args{"user": "sound", "password": "sound-pw", "project": "admin", "role": "member"}),
		lab.Args{"user_roles": []lab.Args{{"user": "stranger", "role": "member", "project": "admin"}}},
	).Failed(t, "validate", "user passwordless", "there is no user stranger", "public endpoint of service broken")
	result.Expect(t, lab.Args{
		"changed": true, "change_applied": true, "failures.#.op": []string{"validate", "validate", "create_endpoint", "create_endpoint"},
		`ops.#(outcome=="applied")#.op`: []string{"create_service", "create_service", "create_endpoint", "create_endpoint", "create_user", "grant_role"},
	})
	equal(t, "endpoints", len(endpoints(t, "sound")), 2)
	equal(t, "projects of the refused user", len(keystone(t).List(t, "projects?name=never-made")), 0)
}

func TestAReaderIsToldWhichRoleItLacks(t *testing.T) {
	t.Parallel()
	keystone(t).AddUser(t, "bystander", "reader")
	runRegister(t, keystone(t).Connection(lab.Args{"username": "bystander"}), services(service("forbidden", "http://127.0.0.1:1"))).
		Failed(t, "lookup", "403", "needs the role admin").Expect(t, lab.Args{"changed": false})
}

func TestNamesStayText(t *testing.T) {
	t.Parallel()
	const name = "a&name=admin #?/é%41"
	password := ` "quoted" \ {{ not a template }} `
	args := services(service(name, "http://127.0.0.1:1")).With(
		users(lab.Args{"user": " " + name + " ", "password": password, "project": name, "role": name}), lab.Args{"endpoint_region": "Île de France"})
	runRegister(t, args).Changed(t)
	runRegister(t, args).Unchanged(t)
	equal(t, "the user logs in", keystone(t).Token(t, name, password, name) != "", true)
}

func TestAnotherDomainWithSystemScope(t *testing.T) {
	t.Parallel()
	k := keystone(t)
	domain, system := k.Create(t, "domain", lab.Args{"name": "stacks"}), lab.Args{"auth": k.SystemAuth()}
	user := users(lab.Args{"user": "stack-admin", "password": "stack-pw", "project": "stack-project", "role": "member"})
	runRegister(t, system, user, lab.Args{"domain": "stacks"}).Changed(t)
	runRegister(t, system, user, lab.Args{"domain": domain}).Unchanged(t)
	equal(t, "the domain's users and projects", len(k.List(t, "users?domain_id="+domain))+len(k.List(t, "projects?domain_id="+domain)), 2)

	runRegister(t, system, lab.Args{"user_roles": []lab.Args{{"user": "stack-admin", "role": "admin", "domain": "stacks"}}}).Changed(t).Expect(t, writes("grant_role"))
	runRegister(t, system, user, lab.Args{"domain": "stack"}).Failed(t, "validate", "the domain stack does not exist").Expect(t, writes())
}

func TestWhatOthersMadeIsKept(t *testing.T) {
	t.Parallel()
	k := keystone(t)
	k.Create(t, "service", lab.Args{"name": "twin", "type": "twin"})
	used := k.Create(t, "service", lab.Args{"name": "twin", "type": "twin"})
	k.AddEndpoints(t, used, openstacklab.Region, "http://127.0.0.1:1")

	result := runRegister(t, services(service("twin", "http://127.0.0.1:2").With(lab.Args{"description": nil}), lab.Args{"name": "keystone", "type": "identity", "state": "absent", "enabled": "no"})).
		Changed(t).Expect(t, writes("update_endpoint", "update_endpoint")).Expect(t, lab.Args{"services.#.id": []string{used}})
	contains(t, result.Get("warnings").Raw, "exists 2 times")
}

func TestKeystoneThatCutsListsShort(t *testing.T) {
	t.Parallel()
	k := keystone(t)
	limited := lab.Args{"cloud": lab.Args{"identity_endpoint_override": k.Twin(t, "OS_DEFAULT__LIST_LIMIT=1")}}
	args := services(service("limited", "http://127.0.0.1:1")).With(users(lab.Args{"user": "limited", "password": "limited-pw", "project": "limited", "role": "member"}))
	runRegister(t, limited, args).Changed(t).Expect(t, writes("create_service", "create_endpoint", "create_endpoint", "create_project", "create_user", "grant_role"))
	runRegister(t, limited, args).Unchanged(t)
	runRegister(t, limited, args, lab.Args{"endpoint_region": "Limited"}).Changed(t).Expect(t, writes("create_region", "create_endpoint", "create_endpoint"))
	runRegister(t, limited, args, lab.Args{"endpoint_region": "Limited"}).Unchanged(t)

	// The one endpoint that Keystone lists may be of either region.
	gone := services(lab.Args{"name": "limited", "type": "limited", "state": "absent"})
	runRegister(t, limited, gone, lab.Args{"region_name": nil}).Failed(t, "validate", "give endpoint_region").Expect(t, nothingWritten)
	runRegister(t, limited, gone, inRegion("Limited")).Changed(t).Expect(t, writes("delete_endpoint", "delete_endpoint"))
	equal(t, "endpoints", len(endpoints(t, "limited")), 2)
	runRegister(t, limited, gone).Changed(t).Expect(t, writes("delete_endpoint", "delete_endpoint", "delete_service"))
}

func TestThreeEndpointsUnderAListLimitOfTwo(t *testing.T) {
	t.Parallel()
	limited := lab.Args{"cloud": lab.Args{"identity_endpoint_override": keystone(t).Twin(t, "OS_DEFAULT__LIST_LIMIT=2")}}
	three := func(address string) lab.Args {
		return services(lab.Args{"name": "paged", "type": "paged", "endpoints": []lab.Args{
			{"interface": "admin", "url": address}, {"interface": "internal", "url": address}, {"interface": "public", "url": address},
		}})
	}
	runRegister(t, limited, three("http://127.0.0.1:1")).Changed(t).Expect(t, writes("create_service", "create_endpoint", "create_endpoint", "create_endpoint"))
	runRegister(t, limited, three("http://127.0.0.1:1")).Unchanged(t)
	runRegister(t, limited, three("http://127.0.0.1:2")).Changed(t).Expect(t, writes("update_endpoint", "update_endpoint", "update_endpoint"))
	equal(t, "endpoints", len(endpoints(t, "paged")), 3)
}

func TestRepair(t *testing.T) {
	t.Parallel()
	k, disabled := keystone(t), lab.Args{"enabled": false}
	args := services(service("neglected", "http://127.0.0.1:1")).With(lab.DiffMode, users(lab.Args{"user": "neglected", "project": "care", "role": "member"}))
	user := k.AddUser(t, "neglected", "member")
	runRegister(t, args).Changed(t)
	updateUser(t, user, disabled)
	public := "endpoints?interface=public&service_id=" + k.ID(t, "services?type=neglected")
	k.Call(t, http.MethodPatch, "endpoints/"+k.ID(t, public), lab.Args{"endpoint": disabled})
	runRegister(t, args).Failed(t, "validate", "its public endpoint in RegionOne is disabled", "the user is disabled", "repair: true").Expect(t, nothingWritten)

	repair := args.With(lab.Args{"repair": true})
	for _, mode := range []lab.Args{lab.CheckMode, nil} {
		runRegister(t, repair, mode).Changed(t).Expect(t, writes("update_endpoint", "update_user")).Expect(t, lab.Args{
			"diff.before.public*": "http://127.0.0.1:1/out (disabled)", "diff.after.public*": "http://127.0.0.1:1/out",
			"diff.after.settings*": lab.Args{"enabled": true, "default_project": "care"}, "warnings.0": nil,
		})
	}
	equal(t, "the endpoint is enabled", k.List(t, public)[0].Get("enabled").Bool(), true)
	equal(t, "the default project", k.List(t, "users?name=neglected")[0].Get("default_project_id").Str, k.ID(t, "projects?name=care"))
	equal(t, "the user logs in", k.Token(t, "neglected", openstacklab.Password, "care") != "", true)
	runRegister(t, repair).Unchanged(t)
	runRegister(t, repair, users(lab.Args{"user": "neglected", "project": "admin", "role": "member"})).Unchanged(t)
}
