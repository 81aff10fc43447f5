package strict

import (
	"path"
	"slices"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

func init() {
	addMethod("SearchDatastore_Task", method{reads: true, needs: searchingNeedsAPrivilege, perform: searchesShowADisksCapacity})
}

// searched is the folder that a search names, and its datastore if the browser has that.
func (c *call) searched() (folder object.DatastorePath, datastore *simulator.Datastore) {
	folder.FromString(c.request.(*types.SearchDatastore_Task).DatastorePath)
	datastore, _ = c.registry.FindByName(folder.Datastore, refsAt(c.registry.Get(c.this), "datastore")).(*simulator.Datastore)
	return folder, datastore
}

// searchingNeedsAPrivilege on the datastore. API, SearchDatastore_Task.
func searchingNeedsAPrivilege(c *call) []need {
	if _, datastore := c.searched(); datastore != nil {
		return []need{{datastore.Self, "Datastore.Browse"}}
	}
	return nil
}

// searchesShowADisksCapacity, which the simulator leaves out. API, VmDiskFileInfo.capacityKb.
func searchesShowADisksCapacity(c *call) (any, *refusal) {
	c.writing.Lock()
	defer c.writing.Unlock()
	reply := c.simulate(c.this, c.request)
	if reply.Fault() != nil {
		return reply, nil
	}
	task := returned(reply).Interface().(Ref)
	found, _ := c.Await(task).Result.(types.HostDatastoreBrowserSearchResults)
	folder, datastore := c.searched()
	for _, file := range found.File {
		if info, isDisk := file.(*types.VmDiskFileInfo); isDisk {
			name := object.DatastorePath{Datastore: folder.Datastore, Path: path.Join(folder.Path, info.Path)}
			if known := c.diskInFile(datastore.Self, name.String()); known != nil {
				info.CapacityKb = known.CapacityInKB
			}
		}
	}
	return reply, nil
}

// diskInFile is what the server knows of a disk's file, from a VM that has it or had it. It is nil for any other file.
func (c *call) diskInFile(near Ref, name string) *types.VirtualDisk {
	name = stateOf[folderIDs](c.Layer).byID(name)
	for _, ref := range refsAt(c.inDatacenter(near, "datastore", datastoreIn(name)), "vm") {
		vm := c.vm(ref)
		if vm == nil || vm.Config == nil {
			continue
		}
		devices := vm.Config.Hardware.Device
		if i := slices.IndexFunc(devices, func(device types.BaseVirtualDevice) bool {
			disk, isDisk := device.(*types.VirtualDisk)
			return isDisk && backingText(disk, "FileName") == name
		}); i >= 0 {
			return devices[i].(*types.VirtualDisk)
		}
	}
	return c.storage().detached[name]
}
