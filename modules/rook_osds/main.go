// The rook_osds module as an executable of its own.
package main

import (
	"os"

	"settle/pkg/ansible"
	"settle/pkg/rook/osds"
)

func main() { ansible.Main(osds.Module, os.Args[1:]) }
