package openstack_test

import (
	"net/http"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

var nothingWritten = lab.Args{"changed": false, "ops.#": 0}

func inRegion(region string) lab.Args { return lab.Args{"endpoint_region": region} }

func TestAnAbsentServiceStaysForOtherRegions(t *testing.T) {
	t.Parallel()
	item := service("inspector", "http://127.0.0.1:1")
	gone, noRegion := services(item.With(lab.Args{"state": "absent"})), lab.Args{"region_name": nil}
	runRegister(t, services(item)).Changed(t)
	runRegister(t, services(item), inRegion("RegionTwo")).Changed(t)

	for _, mode := range []lab.Args{lab.CheckMode, nil} {
		runRegister(t, gone, noRegion, mode).Failed(t, "validate", "RegionOne, RegionTwo", "give endpoint_region").Expect(t, nothingWritten)
		result := runRegister(t, gone, inRegion("RegionTwo"), mode).Changed(t).Expect(t, writes("delete_endpoint", "delete_endpoint"))
		contains(t, result.Expect(t, lab.Args{"services.#.name": []string{"inspector"}}).Get("warnings").Raw, "has endpoints in RegionOne")
	}
	equal(t, "endpoints", endpoints(t, "inspector"), []string{"RegionOne internal http://127.0.0.1:1/in", "RegionOne public http://127.0.0.1:1/out"})
	runRegister(t, gone, inRegion("RegionTwo")).Unchanged(t)

	runRegister(t, gone, noRegion, lab.CheckMode).Changed(t).Expect(t, writes("delete_service"))
	runRegister(t, gone).Changed(t).Expect(t, writes("delete_service")).Expect(t, lab.Args{"warnings": nil, "services.#": 0})
	equal(t, "services", len(keystone(t).List(t, "services?type=inspector")), 0)
}

func TestAPasswordThatDiffersFailsItsItem(t *testing.T) {
	t.Parallel()
	k, proxy := keystone(t), lab.NewProxy(t)
	id, cloud := k.AddUser(t, "differing", "member"), k.Through(t, proxy)
	item := lab.Args{"user": "differing", "password": "new-pw-1", "project": "differing", "role": "member"}

	planned := runRegister(t, cloud, users(item), lab.CheckMode).Changed(t)
	contains(t, planned.Get("warnings").Raw, "password of the user differing was not compared")
	equal(t, "tries in check mode", count(proxy, isTryOf(id)), 0)

	result := runRegister(t, cloud, users(item, item.With(lab.Args{"role": "reader"})), roleNamed("beside-differing")).
		Failed(t, "validate", "user differing: Keystone refuses the given password", "update_password: when_different", "on_create").
		Expect(t, lab.Args{"ops.#.target": []string{"role beside-differing"}, "failures.#.item": []string{"user differing"}})
	noSecrets(t, result.Raw, "new-pw-1")
	equal(t, "tries", count(proxy, isTryOf(id)), 1)
	equal(t, "the old password works", k.Token(t, "differing", openstacklab.Password, "admin") != "", true)

	proxy.Reset(nil)
	runRegister(t, cloud, users(item, item.With(lab.Args{"user": id}))).Failed(t, "validate").Expect(t, lab.Args{"failures.#": 2})
	equal(t, "tries for a user who is given by name and by id", count(proxy, isTryOf(id)), 1)

	proxy.Reset(nil)
	runRegister(t, cloud, users(item), lab.Args{"update_password": "on_create"}).Changed(t).Expect(t, lab.Args{"warnings": nil})
	equal(t, "tries with on_create", count(proxy, isTryOf(id)), 0)
	runRegister(t, cloud, users(item.With(lab.Args{"password": openstacklab.Password}))).Unchanged(t).Expect(t, lab.Args{"warnings": nil})
}

func TestEachUserIsJudgedByTheirOwnPassword(t *testing.T) {
	t.Parallel()
	k, proxy := keystone(t), lab.NewProxy(t)
	items := []lab.Args{{"user": "admin", "password": openstacklab.Password}}
	for _, name := range []string{"crowd-1", "crowd-2", "crowd-3", "crowd-4", "crowd-5", "crowd-6"} {
		k.AddUser(t, name, "member")
		items = append(items, lab.Args{"user": name, "password": openstacklab.Password})
	}
	items[2]["password"], items[5]["password"] = "new-pw-1", "new-pw-1"
	runRegister(t, k.Through(t, proxy), users(items...)).Failed(t, "validate").
		Expect(t, lab.Args{"failures.#.item": []string{"user crowd-2", "user crowd-5"}})
	equal(t, "tries of the password that the task logged in with", count(proxy, isTryOf(k.ID(t, "users?name=admin"))), 0)
}

func TestAnOutageGivesAWrongPasswordNoSecondTry(t *testing.T) {
	t.Parallel()
	k, proxy := keystone(t), lab.NewProxy(t)
	id := k.AddUser(t, "tried-once", "member")
	args := k.Through(t, proxy).With(users(lab.Args{"user": "tried-once", "password": "new-pw-1"}), lab.Args{"outage_retries": 2, "outage_delay": 0})

	proxy.Reset(lab.Once(lab.DropReply, isTryOf(id)))
	runRegister(t, args, lab.Args{"update_password": "when_different"}).Failed(t, "lookup", "lock-out").Expect(t, nothingWritten)
	equal(t, "tries after a lost reply", count(proxy, isTryOf(id)), 1)

	proxy.Reset(lab.Once(lab.Status500, isWrite))
	runRegister(t, args, roleNamed("tried-once")).Failed(t, "validate", "refuses the given password").Expect(t, lab.Args{"tries": 2})
	equal(t, "tries after a failed write", count(proxy, isTryOf(id)), 1)
}

func TestADisabledUserIsEnabledOnlyWithTheGivenPassword(t *testing.T) {
	t.Parallel()
	k, proxy := keystone(t), lab.NewProxy(t)
	id := k.AddUser(t, "sleeper", "member")
	updateUser(t, id, lab.Args{"enabled": false})
	args := k.Through(t, proxy).With(users(lab.Args{"user": "sleeper", "password": "new-pw-1", "project": "admin", "role": "reader"}))
	for _, mode := range []lab.Args{lab.CheckMode, nil, {"update_password": "on_create"}, {"update_password": "always"}} {
		runRegister(t, args, mode).Failed(t, "validate", "user sleeper: the user is disabled", "repair: true").Expect(t, nothingWritten)
	}

	repair := args.With(users(lab.Args{"user": "sleeper", "password": "new-pw-1"}), lab.Args{"repair": true})
	for _, policy := range []any{nil, "on_create", "when_different", "always"} {
		runRegister(t, repair, lab.CheckMode, lab.Args{"update_password": policy}).Changed(t).
			Expect(t, writes("set_password", "update_user")).Expect(t, lab.Args{"warnings": nil})
	}
	equal(t, "tries while the user is disabled", count(proxy, isTryOf(id)), 0)

	proxy.Reset(lab.Once(lab.Status500, isWrite))
	runRegister(t, repair).Failed(t, "set_password", "skipped, since setting the password failed")
	equal(t, "enabled", k.Call(t, http.MethodGet, "users/"+id, nil).Get("user.enabled").Bool(), false)

	runRegister(t, repair).Changed(t).Expect(t, writes("set_password", "update_user"))
	equal(t, "the old password works", k.Token(t, "sleeper", openstacklab.Password, "admin") != "", false)
	runRegister(t, repair).Unchanged(t)
}

func TestWhatIsDisabledFailsItsItem(t *testing.T) {
	t.Parallel()
	k := keystone(t)
	item, user := service("hidden", "http://127.0.0.1:1"), lab.Args{"user": "hidden", "password": "hidden-pw", "project": "hidden", "role": "member"}
	args := services(item).With(users(user), lab.Args{"repair": true})
	runRegister(t, args).Changed(t)
	for kind, message := range map[string]string{"service": "the service is disabled", "project": "the project hidden is disabled"} {
		path := kind + "s/" + k.ID(t, kind+"s?name=hidden")
		k.Call(t, http.MethodPatch, path, lab.Args{kind: lab.Args{"enabled": false}})
		for _, mode := range []lab.Args{lab.CheckMode, nil} {
			runRegister(t, args, mode).Failed(t, "validate", message, "enabled: false").Expect(t, nothingWritten)
		}
		k.Call(t, http.MethodPatch, path, lab.Args{kind: lab.Args{"enabled": true}})
	}
	runRegister(t, args).Unchanged(t)
}

func TestCheckModePredictsWhatAnEarlierTaskMayMake(t *testing.T) {
	t.Parallel()
	grant := func(item lab.Args) lab.Args {
		return lab.Args{"user_roles": []lab.Args{item.With(lab.Args{"role": "member"})}}
	}
	for missing, test := range map[string]struct {
		args lab.Args
		op   string
	}{
		"there is no user unborn":          {grant(lab.Args{"user": "unborn", "project": "admin"}), "grant_role"},
		"the domain unbuilt does not":      {grant(lab.Args{"user": "admin", "domain": "unbuilt"}), "grant_role"},
		"the domain unfounded does not":    {users(lab.Args{"user": "u", "password": "some-pw"}).With(lab.Args{"domain": "unfounded"}), "create_user"},
		"cannot be created without a pass": {users(lab.Args{"user": "unborn"}), "create_user"},
	} {
		runRegister(t, test.args).Failed(t, "validate", missing).Expect(t, nothingWritten)
		result := runRegister(t, test.args, lab.CheckMode).Changed(t).Expect(t, writes(test.op))
		contains(t, result.Get("warnings").Raw, "could not validate", missing)
	}
}
