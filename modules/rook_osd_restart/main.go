// The rook_osd_restart module as an executable of its own.
package main

import (
	"os"

	"settle/pkg/ansible"
	"settle/pkg/rook/restart"
)

func main() { ansible.Main(restart.Module, os.Args[1:]) }
