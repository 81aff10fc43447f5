package openstack_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"settle/modules/keystone_register"
	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

func withPassword(user, password string) lab.Args {
	return users(lab.Args{"user": user, "password": password}).With(lab.Args{"update_password": "when_different"})
}

func tokenIsValid(t *testing.T, token string) bool {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodHead, keystone(t).URL+"/v3/auth/tokens", nil)
	lab.Must(t, err)
	request.Header.Set("X-Auth-Token", token)
	request.Header.Set("X-Subject-Token", token)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	lab.Must(t, err)
	lab.Must(t, response.Body.Close())
	return response.StatusCode == http.StatusOK
}

func isTryOf(userID string) func(lab.Request) bool {
	return func(request lab.Request) bool {
		return request.URL.Path == "/v3/auth/tokens" && strings.Contains(request.Body, userID)
	}
}

func updateUser(t *testing.T, id string, changes lab.Args) {
	keystone(t).Call(t, http.MethodPatch, "users/"+id, lab.Args{"user": changes})
}

func TestAPasswordIsSetOnlyWhenDifferent(t *testing.T) {
	t.Parallel()
	k, proxy, worker := keystone(t), lab.NewProxy(t), lab.StartWorker(t)
	id := k.AddUser(t, "rotating", "member")
	token, cloud := k.Token(t, "rotating", openstacklab.Password, "admin"), k.Through(t, proxy)

	for range 2 {
		result := worker.Run(t, "keystone_register", cloud.With(withPassword("rotating", openstacklab.Password))).Unchanged(t).Expect(t, lab.Args{"warnings": nil})
		noSecrets(t, result.Raw)
	}
	equal(t, "the user's own token is valid", tokenIsValid(t, token), true)
	equal(t, "tries, of which the worker keeps none", count(proxy, isTryOf(id)), 2)
	equal(t, "revocations of a try's token", count(proxy, func(request lab.Request) bool {
		return request.Method == http.MethodDelete && !tokenIsValid(t, request.Header.Get("X-Subject-Token"))
	}), 2)
	equal(t, "logins as admin, which the worker does keep", count(proxy, isTryOf(`"name":"admin"`)), 1)

	runRegister(t, withPassword("rotating", "new-pw-1"), lab.CheckMode).Changed(t).Expect(t, writes("set_password"))
	equal(t, "the token is valid after check mode", tokenIsValid(t, token), true)
	runRegister(t, withPassword("rotating", "new-pw-1")).Changed(t).Expect(t, writes("set_password")).Expect(t, lab.Args{"warnings": nil})
	equal(t, "the old token is valid", tokenIsValid(t, token), false)
	runRegister(t, withPassword("rotating", "new-pw-1")).Unchanged(t)
}

func TestARightPasswordThatGivesNoProjectTokenIsLeftAlone(t *testing.T) {
	t.Parallel()
	k := keystone(t)
	k.Create(t, "user", lab.Args{"name": "roleless", "password": openstacklab.Password, "domain_id": "default"})
	runRegister(t, withPassword("roleless", openstacklab.Password)).Unchanged(t).Expect(t, lab.Args{"warnings": nil})

	rules := lab.Args{"multi_factor_auth_enabled": true, "multi_factor_auth_rules": [][]string{{"password", "totp"}}}
	updateUser(t, k.AddUser(t, "two-factors", "member"), lab.Args{"options": rules})
	runRegister(t, withPassword("two-factors", openstacklab.Password)).Unchanged(t)
	runRegister(t, withPassword("two-factors", "new-pw-1")).Changed(t).Expect(t, lab.Args{"warnings": nil})
}

func TestPasswordPolicies(t *testing.T) {
	t.Parallel()
	twin := keystone(t).Twin(t, "OS_SECURITY_COMPLIANCE__LOCKOUT_FAILURE_ATTEMPTS=3", "OS_SECURITY_COMPLIANCE__CHANGE_PASSWORD_UPON_FIRST_USE=true")
	t.Run("a lock-out", func(t *testing.T) { checkLockOut(t, twin) })
	t.Run("a password that must be changed", func(t *testing.T) { checkChangeUponFirstUse(t, twin) })
}

// checkLockOut logs in at the twin. The catalog leads the writes to the first Keystone, so the password does not expire.
func checkLockOut(t *testing.T, twin string) {
	k := keystone(t)
	k.AddUser(t, "guarded", "member")
	onTwin := k.Connection(lab.Args{"auth_url": twin})
	for range 2 {
		runRegister(t, onTwin, withPassword("guarded", "new-pw-1"), lab.CheckMode).Changed(t)
	}
	runRegister(t, onTwin, withPassword("guarded", openstacklab.Password)).Unchanged(t)

	for range 3 {
		runRegister(t, onTwin, withPassword("guarded", "new-pw-1"), lab.CheckMode).Changed(t)
	}
	// The user is locked now, so Keystone refuses the right password too. Setting it ends the lock-out.
	runRegister(t, onTwin, withPassword("guarded", openstacklab.Password)).Changed(t).Expect(t, lab.Args{"ops.#.op": []string{"set_password"}, "warnings": nil})
	runRegister(t, onTwin, withPassword("guarded", openstacklab.Password)).Unchanged(t)
}

func checkChangeUponFirstUse(t *testing.T, twin string) {
	k := keystone(t)
	k.AddUser(t, "newcomer", "member")
	result := runRegister(t, k.Connection(lab.Args{"auth_url": twin}), withPassword("newcomer", "new-pw-1"), lab.Args{
		"cloud": lab.Args{"identity_endpoint_override": twin},
	})
	result.Failed(t, "set_password", "user newcomer: Keystone still refuses", "update_password: on_create").Expect(t, lab.Args{"change_applied": true})
}

func TestAFailedTryIsNoWrongPassword(t *testing.T) {
	t.Parallel()
	k, proxy := keystone(t), lab.NewProxy(t)
	id, cloud := k.AddUser(t, "untried", "member"), k.Through(t, proxy)
	for _, fault := range []lab.Fault{lab.Status500, lab.DropReply, lab.LoginPage} {
		proxy.Reset(lab.Once(fault, isTryOf(id)))
		runRegister(t, cloud, withPassword("untried", "new-pw-1")).Failed(t, "lookup", "cannot try the password").Expect(t, lab.Args{"changed": false})
		equal(t, "tries after "+string(fault), count(proxy, isTryOf(id)), 1)
	}

	proxy.Reset(lab.Once(lab.Status500, func(request lab.Request) bool { return request.Method == http.MethodPatch }))
	runRegister(t, cloud, withPassword("untried", "new-pw-1"), lab.Args{"outage_retries": 1, "outage_delay": 0}).Changed(t).Expect(t, lab.Args{"tries": 2})
	equal(t, "one try before the password is set, and one after", count(proxy, isTryOf(id)), 2)
}

func TestDomains(t *testing.T) {
	t.Parallel()
	k, proxy := keystone(t), lab.NewProxy(t)
	args := k.Through(t, proxy).With(users(lab.Args{"user": "stacker", "password": "stack-pw-1", "project": "stacks"}), lab.Args{
		"domains": []string{" heat users", "Default"}, "domain": "heat users", "user_roles": []lab.Args{{"user": "stacker", "role": "admin", "domain": "heat users"}},
	})
	creation := writes("create_domain", "create_project", "create_user", "grant_role")
	runRegister(t, args, lab.CheckMode).Changed(t).Expect(t, creation)

	proxy.Reset(lab.Once(lab.Status500, func(request lab.Request) bool {
		return request.Method == http.MethodPost && request.URL.Path == "/v3/domains"
	}))
	runRegister(t, args).Failed(t, "create_domain", "skipped, since domain heat users failed").Expect(t, lab.Args{"changed": false})

	result := runRegister(t, args).Changed(t).Expect(t, creation)
	domain := k.ID(t, "domains?name=heat+users")
	result.Expect(t, lab.Args{"domains.#.id": []string{domain, "default"}, "users.0.id": k.ID(t, "users?name=stacker&domain_id="+domain)})
	equal(t, "grants on the domain", len(k.List(t, "role_assignments?scope.domain.id="+domain)), 1)
	runRegister(t, args).Unchanged(t)

	k.Call(t, http.MethodPatch, "domains/"+domain, lab.Args{"domain": lab.Args{"enabled": false}})
	proxy.Reset(nil)
	runRegister(t, args, lab.Args{"update_password": "when_different"}).Failed(t, "validate", "the domain heat users is disabled").
		Expect(t, nothingWritten).Expect(t, lab.Args{"failures.#.item": []string{"domain heat users", "user stacker"}})
	equal(t, "tries", count(proxy, isTryOf(result.Get("users.0.id").Str)), 0)
}

func TestAUserLogsInRightAfterItsPasswordIsSet(t *testing.T) {
	t.Parallel()
	k := keystone(t)
	id := k.AddUser(t, "prompt", "admin")
	// Keystone's revocation covers the whole second, so the login must fall into the same one.
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	updateUser(t, id, lab.Args{"password": "prompt-pw-2"})
	asUser := k.Connection(lab.Args{"username": "prompt", "password": "prompt-pw-2"})
	lab.Execute(t, keystoneregister.Module, asUser.With(lab.Args{"roles": "admin"})).Unchanged(t)
}
