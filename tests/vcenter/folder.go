package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/vmlife"
)

// testFolder is the folder that the test made.
type testFolder struct {
	*object.Folder
	// ownNames are those of the lifecycle's VMs. Nothing else is destroyed.
	ownNames []string
	removal  sync.Once
}

// makeFolder refuses a folder that exists, since the test must own all that it destroys.
func makeFolder(t lab.T, site vmlife.Site, steps []vmlife.Step) *testFolder {
	ctx, index := context.Background(), object.NewSearchIndex(site.Client)
	if !site.Client.IsVC() {
		t.Fatalf("VMWARE_HOST is a standalone host, which has no folders to confine the test to. Nothing was done.")
	}
	existing, err := index.FindByInventoryPath(ctx, site.Folder)
	lab.Must(t, err)
	if existing != nil {
		t.Fatalf("VMWARE_TEST_FOLDER: %s exists. Name a new folder, which the test will make and remove. Nothing was done.", site.Folder)
	}
	above, err := index.FindByInventoryPath(ctx, path.Dir(site.Folder))
	lab.Must(t, err)
	parent, isFolder := above.(*object.Folder)
	var kind mo.Folder
	if isFolder {
		lab.Must(t, parent.Properties(ctx, parent.Reference(), []string{"childType"}, &kind))
	}
	if !slices.Contains(kind.ChildType, "VirtualMachine") {
		t.Fatalf("VMWARE_TEST_FOLDER: %s is not a folder for VMs. Give a whole path, such as /DC1/vm/settle-test. Nothing was done.", path.Dir(site.Folder))
	}
	made, err := parent.CreateFolder(ctx, path.Base(site.Folder))
	lab.Must(t, err)
	made.InventoryPath = site.Folder
	folder := &testFolder{Folder: made}
	for _, step := range steps {
		folder.ownNames = append(folder.ownNames, vmlife.StoredName(step.VM))
	}
	t.Cleanup(func() {
		if err := folder.remove(); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
	})
	return folder
}

// remove acts only the first time that it is called.
func (f *testFolder) remove() (err error) {
	f.removal.Do(func() { err = f.destroy(context.Background()) })
	if err != nil {
		return fmt.Errorf("%s is left behind: %w", f.InventoryPath, err)
	}
	return nil
}

func (f *testFolder) destroy(ctx context.Context) error {
	children, err := f.Children(ctx)
	problems := []error{err}
	for _, child := range children {
		problems = append(problems, f.destroyOwn(ctx, child.Reference()))
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}
	return finish(f.Destroy(ctx))
}

func (f *testFolder) destroyOwn(ctx context.Context, child types.ManagedObjectReference) error {
	vm := object.NewVirtualMachine(f.Client(), child)
	name, err := vm.ObjectName(ctx)
	if err != nil {
		return err
	}
	if child.Type != "VirtualMachine" || !slices.Contains(f.ownNames, name) {
		return fmt.Errorf("the test did not make %s", name)
	}
	// This fails for a VM that is off already. For any other, the destroy then fails too.
	_ = finish(vm.PowerOff(ctx))
	return finish(vm.Destroy(ctx))
}

func finish(task *object.Task, err error) error {
	if err != nil {
		return err
	}
	return task.Wait(context.Background())
}
