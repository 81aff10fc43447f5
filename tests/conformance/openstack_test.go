package conformance

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

var (
	// The lab's Keystone serves one request at a time, so trials take turns on two.
	keystones    = []func(lab.T) *openstacklab.Keystone{lab.Shared(openstacklab.StartKeystone), lab.Shared(openstacklab.StartKeystone)}
	keystoneTurn atomic.Uint32
	sharedNova   = lab.Shared(func(t lab.T) *openstacklab.Nova {
		return openstacklab.StartNova(t, keystones[0](t), openstacklab.Cell{Hosts: []string{"compute1", "compute2"}})
	})
)

// Every Fernet token starts alike.
var openstackSecrets = []string{openstacklab.Password, "gAAAAA", "service-s3cret"}

func isOpenStackWrite(request lab.Request) bool {
	return request.Method != http.MethodGet && request.URL.Path != "/v3/auth/tokens"
}

func openstackViaProxy(proxy *url.URL) (lab.Args, []string) {
	return nil, []string{"HTTPS_PROXY=" + proxy.String()}
}

func novaCase(name string, args lab.Args) Case {
	return Case{Module: "nova_service_wait", Name: name, IsWrite: isOpenStackWrite, ViaProxy: openstackViaProxy, Prepare: func(t *testing.T, proxy *lab.Proxy) Trial {
		return Trial{
			Args:    sharedNova(t).Through(t, proxy).With(args),
			Secrets: openstackSecrets,
			State:   func() string { return strings.Join(sharedNova(t).Statuses(t), ", ") },
		}
	}}
}

func init() {
	missing := novaCase("a missing host", lab.Args{"hosts": "compute9", "wait_timeout": waitLimit.Seconds()})
	joinWaits(Wait{Case: missing, Cause: "hosts_missing", Lost: "api_unavailable"})
	join(
		novaCase("registered", lab.Args{"hosts": "compute1,compute2", "poll_interval": 0.05}),
		catalogCase("create service", nil),
		catalogCase("update and delete endpoints", []string{"public", "admin"}),
		Case{Module: "keystone_register", Name: "create user", IsWrite: isOpenStackWrite, ViaProxy: openstackViaProxy, Prepare: userTrial},
	)
}

func nextKeystone(t *testing.T) *openstacklab.Keystone {
	return keystones[keystoneTurn.Add(1)%2](t)
}

// catalogCase starts from a service with those endpoints, or from none.
func catalogCase(caseName string, existing []string) Case {
	return Case{
		Module: "keystone_register", Name: caseName, IsWrite: isOpenStackWrite, ViaProxy: openstackViaProxy,
		Prepare: func(t *testing.T, proxy *lab.Proxy) Trial {
			keystone, name := nextKeystone(t), rand.Text()
			if existing != nil {
				id := keystone.Create(t, "service", lab.Args{"name": name, "type": name})
				for _, face := range existing {
					keystone.Create(t, "endpoint", lab.Args{"service_id": id, "interface": face, "region_id": openstacklab.Region, "url": "http://127.0.0.1:1"})
				}
			}
			// Every token carries the catalog, so a growing one would slow each later trial.
			t.Cleanup(func() {
				for _, service := range keystone.List(t, "services?type="+name) {
					keystone.Call(t, http.MethodDelete, "services/"+service.Get("id").Str, nil)
				}
			})
			return Trial{
				Args: keystone.Through(t, proxy).With(lab.Args{"services": []lab.Args{{
					"name": name, "type": name, "endpoints": []lab.Args{{"interface": "public", "url": "http://127.0.0.1:2"}, {"interface": "admin", "state": "absent"}},
				}}}),
				Secrets: openstackSecrets,
				State: func() string {
					var services []string
					for _, service := range keystone.List(t, "services?type="+name) {
						endpoints := keystone.Call(t, http.MethodGet, "endpoints?service_id="+service.Get("id").Str, nil)
						services = append(services, "a service with "+endpoints.Get("endpoints.#.[interface,url]").Raw)
					}
					slices.Sort(services)
					return strings.Join(services, "\n")
				},
			}
		},
	}
}

func userTrial(t *testing.T, proxy *lab.Proxy) Trial {
	keystone, name := nextKeystone(t), rand.Text()
	return Trial{
		Args:    keystone.Through(t, proxy).With(lab.Args{"users": []lab.Args{{"user": name, "password": "service-s3cret", "project": "admin", "role": "member"}}}),
		Secrets: openstackSecrets,
		State: func() string {
			users := keystone.List(t, "users?name="+name)
			if len(users) == 0 {
				return "absent"
			}
			return fmt.Sprintf("%d users, %d grants", len(users), len(keystone.List(t, "role_assignments?user.id="+users[0].Get("id").Str)))
		},
	}
}
