// Command kubevirt_pvc is the Ansible module of that name.
package main

import (
	"os"

	"settle/pkg/ansible"
	"settle/pkg/pvc"
)

func main() { ansible.Main(pvc.Module, os.Args[1:]) }
