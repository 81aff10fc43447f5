package openstack_test

import (
	"net/http"
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

func roleNamed(name string) lab.Args { return lab.Args{"roles": []string{name}} }

func TestWorkersLogInAgainOnlyAfterAWriteToKeystone(t *testing.T) {
	t.Parallel()
	proxy, reader := lab.NewProxy(t), lab.StartWorker(t)
	writer, connection := reader.StartAnother(t), keystone(t).Through(t, proxy)
	read := func(wantLogins int) {
		t.Helper()
		proxy.Reset(nil)
		reader.Run(t, "keystone_register", connection.With(roleNamed("admin"))).Unchanged(t)
		equal(t, "logins", count(proxy, isLogin), wantLogins)
	}
	read(1)
	read(0)
	writer.Run(t, "keystone_register", connection.With(roleNamed("kept-written"))).Changed(t)
	read(1)
	read(0)
}

func TestARevokedKeptTokenIsRenewedBeforeAWrite(t *testing.T) {
	t.Parallel()
	k, proxy, worker := keystone(t), lab.NewProxy(t), lab.StartWorker(t)
	user := k.AddUser(t, "kept-revoked", "admin")
	connection := k.Through(t, proxy, lab.Args{"username": "kept-revoked"})
	worker.Run(t, "keystone_register", connection.With(roleNamed("admin"))).Unchanged(t)
	old := proxy.Requests()[1].Header.Get("X-Auth-Token")
	revoke, err := http.NewRequest(http.MethodDelete, k.URL+"/v3/auth/tokens", nil)
	lab.Must(t, err)
	revoke.Header = http.Header{"X-Auth-Token": {old}, "X-Subject-Token": {old}}
	response, err := http.DefaultClient.Do(revoke)
	lab.Must(t, err)
	lab.Must(t, response.Body.Close())
	equal(t, "revoking the token of "+user, response.StatusCode, http.StatusNoContent)

	proxy.CloseConnections()
	proxy.Reset(nil)
	worker.Run(t, "keystone_register", connection.With(roleNamed("kept-renewed"))).Changed(t).Expect(t, lab.Args{"ops.#.outcome": []string{"applied"}})
	equal(t, "logins", count(proxy, isLogin), 1)
}

func TestAKeptTokenThatIsForbiddenIsRenewedOnce(t *testing.T) {
	t.Parallel()
	k, proxy, worker := keystone(t), lab.NewProxy(t), lab.StartWorker(t)
	k.AddUser(t, "kept-member", "member")
	args := k.Through(t, proxy, lab.Args{"username": "kept-member"}).With(lab.Args{"roles": []string{"admin", "member"}})
	cold := worker.Run(t, "keystone_register", args).Failed(t, "lookup", "403")
	proxy.Reset(nil)
	worker.Run(t, "keystone_register", args).Failed(t, "lookup", cold.Get("msg").String())
	equal(t, "logins", count(proxy, isLogin), 1)
}

func TestAKeptCatalogThatIsStaleIsRenewed(t *testing.T) {
	t.Parallel()
	n, worker := nova(t), lab.StartWorker(t)
	args := n.Connection().With(lab.Args{"region_name": "KeptRegion", "hosts": "quiet", "wait_timeout": 0})
	worker.Run(t, "nova_service_wait", args).Expect(t, lab.Args{"failed": true})

	// Another tool registers the service, at first at an address where nothing listens.
	n.AddRegion(t, "KeptRegion")
	worker.Run(t, "nova_service_wait", args).Failed(t, "wait", "refused the connection")
	for _, endpoint := range n.List(t, "endpoints?region_id=KeptRegion") {
		n.Call(t, http.MethodPatch, "endpoints/"+endpoint.Get("id").String(), lab.Args{"endpoint": lab.Args{"url": n.API + "/v2.1"}})
	}
	worker.Run(t, "nova_service_wait", args).Unchanged(t)
}

func TestAKeptTokenFailsAsANewLoginWould(t *testing.T) {
	t.Parallel()
	proxy, worker := lab.NewProxy(t), lab.StartWorker(t)
	args := keystone(t).Through(t, proxy).With(roleNamed("admin"))
	worker.Run(t, "keystone_register", args).Unchanged(t)
	proxy.Reset(func(lab.Request) lab.Fault { return lab.LoginPage })
	worker.Run(t, "keystone_register", args).Failed(t, "connect", "something other than JSON").Expect(t, lab.Args{"failures.#": 0})
}

func TestAKeptTokenIsMaskedInALaterTask(t *testing.T) {
	t.Parallel()
	k, proxy, worker := keystone(t), lab.NewProxy(t), lab.StartWorker(t)
	worker.Run(t, "keystone_register", k.Through(t, proxy).With(roleNamed("admin"))).Unchanged(t)
	token := proxy.Requests()[1].Header.Get("X-Auth-Token")
	another := openstacklab.StandIn(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error": {"message": "saw `+token+`"}}`, http.StatusBadRequest)
	})
	result := worker.Run(t, "keystone_register", another.With(roleNamed("admin"))).Failed(t, "lookup", "saw ********")
	if strings.Contains(result.Raw, token) {
		t.Errorf("the token is in %s", result.Raw)
	}
}
