// Command openstack runs the OpenStack example playbooks against a real Keystone and nova on loopback.
package main

import (
	"fmt"
	"path/filepath"

	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

const inventory = `
all:
  vars:
    ansible_connection: local
    ansible_python_interpreter: ` + openstacklab.Python + `
  children:
    nova-conductor:
      hosts: {control1: }
    compute:
      hosts: {compute1: , compute2: }
`

func main() {
	lab.Run(func(t lab.T) {
		fmt.Println("== Starting Keystone, placement, and nova's API, conductor and scheduler")
		nova := openstacklab.StartCloud(t, openstacklab.StartKeystone(t))
		clouds := lab.JSON(t, lab.Args{"clouds": lab.Args{"demo": nova.Connection()}})
		env := []string{"OS_CLIENT_CONFIG_FILE=" + lab.WriteFile(t, filepath.Join(t.TempDir(), "clouds.yaml"), clouds), "ANSIBLE_DISPLAY_SKIPPED_HOSTS=false"}

		lab.Demonstrate(t, lab.Playbook{
			Path: "settle.infra.openstack_image_service", Flags: []string{"--diff"}, Env: env,
			Vars: lab.Args{"cloud": "demo", "image_url": "http://127.0.0.1:9292", "image_password": "demo-image-password"},
		}, nil)

		fmt.Println("== Starting two compute managers on the fake driver")
		nova.StartHost(t, "compute1")
		nova.StartHost(t, "compute2")
		lab.Demonstrate(t, lab.Playbook{
			Path: "settle.infra.openstack_compute_hosts", Inventory: inventory, Env: env,
			Vars: lab.Args{
				"cloud": "demo", "nova_compute_registration_host": "{{ inventory_hostname }}",
				"nova_compute_registration_manage_command": nova.Manage(), "nova_compute_registration_become": false,
			},
		}, nil)
		fmt.Println("== Mapped to the cell:", nova.Mapped(t, ""))

		fmt.Println("== Booting a running and a stopped server on compute1")
		web, batch := nova.Boot(t, "web", "nova", "compute1"), nova.Boot(t, "batch", "nova", "compute1")
		nova.Act(t, batch, lab.Args{"os-stop": nil}, "SHUTOFF")
		lab.Demonstrate(t, lab.Playbook{
			Path: "settle.infra.openstack_drain_host", Flags: []string{"--diff"}, Env: env, Vars: lab.Args{"cloud": "demo", "host": "compute1"},
		}, nil)
		fmt.Printf("== web is %s, and batch is %s\n", nova.Where(t, web), nova.Where(t, batch))
	})
}
