package openstack_test

import (
	"io"
	"maps"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"settle/modules/keystone_register"
	"settle/modules/nova_service_wait"
	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

// The tests that must let time pass start their module before they queue up, so that they hold up no other.

// flakyKeystone has no roles at first. It answers 503 to the requests that unavailable picks.
func flakyKeystone(t *testing.T, unavailable func(*http.Request) bool) lab.Args {
	return flakyKeystoneWith(t, nil, unavailable)
}

// flakyKeystoneWith also sends headers with each 503.
func flakyKeystoneWith(t *testing.T, headers http.Header, unavailable func(*http.Request) bool) lab.Args {
	var created atomic.Bool
	return openstacklab.StandIn(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case unavailable(r):
			maps.Copy(w.Header(), headers)
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.Method == http.MethodPost && created.Swap(true):
			t.Error("the role was created twice")
		case r.Method == http.MethodPost:
			_, _ = io.WriteString(w, `{"role": {"id": "1", "name": "new"}}`)
		case created.Load():
			_, _ = io.WriteString(w, `{"roles": [{"id": "1", "name": "new"}]}`)
		default:
			_, _ = io.WriteString(w, `{"roles": []}`)
		}
	}).With(lab.Args{"roles": "new", "outage_delay": 0})
}

func TestKeystoneAnswers503AfterTheLogin(t *testing.T) {
	var requests, posts atomic.Int32
	start := func(unavailable func(*http.Request) bool, args lab.Args) func() lab.Result {
		return lab.Background(t, keystoneregister.Module, flakyKeystone(t, unavailable).With(args))
	}
	ends := time.Now().Add(22 * time.Second)
	briefRead := start(func(*http.Request) bool { return requests.Add(1) < 6 }, nil)
	briefWrite := start(func(r *http.Request) bool { return r.Method == http.MethodPost && posts.Add(1) < 6 }, nil)
	lasting := start(func(*http.Request) bool { return true }, nil)
	lastingWrite := start(func(r *http.Request) bool { return r.Method == http.MethodPost }, nil)
	retried := start(func(*http.Request) bool { return time.Now().Before(ends) }, lab.Args{"outage_retries": 3})
	t.Parallel()

	briefRead().Changed(t).Expect(t, writes("create_role"))
	briefWrite().Changed(t).Expect(t, writes("create_role"))
	unavailable := lab.Args{"diagnosis.cause": "api_unavailable", "changed": false, "tries": 1}
	lasting().Failed(t, "lookup", "503").Expect(t, unavailable)
	lastingWrite().Failed(t, "create_role", "503").Expect(t, unavailable)
	retried().Changed(t).Expect(t, lab.Args{"tries": 2, "failures": []string{}})
}

func TestNovaFreezesDuringAWait(t *testing.T) {
	var lists atomic.Int32
	connection := openstacklab.StandIn(t, func(w http.ResponseWriter, r *http.Request) {
		if lists.Add(1) > 1 {
			<-r.Context().Done()
		}
		_, _ = io.WriteString(w, `{"services": []}`)
	})
	result := lab.Background(t, novaservicewait.Module, connection.With(lab.Args{"hosts": "h", "wait_timeout": 3, "fail_on_missing": false}))
	t.Parallel()
	frozen := result().Failed(t, "wait", "stopped answering", "Last seen").
		Expect(t, lab.Args{"diagnosis.cause": "api_unavailable", "diagnosis.last_seen": "nova-compute is not registered on h"})
	equal(t, "the time of the last answer is given", frozen.Get("diagnosis.last_seen_at").Exists(), true)
}

func TestNovaWaitsOnACellsDatabase(t *testing.T) {
	connection := openstacklab.StandIn(t, func(w http.ResponseWriter, _ *http.Request) {
		// nova takes 60 s. Anything above the usual 30 s for a request shows the same.
		time.Sleep(32 * time.Second)
		_, _ = io.WriteString(w, `{"services": [
			{"host": "sound", "binary": "nova-compute", "status": "enabled"}, {"host": "cut-off", "binary": "nova-compute", "status": "UNKNOWN"}]}`)
	})
	result := lab.Background(t, novaservicewait.Module, connection.With(lab.Args{"hosts": "sound,cut-off", "wait_timeout": 36}))
	t.Parallel()
	result().Failed(t, "wait", "whose cell is down").Expect(t, lab.Args{"diagnosis.cause": "cell_down", "registered": []string{"sound"}})
}

func TestKeystoneFreezesAtTheFirstWrite(t *testing.T) {
	var posts atomic.Int32
	connection := openstacklab.StandIn(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			posts.Add(1)
			// The server notices a closed connection only once the body is read.
			_, _ = io.Copy(io.Discard, r.Body)
		}
		if posts.Load() > 0 {
			<-r.Context().Done()
		}
		_, _ = io.WriteString(w, `{"roles": []}`)
	})
	result := lab.Background(t, keystoneregister.Module, connection.With(lab.Args{"roles": "a,b,c", "api_timeout": 3}))
	t.Parallel()
	result().Failed(t, "create_role", "did not answer in time", "remaining items were not tried").
		Expect(t, lab.Args{"diagnosis.cause": "api_unavailable", "ops.#.outcome": []string{"unknown"}})
}
