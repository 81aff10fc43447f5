package main

import (
	"io"
	"math/rand/v2"
	"net/http"
	"sync/atomic"
	"time"

	"settle/modules/keystone_register"
	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

func init() {
	comparisons = append(comparisons,
		Comparison{Name: "nova_service_wait", Target: 14, Start: serviceWaitTasks},
		Comparison{Name: "keystone_register", Target: 14, Start: registrationTasks},
	)
	waits = append(waits, Wait{Name: "nova_service_wait: registered, polling each second (stand-in)", Start: serviceWait})
	scales = append(scales, Scale{Name: "nova_service_wait, 10,000 services and hosts (stand-in)", Module: "nova_service_wait", Start: func(t lab.T) lab.Args {
		connection, hosts := openstacklab.ManyHosts(t, 10_000)
		return connection.With(lab.Args{"hosts": hosts})
	}})
}

func serviceWaitTasks(t lab.T) func(*lab.Proxy) Tasks {
	hosts := []string{"compute1", "compute2", "compute3"}
	nova := openstacklab.StartNova(t, openstacklab.StartKeystoneForBenchmark(t), openstacklab.Cell{Hosts: hosts})
	return func(proxy *lab.Proxy) Tasks {
		connection := nova.Connection()
		if proxy != nil {
			connection = nova.Through(t, proxy)
		}
		return Tasks{
			Ours: Task{"nova_service_wait", connection.With(lab.Args{"hosts": hosts})},
			Peer: []Task{{"openstack.cloud.compute_service_info", connection.With(lab.Args{"binary": "nova-compute"})}},
		}
	}
}

func registrationTasks(t lab.T) func(*lab.Proxy) Tasks {
	const url, password = "http://127.0.0.1:1", "glance-password"
	keystone := openstacklab.StartKeystoneForBenchmark(t)
	service := lab.Args{"name": "glance", "type": "image", "description": "OpenStack Image"}
	items := lab.Args{
		"services": []lab.Args{service.With(lab.Args{"endpoints": []lab.Args{{"interface": "internal", "url": url}, {"interface": "public", "url": url}}})},
		"users":    []lab.Args{{"user": "glance", "password": password, "project": "service", "role": "admin"}},
	}
	lab.Execute(t, keystoneregister.Module, keystone.Connection().With(items)).Changed(t)
	return func(proxy *lab.Proxy) Tasks {
		connection := keystone.Connection()
		if proxy != nil {
			connection = keystone.Through(t, proxy)
		}
		peer := func(module string, args lab.Args) Task {
			return Task{"openstack.cloud." + module, connection.With(args)}
		}
		endpoint := lab.Args{"service": "glance", "url": url, "region": openstacklab.Region}
		return Tasks{
			Ours: Task{"keystone_register", connection.With(items)},
			Peer: []Task{
				peer("catalog_service", service),
				peer("endpoint", endpoint.With(lab.Args{"endpoint_interface": "internal"})),
				peer("endpoint", endpoint.With(lab.Args{"endpoint_interface": "public"})),
				peer("project", lab.Args{"name": "service", "domain": "default"}),
				peer("identity_user", lab.Args{"name": "glance", "password": password, "default_project": "service", "domain": "default"}),
				peer("identity_role", lab.Args{"name": "admin"}),
				peer("role_assignment", lab.Args{"user": "glance", "role": "admin", "project": "service"}),
			},
		}
	}
}

// serviceWait uses a stand-in, since the moment at which a real host registers cannot be picked.
func serviceWait(t lab.T) func() time.Duration {
	var polled, registered atomic.Bool
	connection := openstacklab.StandIn(t, func(w http.ResponseWriter, _ *http.Request) {
		reply := `{"services": []}`
		if registered.Load() {
			reply = `{"services": [{"host": "compute1", "binary": "nova-compute", "status": "enabled"}]}`
		}
		polled.Store(true)
		_, _ = io.WriteString(w, reply)
	})
	return func() time.Duration {
		polled.Store(false)
		registered.Store(false)
		binary := lab.Spawn(t, "nova_service_wait", connection.With(lab.Args{"hosts": "compute1"}))
		lab.Eventually(t, "the module polls", polled.Load)
		// A host registers at any point between two polls.
		time.Sleep(rand.N(time.Second))
		registered.Store(true)
		ready := time.Now()
		result := binary.Result(t)
		delay := time.Since(ready)
		result.Unchanged(t)
		return delay
	}
}
