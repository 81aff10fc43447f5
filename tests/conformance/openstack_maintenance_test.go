package conformance

import (
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

// maintenanceCase gives each trial a model of a cloud with two hosts, since a real migration costs a second or more.
// prepare sets the first host up, and returns the task's options.
func maintenanceCase(module, name string, prepare func(model *openstacklab.Model, host string) lab.Args) Case {
	return Case{Module: module, Name: name, IsWrite: isOpenStackWrite, ViaProxy: openstackViaProxy, AtOnce: 16, Prepare: func(t *testing.T, proxy *lab.Proxy) Trial {
		model := openstacklab.NewModel(t, 2)
		return Trial{
			Args:    model.Through(t, proxy).With(prepare(model, model.Hosts[0])),
			Secrets: []string{openstacklab.Password, "stand-in-token"},
			State:   model.State,
		}
	}}
}

func init() {
	join(
		maintenanceCase("nova_compute_drain", "migrate and confirm", func(model *openstacklab.Model, host string) lab.Args {
			model.AddServers(1, "SHUTOFF")
			return lab.Args{"host": host, "poll_interval": 0.02}
		}),
		maintenanceCase("nova_compute_service", "remove", func(model *openstacklab.Model, host string) lab.Args {
			model.SwitchOff()
			return lab.Args{"host": host, "state": "absent"}
		}),
		maintenanceCase("openstack_host_wait", "ready", func(_ *openstacklab.Model, host string) lab.Args {
			return lab.Args{"hosts": host, "poll_interval": 0.02}
		}),
	)
	joinWaits(
		Wait{
			Cause: "still_draining", Lost: "api_unavailable", Logged: "running",
			Case: maintenanceCase("nova_compute_drain", "a migration", func(model *openstacklab.Model, host string) lab.Args {
				model.AddStuckServer()
				return lab.Args{"host": host, "poll_interval": 0.5, "wait_timeout": waitLimit.Seconds()}
			}),
		},
		Wait{
			Cause: "hosts_not_ready", Lost: "api_unavailable",
			Case: maintenanceCase("openstack_host_wait", "a silent host", func(model *openstacklab.Model, host string) lab.Args {
				model.SwitchOff()
				return lab.Args{"hosts": host, "poll_interval": 0.5, "wait_timeout": waitLimit.Seconds()}
			}),
		},
	)
}
