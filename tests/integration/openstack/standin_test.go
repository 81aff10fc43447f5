package openstack_test

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"settle/modules/keystone_register"
	"settle/modules/nova_service_wait"
	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

func TestTenThousandServices(t *testing.T) {
	t.Parallel()
	connection, hosts := openstacklab.ManyHosts(t, 10_000)
	short := make([]string, len(hosts))
	for i, host := range hosts {
		short[i], _, _ = strings.Cut(host, ".")
	}
	for name, test := range map[string]struct{ args, want lab.Args }{
		"all registered":  {lab.Args{"hosts": hosts}, lab.Args{"failed": false, "registered.#": 10_000, "services.#": 10_000}},
		"all near misses": {lab.Args{"hosts": short, "wait_timeout": 0}, lab.Args{"missing.#": 10_000, "near_misses.compute09999": hosts[9999:]}},
	} {
		result, peak := lab.PeakMemory(t, "nova_service_wait", connection.With(test.args))
		result.Expect(t, test.want)
		if t.Logf("%s: %d MB", name, peak/1e6); peak >= 60e6 {
			t.Errorf("%s: the peak must stay under 60 MB", name)
		}
	}
}

func TestNovaFromBeforeDownCells(t *testing.T) {
	t.Parallel()
	connection := openstacklab.StandIn(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("OpenStack-API-Version") != "" {
			w.WriteHeader(http.StatusNotAcceptable)
			return
		}
		_, _ = io.WriteString(w, `{"services": [{"id": 7, "host": "old", "binary": "nova-compute", "status": "enabled", "updated_at": null}]}`)
	})
	lab.Execute(t, novaservicewait.Module, connection.With(lab.Args{"hosts": "old"})).Unchanged(t).Expect(t, lab.Args{"services.0.id": "7"})
}

func TestRepliesThatAreNotNovas(t *testing.T) {
	t.Parallel()
	for body, message := range map[string]string{"<html>Welcome</html>": "something other than JSON", `{"versions": []}`: "has no list of services"} {
		connection := openstacklab.StandIn(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
		lab.Execute(t, novaservicewait.Module, connection.With(lab.Args{"hosts": "any", "fail_on_missing": false})).Failed(t, "wait", message)
	}
}

func TestKeystoneThatPagesAndIgnoresFilters(t *testing.T) {
	t.Parallel()
	connection := openstacklab.StandIn(t, func(w http.ResponseWriter, r *http.Request) {
		reply := `{"roles": [{"id": "1", "name": "first"}], "links": {"next": "http://` + r.Host + `/inner/v3/roles?marker=1"}}`
		switch {
		case r.URL.Path != "/v3/roles" || r.Method != http.MethodGet:
			t.Errorf("unexpected %s %s", r.Method, r.URL)
		case r.URL.Query().Has("marker"):
			reply = `{"roles": [{"id": "2", "name": "second"}], "links": {"next": null}}`
		case r.URL.Query().Get("name") == "hidden":
			reply = `{"roles": [], "truncated": true}`
		}
		_, _ = io.WriteString(w, reply)
	})
	lab.Execute(t, keystoneregister.Module, connection.With(lab.Args{"roles": "first,second"})).Unchanged(t)
	lab.Execute(t, keystoneregister.Module, connection.With(lab.Args{"roles": "hidden"})).Failed(t, "lookup", "raise its list_limit")
}

func TestBadItemsAreRefusedBeforeAnyRequest(t *testing.T) {
	t.Parallel()
	connection := openstacklab.StandIn(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("unexpected %s %s", r.Method, r.URL) })
	sound, user := service("sound", "http://127.0.0.1:1"), lab.Args{"user": "u", "password": "first-pw", "project": "p", "role": "r"}
	grant := func(scope lab.Args) lab.Args {
		return lab.Args{"user_roles": []lab.Args{scope.With(lab.Args{"user": "u", "role": "r"})}}
	}
	for message, args := range map[string]lab.Args{
		"needs a url with a scheme":       services(sound, service("bare", "127.0.0.1:9292")),
		`(got "http://:9292/in")`:         services(service("hostless", "http://:9292")),
		"name is empty":                   services(sound.With(lab.Args{"name": " "})),
		"is given twice":                  services(sound, service("sound", "http://127.0.0.1:2")),
		"the nearest is endpoints":        services(lab.Args{"name": "n", "type": "t", "endpoint": []string{}}),
		"role needs project":              users(user.With(lab.Args{"project": nil})),
		"with two passwords":              users(user, user.With(lab.Args{"password": "second-pw"})),
		"user u is both present and":      users(user, user.With(lab.Args{"state": "absent"})),
		"is absent, and so cannot have":   users(user.With(lab.Args{"state": "absent"})).With(grant(lab.Args{"system": "all"})),
		"on project p is both present":    users(user).With(grant(lab.Args{"project": "p", "state": "absent"})),
		"exactly one of project, domain":  grant(lab.Args{"project": "p", "domain": "d"}),
		`system must be all (got "True")`: grant(lab.Args{"system": true}),
		"roles[1] is empty":               {"roles": []string{"fine", ""}},
	} {
		noSecrets(t, lab.Execute(t, keystoneregister.Module, connection.With(args)).Failed(t, "args", message).Raw, "first-pw", "second-pw")
	}
	lab.Execute(t, keystoneregister.Module, connection.With(services(sound))).Failed(t, "validate", "give endpoint_region or region_name")
	lab.Execute(t, keystoneregister.Module, connection.With(services(sound.With(lab.Args{"enabled": false})))).Unchanged(t)
	lab.Execute(t, novaservicewait.Module, connection.With(lab.Args{"hosts": "a", "binary": "cinder-volume"})).Failed(t, "args", "nova cannot list")
	lab.Execute(t, novaservicewait.Module, connection.With(lab.Args{"hosts": []string{"a", ""}})).Failed(t, "args", "hosts[1] is empty")
}

func TestKeystoneThatIgnoresItsOwnMarker(t *testing.T) {
	t.Parallel()
	connection := openstacklab.StandIn(t, func(w http.ResponseWriter, r *http.Request) {
		endpoint := func(face string) lab.Args {
			return lab.Args{"id": face, "service_id": "1", "interface": face, "region_id": "R", "url": "http://127.0.0.1:1/out"}
		}
		reply := lab.Args{"endpoints": []lab.Args{endpoint("admin")}, "truncated": true, "links": lab.Args{"next": "/v3/endpoints?limit=1&marker=admin"}}
		switch {
		case r.Method != http.MethodGet:
			t.Errorf("unexpected %s %s", r.Method, r.URL)
		case r.URL.Path == "/v3/services":
			reply = lab.Args{"services": []lab.Args{{"id": "1", "name": "n", "type": "t"}}}
		case r.URL.Query().Has("interface"):
			reply = lab.Args{"endpoints": []lab.Args{endpoint(r.URL.Query().Get("interface"))}}
		}
		_, _ = io.WriteString(w, lab.JSON(t, reply))
	})
	wanted := services(lab.Args{"name": "n", "type": "t", "endpoints": []lab.Args{{"interface": "public", "url": "http://127.0.0.1:1/out"}}})
	lab.Execute(t, keystoneregister.Module, connection.With(wanted, lab.Args{"endpoint_region": "R"})).Unchanged(t)
}

// Keystone dates a revocation in whole seconds, so it also covers the tokens of the rest of that second.
func TestATokenFromTheSecondOfARevocationIsReplaced(t *testing.T) {
	t.Parallel()
	firstRequest := sync.OnceValue(time.Now)
	connection := openstacklab.StandIn(t, func(w http.ResponseWriter, _ *http.Request) {
		if time.Since(firstRequest()) < time.Second {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = io.WriteString(w, `{"services": [{"host": "h", "binary": "nova-compute"}]}`)
	})
	lab.Execute(t, novaservicewait.Module, connection.With(lab.Args{"hosts": "h"})).Unchanged(t)
}

func TestAServiceThatRefusesEveryTokenEndsTheTask(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	connection := openstacklab.StandIn(t, func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusUnauthorized)
	})
	lab.Execute(t, novaservicewait.Module, connection.With(lab.Args{"hosts": "h"})).
		Failed(t, "wait", "401", "just issued").Expect(t, lab.Args{"diagnosis.cause": "unauthorized"})
	equal(t, "requests", requests.Load(), 2)
}
