package vspherelab

import (
	"os"
	"path/filepath"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25"

	"settle/tests/lab"
)

// RecordedDatacenter is the only datacenter of the recording.
const RecordedDatacenter = "SDDC-Datacenter"

// StartRecorded serves the recorded inventory of a real vCenter 8.0.1, behind the same rules as Start.
// Each datastore is an empty local folder, so no VM's files exist.
func StartRecorded(t lab.T) *Server {
	t.Helper()
	dir, model := withSettings(t, filepath.Join(lab.Recordings(t, "vsphere"), "vcenter-8.0.1")), simulator.VPX()
	server := serve(t, model, Options{WholeSpecs: true}, func() error {
		if err := model.Load(dir); err != nil {
			return err
		}
		addMissingManagers(model)
		return nil
	})
	server.RestoreRecordedRoles(t)
	return server
}

// withSettings gives a folder of links to a recording's files, and an empty manager of settings that loads second.
// Without one, the simulator makes its datastores in the working directory.
func withSettings(t lab.T, recording string) string {
	t.Helper()
	files, err := os.ReadDir(recording)
	lab.Must(t, err)
	dir := t.TempDir()
	for _, file := range files {
		lab.Must(t, os.Symlink(filepath.Join(recording, file.Name()), filepath.Join(dir, file.Name())))
	}
	lab.WriteFile(t, filepath.Join(dir, "0001-OptionManager.xml"),
		`<ObjectContent><obj type="OptionManager">VpxSettings</obj></ObjectContent>`)
	return dir
}

// addMissingManagers makes those that the recording leaves out and the simulator needs, such as the one of events.
func addMissingManagers(model *simulator.Model) {
	registry := model.Map()
	instance := registry.Get(vim25.ServiceInstance).(*simulator.ServiceInstance)
	root := registry.Get(instance.Content.RootFolder).(*simulator.Folder)
	model.ServiceContent = instance.Content
	simulator.NewServiceInstance(model.Service.Context, instance.Content, root.Folder)
	// That call replaces these two as well.
	registry.Put(instance)
	registry.Put(root)
}
