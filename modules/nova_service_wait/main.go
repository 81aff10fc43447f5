// Command nova_service_wait is the Ansible module of that name.
package main

import (
	"os"

	"settle/pkg/ansible"
	"settle/pkg/novawait"
)

func main() { ansible.Main(novawait.Module, os.Args[1:]) }
