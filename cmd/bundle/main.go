// Command bundle is every module in one executable: bundle MODULE [ARGS_FILE].
// The launcher starts it with --worker to run many tasks, and a plugin with its reader's name in place of a module's.
package main

import (
	"fmt"
	"os"

	"settle/cmd/bundle/catalog"
	"settle/modules/k8s_lookup"
	"settle/modules/vmware_vm_inventory"
	"settle/pkg/ansible"
	"settle/pkg/ansible/worker"
)

func main() {
	if len(os.Args) > 1 && os.Args[1] == "--worker" {
		if err := worker.Serve(catalog.All(), os.Args[2:]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(2)
		}
		return
	}
	for _, reader := range []ansible.Module{k8slookup.Reader, vmwarevminventory.Reader} {
		if len(os.Args) > 1 && os.Args[1] == reader.Name {
			ansible.Main(reader, os.Args[2:])
			return
		}
	}
	if len(os.Args) > 1 {
		if module, found := catalog.Find(os.Args[1]); found {
			ansible.Main(module, os.Args[2:])
			return
		}
	}
	fmt.Fprint(os.Stderr, "Usage: bundle MODULE [ARGS_FILE]\n\nModules:\n")
	for _, module := range catalog.All() {
		fmt.Fprintf(os.Stderr, "  %-20s %s\n", module.Name, module.Summary)
	}
	os.Exit(2)
}
