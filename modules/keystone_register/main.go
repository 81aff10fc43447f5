// Command keystone_register is the Ansible module of that name.
package main

import (
	"os"

	"settle/pkg/ansible"
	"settle/pkg/keystoneregister"
)

func main() { ansible.Main(keystoneregister.Module, os.Args[1:]) }
