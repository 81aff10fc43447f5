package vmwaredeployovf

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_deploy_ovf/appliance"
	"settle/pkg/ansible"
	"settle/pkg/plan"
	"settle/pkg/runlog"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/needs"
	"settle/pkg/vsphere/vm/vmread"
)

const opImport = "import"

// deploy checks all that it can of the image and of the VM's place, and then imports it.
func (j *job) deploy(ctx context.Context) error {
	source, closeSource, err := sourceOf(j.want)
	if err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	defer closeSource()
	runlog.State(ctx, "reading the image")
	image, err := appliance.Load(ctx, source, j.want.VerifyChecksums)
	if j.want.URL == "" && errors.Is(err, fs.ErrNotExist) {
		return j.predictVM(j.want.Subject(), err)
	}
	if err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	defer image.Close()
	j.adopt(image)

	found, noFolder := j.withStandInFolder()
	var plan importPlan
	scope := needs.Scope{Networks: len(image.Networks) > 0, VMName: j.want.Subject()}
	err = needs.Meet(ctx, j.session, j.found.Server, scope, func() change.Needs {
		plan = planImport(j.want, image.Descriptor, found)
		return plan.Needs
	})
	if err != nil {
		return err
	}
	if err := j.accept(plan.Set); err != nil {
		return err
	}
	j.run.Step(ansible.OpValidate)
	spec, items, err := j.importSpec(ctx, plan)
	if err != nil {
		return err
	}
	name := vsphere.Unescape(spec.ConfigSpec.Name)
	if j.want.Name == "" && noFolder == nil {
		if err := j.weighNamesake(ctx, name, plan.place.Folder); err != nil || j.found.VM != nil {
			return err
		}
	}
	transfer := &transfer{job: j, request: importRequest(j.want, plan.place, spec)}
	for _, item := range items {
		file, err := image.Find(ctx, item.Path, item.CompressionMethod, item.ChunkSize > 0)
		if err != nil {
			return err
		}
		if file.Unlisted {
			j.run.Warn("The image's manifest has no checksum of %s.", item.Path)
		}
		transfer.uploads = append(transfer.uploads, upload{item, file})
	}
	if noFolder != nil {
		return j.predictVM(name, noFolder)
	}
	return j.makeVM(ctx, plan.newVM(j.want, j.found.Inventory, vsphere.Escape(name)), name, transfer)
}

// adopt takes from an image what the rest of the task must know of it.
func (j *job) adopt(image *appliance.Image) {
	want := *j.want
	want.Properties = image.VApp.Complete(want.Properties)
	j.image, j.want = image, &want
	j.maskSecrets()
	if image.VApp.HadResources {
		j.run.Warn("The image's VM is deployed without its vApp, so the vApp's reservations and limits do not apply.")
	}
}

// withStandInFolder lets check mode validate the rest in the datacenter's top folder, if the VM's own does not exist yet.
func (j *job) withStandInFolder() (found vm.Found, missing error) {
	found = j.found
	if !j.run.CheckMode || !vm.FolderIsMissing(&found.Identity, found.Inventory) {
		return found, nil
	}
	_, problem := vm.NewVMFolder(&found.Identity, found.Inventory)
	found.Identity.Folder = nil
	return found, errors.New("folder " + problem)
}

// predictVM ends an import that lacks something. In check mode an earlier task may make that.
func (j *job) predictVM(name string, missing error) error {
	differences := plan.Creation(map[string]any{"name": name})
	j.imported, j.plannedName = []change.Write{{Op: opImport, Target: name, Differences: differences}}, name
	return ansible.Fail(ansible.OpValidate, j.run.Predict(opImport, name, missing))
}

func (j *job) makeVM(ctx context.Context, write change.Write, name string, transfer *transfer) (err error) {
	j.run.SetDiff(plan.Diff(write.Differences...))
	if err := j.run.Apply(ctx, ansible.Write{Op: write.Op, Target: write.Target, Do: transfer.do, Verify: transfer.verify}); err != nil {
		return fmt.Errorf("cannot import %s: %w", write.Target, err)
	}
	j.imported, j.plannedName = []change.Write{write}, name
	if j.run.CheckMode {
		return nil
	}
	j.run.Step(ansible.OpLookup)
	if j.found.VM, err = vmread.One(ctx, j.session, j.found.Inventory, transfer.machine); err != nil {
		return fmt.Errorf("the VM was imported, but cannot be read; run the task again to finish it: %w", err)
	}
	return nil
}

// importSpec has vSphere judge the descriptor, and turn it into a VM's configuration. It changes nothing.
func (j *job) importSpec(ctx context.Context, plan importPlan) (*types.VirtualMachineImportSpec, []types.OvfFileItem, error) {
	made, err := vsphere.Read[types.OvfCreateImportSpecResult](ctx, j.session, &types.CreateImportSpec{
		This: *j.session.Content.OvfManager, OvfDescriptor: j.image.Text,
		ResourcePool: plan.place.Pool.Ref, Datastore: plan.place.Datastore.Ref, Cisp: &plan.params,
	})
	if err != nil {
		return nil, nil, fmt.Errorf("vSphere cannot check the image: %w", err)
	}
	var set change.Set
	for _, fault := range made.Error {
		set.Refuse("", "vSphere refuses the image: %v", j.session.FaultOf(fault))
	}
	for _, fault := range made.Warning {
		if j.want.FailOnSpecWarnings {
			set.Refuse("fail_on_spec_warnings", "is given, and vSphere warns: %v", j.session.FaultOf(fault))
		} else {
			set.Warn("vSphere warns of the image: %v.", j.session.FaultOf(fault))
		}
	}
	spec, isVM := made.ImportSpec.(*types.VirtualMachineImportSpec)
	if !isVM && len(set.Problems) == 0 {
		set.Refuse("", "vSphere does not read the image as a single VM")
	}
	return spec, made.FileItem, j.accept(set)
}

// weighNamesake looks for a VM of the name that the image gives. If that is the one meant, it becomes the task's VM.
func (j *job) weighNamesake(ctx context.Context, name string, folder *inventory.Entity) error {
	if !j.want.AllowDuplicates {
		found, err := j.find(ctx, name)
		if found.VM != nil {
			j.found = found
		}
		return err
	}
	if !j.found.VCenter {
		return nil
	}
	other, err := inventory.Child(ctx, j.session, folder.Ref, vsphere.Escape(name))
	if err != nil || other == nil {
		return err
	}
	return fmt.Errorf("the image names its VM %s, which is taken in %s. Give name, or allow_duplicates: false to keep the VM that is there",
		name, j.found.Inventory.Path(folder))
}
