// Command vmware_guest_info is the Ansible module of that name.
package main

import (
	"os"

	"settle/pkg/ansible"
	"settle/pkg/guest"
)

func main() { ansible.Main(guest.InfoModule, os.Args[1:]) }
