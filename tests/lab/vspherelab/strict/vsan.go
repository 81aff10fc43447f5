package strict

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

func init() {
	addMethod("ConvertNamespacePathToUuidPath", method{reads: true, perform: convertFolder})
}

// folderIDs has the ids of top folders by their names, under the name of their datastore. The lock for writing guards it.
type folderIDs map[string]map[string]string

// NameFolder makes a datastore's top folder one of vSAN, which answers to its name and to its id. The folder is made
// if it is missing. A VM that has a file there shows it by the id from its next change on.
func (l *Layer) NameFolder(datastore Ref, name, id string) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	stored, ids := l.registry.Get(datastore).(*simulator.Datastore), stateOf[folderIDs](l)
	if *ids == nil {
		*ids = folderIDs{}
	}
	if (*ids)[stored.Name] == nil {
		(*ids)[stored.Name] = map[string]string{}
	}
	(*ids)[stored.Name][name] = id
	if err := os.MkdirAll(filepath.Join(stored.Summary.Url, name), 0o700); err != nil {
		return err
	}
	return os.Symlink(name, filepath.Join(stored.Summary.Url, id))
}

// foldersComeBackByID, whatever name a request gave them. A recorded vCenter.
func (c *call) foldersComeBackByID(vm *simulator.VirtualMachine) {
	ids := *stateOf[folderIDs](c.Layer)
	if ids == nil {
		return
	}
	devices := deepCopy(vm.Config.Hardware.Device)
	for _, device := range devices {
		if backing, ok := device.GetVirtualDevice().Backing.(types.BaseVirtualDeviceFileBackingInfo); ok {
			file := backing.GetVirtualDeviceFileBackingInfo()
			file.FileName = ids.byID(file.FileName)
			c.vmsListTheDatastoresOfTheirFiles(vm, datastoreIn(file.FileName))
		}
	}
	c.set(vm, "config.hardware.device", devices)
	c.set(vm, "config.files.vmPathName", ids.byID(vm.Config.Files.VmPathName))
}

func (ids folderIDs) byID(typed string) string {
	var file object.DatastorePath
	file.FromString(typed)
	folder, rest, _ := strings.Cut(strings.TrimPrefix(file.Path, "/"), "/")
	if id, named := ids[file.Datastore][folder]; named {
		file.Path = id + "/" + rest
		return file.String()
	}
	return typed
}

// vmsListTheDatastoresOfTheirFiles, an image's too. API, VirtualMachine.datastore.
func (c *call) vmsListTheDatastoresOfTheirFiles(vm *simulator.VirtualMachine, name string) {
	if datastore := c.inDatacenter(vm.Self, "datastore", name); datastore != nil {
		c.registry.AddReference(c.ctx, vm, &vm.Datastore, datastore.Reference())
	}
}

// convertFolder puts the id in a URL in place of the top folder's name. API, ConvertNamespacePathToUuidPath and its faults.
func convertFolder(c *call) (any, *refusal) {
	request := c.request.(*types.ConvertNamespacePathToUuidPath)
	if request.Datacenter == nil && !c.registry.IsESX() {
		return nil, invalidArgument("datacenter")
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	for _, entity := range c.registry.All("Datastore") {
		datastore := entity.(*simulator.Datastore)
		top := strings.TrimSuffix(datastore.Summary.Url, "/") + "/"
		within, found := strings.CutPrefix(request.NamespaceUrl, top)
		if !found {
			continue
		}
		ids := (*stateOf[folderIDs](c.Layer))[datastore.Name]
		if ids == nil && datastore.Summary.Type != "vsan" {
			return nil, refuse(&types.InvalidDatastore{Name: datastore.Name}, "Invalid datastore '%s'.", datastore.Name)
		}
		if folder, _, _ := strings.Cut(within, "/"); ids[folder] != "" {
			return top + ids[folder] + strings.TrimPrefix(within, folder), nil
		}
	}
	url := request.NamespaceUrl
	return nil, refuse(&types.InvalidDatastorePath{DatastorePath: url}, "Invalid datastore path '%s'.", url)
}
