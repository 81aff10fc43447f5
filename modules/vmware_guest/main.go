// Command vmware_guest is the Ansible module of that name.
package main

import (
	"os"

	"settle/pkg/ansible"
	"settle/pkg/guest"
)

func main() { ansible.Main(guest.Module, os.Args[1:]) }
