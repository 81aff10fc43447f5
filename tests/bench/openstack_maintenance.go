package main

import (
	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

func init() {
	scales = append(scales,
		Scale{Name: "openstack_host_wait, 2,000 hosts with every check (stand-in)", Module: "openstack_host_wait", Start: func(t lab.T) lab.Args {
			model := openstacklab.NewModel(t, 2000)
			return model.Connection.With(lab.Args{
				"hosts": model.Hosts, "enabled": true, "availability_zone": "nova", "neutron_agents": "neutron-openvswitch-agent", "cinder_volume": true,
				"poll_interval": 0.01,
			})
		}},
		Scale{Name: "nova_compute_drain, the plan for 500 servers (stand-in)", Module: "nova_compute_drain", Plans: true, Start: func(t lab.T) lab.Args {
			model := openstacklab.NewModel(t, 2000)
			model.AddServers(400, "ACTIVE")
			model.AddServers(100, "SHUTOFF")
			return model.Connection.With(lab.CheckMode, lab.Args{"host": model.Hosts[0]})
		}},
	)
}
