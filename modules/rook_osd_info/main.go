// The rook_osd_info module as an executable of its own.
package main

import (
	"os"

	"settle/pkg/ansible"
	"settle/pkg/rook/info"
)

func main() { ansible.Main(info.Module, os.Args[1:]) }
