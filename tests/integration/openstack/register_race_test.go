package openstack_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"settle/modules/keystone_register"
	"settle/tests/lab"
)

func everything(name string) lab.Args {
	return services(service(name, "http://127.0.0.1:1")).With(
		users(lab.Args{"user": name, "password": "racing-pw", "project": name, "role": name}), lab.Args{"endpoint_region": name})
}

func expectOneOfEverything(t *testing.T, name string) {
	t.Helper()
	equal(t, "endpoints", endpoints(t, name), []string{name + " internal http://127.0.0.1:1/in", name + " public http://127.0.0.1:1/out"})
	equal(t, "grants", grants(t, name), 1)
	runRegister(t, everything(name)).Unchanged(t).Expect(t, lab.Args{"warnings": nil})
}

func creates(collection string) func(lab.Request) bool {
	return func(r lab.Request) bool {
		return r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, collection)
	}
}

// The rival has finished, and will never give way, by the time that this run's create arrives.
func TestARivalRunsBetweenTheReadAndTheCreate(t *testing.T) {
	t.Parallel()
	for _, collection := range []string{"services", "regions", "endpoints", "users"} {
		t.Run(collection, func(t *testing.T) {
			t.Parallel()
			k, proxy, name := keystone(t), lab.NewProxy(t), "overtaken-"+collection
			connection := k.Through(t, proxy)
			var once sync.Once
			var rival lab.Result
			proxy.Reset(func(r lab.Request) lab.Fault {
				if creates(collection)(r) {
					once.Do(func() { rival = runRegister(t, everything(name)) })
				}
				return lab.Pass
			})
			runRegister(t, connection, everything(name)).Expect(t, lab.Args{"failed": false})
			once.Do(func() { t.Fatal("the rival never ran") })
			rival.Changed(t).Expect(t, lab.Args{`ops.#(op=="delete_duplicate")`: nil, "services.0.id": k.ID(t, "services?type="+name)})
			expectOneOfEverything(t, name)
		})
	}
}

func TestRunsThatAllCreateAtOnce(t *testing.T) {
	t.Parallel()
	const runs = 4
	k, proxy := keystone(t), lab.NewProxy(t)
	args := k.Through(t, proxy).With(everything("crowded"))
	together := make(chan struct{})
	release := sync.OnceFunc(func() { close(together) })
	proxy.Reset(func(r lab.Request) lab.Fault {
		if creates("services")(r) {
			if count(proxy, creates("services")) >= runs {
				release()
			}
			<-together
		}
		return lab.Pass
	})
	var results []func() lab.Result
	for range runs {
		results = append(results, lab.Background(t, keystoneregister.Module, args))
	}
	for _, result := range results {
		result().Changed(t)
	}
	expectOneOfEverything(t, "crowded")
}
