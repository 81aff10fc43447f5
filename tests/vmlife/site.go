package vmlife

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25"
	"sigs.k8s.io/yaml"

	"settle/modules/vmware_guest"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// Site is a server, and the place on it for the lifecycle's VMs.
type Site struct {
	// Client checks what the module did.
	Client *vim25.Client
	// Connection has the module's options for logging in.
	Connection lab.Args
	// Folder is a whole inventory path. Compute has cluster or resource_pool, or nothing on a standalone host.
	Folder, Datastore string
	Compute           lab.Args
	// Network and Template may be empty, and the steps that use them are then left out.
	Network, Template string
}

// Possible leaves out the steps that the site lacks something for, and those for a VM that it therefore never makes.
func (s Site) Possible(steps []Step) []Step {
	unmade := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(steps), func(step Step) bool {
		lacking := step.VCenter && !s.Client.IsVC() ||
			s.Network == "" && strings.Contains(step.Options, "$NETWORK") || s.Template == "" && strings.Contains(step.Options, "$TEMPLATE")
		if step.New {
			unmade[step.VM] = lacking
		}
		return lacking || unmade[step.VM]
	})
}

// Args are the module's options for a step. They confine it to the site's folder.
func (s Site) Args(t lab.T, step Step) lab.Args {
	t.Helper()
	args := s.Connection.With(lab.Args{"name": step.VM, "folder": s.Folder, "folder_match": "exact"})
	if step.New {
		args["datastore"] = s.Datastore
	}
	if step.New || step.Placed {
		args = args.With(s.Compute)
	}
	if step.Renames != "" {
		args["name"], args["moid"] = step.Renames, s.find(t, step.VM).Reference().Value
	}
	options := parse(t, step.Options)
	// The names go in after the YAML is read, so that any name stays one value.
	names := strings.NewReplacer(`"$NETWORK"`, lab.JSON(t, s.Network), `"$TEMPLATE"`, lab.JSON(t, s.Template), `"$OWN`, strings.TrimSuffix(lab.JSON(t, s.Folder), `"`))
	lab.Must(t, yaml.Unmarshal([]byte(names.Replace(lab.JSON(t, options))), &options))
	return args.With(options)
}

func parse(t lab.T, text string) (values lab.Args) {
	t.Helper()
	lab.Must(t, yaml.Unmarshal([]byte("{"+strings.ReplaceAll(text, "\t", " ")+"}"), &values))
	return values
}

// Take runs a step in check mode, for real, and once more.
func (s Site) Take(t lab.T, step Step) {
	t.Helper()
	args, before := s.Args(t, step), s.describe(t, step.VM)
	lab.Execute(t, vmwareguest.Module, args.With(lab.CheckMode)).Changed(t)
	if after := s.describe(t, step.VM); !slices.Equal(before, after) {
		t.Fatalf("check mode changed the VM from\n%v\nto\n%v", before, after)
	}
	lab.Execute(t, vmwareguest.Module, args).Changed(t)
	s.Check(t, step)
	if !step.Repeats {
		lab.Execute(t, vmwareguest.Module, args).Unchanged(t)
	}
}

// Check stops t unless the server shows what the step wants.
func (s Site) Check(t lab.T, step Step) {
	t.Helper()
	name := step.VM
	if step.Renames != "" {
		name = step.Renames
	}
	switch vm := s.find(t, name); {
	case vm == nil && step.Want != "":
		t.Fatalf("%s does not exist", name)
	case vm != nil && step.Want == "":
		t.Fatalf("%s still exists", name)
	case vm != nil:
		vspherelab.Inspect(t, vm).Read().Expect(t, parse(t, step.Want))
	}
}

func (s Site) describe(t lab.T, name string) []string {
	if vm := s.find(t, name); vm != nil {
		return vspherelab.Inspect(t, vm).Describe()
	}
	return nil
}

// find is the VM of that name in the site's folder, or nil.
func (s Site) find(t lab.T, name string) *object.VirtualMachine {
	t.Helper()
	found, err := object.NewSearchIndex(s.Client).FindByInventoryPath(context.Background(), path.Join(s.Folder, StoredName(name)))
	lab.Must(t, err)
	vm, _ := found.(*object.VirtualMachine)
	return vm
}

// StoredName is the name of one of the lifecycle's VMs as vSphere keeps it.
func StoredName(name string) string {
	return strings.ReplaceAll(name, "%", "%25")
}
