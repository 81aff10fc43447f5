package strict

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// The rules here are from the API's HttpNfcLease: a lease initializes, is ready, and ends in done or error. It times out
// unless it is renewed, blocks writes to its VM, and in error removes that VM. Its task runs for as long as it is held.

func init() {
	addMethod("ImportVApp", method{privilege: "VApp.Import", needs: importNeeds, check: checkImport, perform: importVApp})
	addMethod("HttpNfcLeaseProgress", method{perform: whileReady(func(_ *call, held *lease) { held.timer.Reset(held.lasts) })})
	addMethod("HttpNfcLeaseComplete", method{perform: whileReady(func(c *call, held *lease) { held.end(c, nil) })})
	addMethod("HttpNfcLeaseAbort", method{perform: abortLease})
	for _, name := range []string{"PowerOnVM_Task", "ReconfigVM_Task", "Destroy_Task", "MarkAsTemplate", "CloneVM_Task"} {
		addMethod(name, method{check: leasesBlockWrites})
	}
}

// Leasing says how the leases that follow behave.
type Leasing struct {
	// Host is in their URLs. It is * unless given. Certificate is the host's as PEM, and Thumbprint is of that.
	Host, Thumbprint, Certificate string
	// Lasts is 300 s unless given.
	Lasts time.Duration
	// Hold keeps them initializing until it is closed.
	Hold <-chan struct{}
}

// leases is guarded by mu. A lease's own fields, but for its disks, are guarded by Layer.writing.
type leases struct {
	mu      sync.Mutex
	leasing Leasing
	all     []*lease
}

type lease struct {
	mo.HttpNfcLease
	// owner is the call that took it, and ticket is in its URLs.
	owner  *call
	ticket string
	folder Ref
	lasts  time.Duration
	timer  *time.Timer
	vm     Ref
	task   *simulator.Task
	// disks has each device's upload, and is nil once the lease is over. kept is the same, for tests.
	disks, kept []*ImportedFile
}

// ImportedFile is what a lease has received for one device.
type ImportedFile struct {
	// Device is such as disk:0, cdrom:1 or nvram.
	Device string
	// Method and ContentType are those of the request. Method is empty until a whole file has come.
	Method, ContentType string
	Size                int64
	// Content has the first 8 MiB.
	Content []byte
}

func (f *ImportedFile) isDisk() bool { return strings.HasPrefix(f.Device, "disk:") }

func (f *ImportedFile) Write(piece []byte) (int, error) {
	f.Size += int64(len(piece))
	f.Content = append(f.Content, piece[:min(len(piece), 8<<20-len(f.Content))]...)
	return len(piece), nil
}

// SetLeasing applies to each later import.
func (l *Layer) SetLeasing(leasing Leasing) {
	state := stateOf[leases](l)
	state.mu.Lock()
	defer state.mu.Unlock()
	state.leasing = leasing
}

func (l *Layer) leasesWhere(wanted func(*lease) bool) []*lease {
	state := stateOf[leases](l)
	state.mu.Lock()
	defer state.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(state.all), func(held *lease) bool { return !wanted(held) })
}

// Imported lists the files that a VM was imported with.
func (l *Layer) Imported(vm Ref) (files []ImportedFile) {
	l.writing.Lock()
	defer l.writing.Unlock()
	l.leasesWhere(func(held *lease) bool {
		for _, file := range held.kept {
			if held.vm == vm {
				files = append(files, *file)
			}
		}
		return false
	})
	return files
}

// ExpireLeases times out the leases of the imports into a folder, and says how many were held.
func (l *Layer) ExpireLeases(folder Ref) (count int) {
	for _, held := range l.leasesWhere(func(held *lease) bool { return held.folder == folder }) {
		if held.expire() {
			count++
		}
	}
	return count
}

// asCreation is the call that would make the import's VM, so that the rules of a new VM apply.
func (c *call) asCreation() (*call, *types.CreateVM_Task) {
	request := c.request.(*types.ImportVApp)
	create := &types.CreateVM_Task{Config: request.Spec.(*types.VirtualMachineImportSpec).ConfigSpec, Pool: c.this, Host: request.Host}
	creation := *c
	creation.method, creation.request = "CreateVM_Task", create
	if c.this.Type == "VirtualApp" {
		create.This = refsAt(c.registry.Get(c.this), "parentFolder")[0]
		creation.method, creation.request = "CreateChildVM_Task", &types.CreateChildVM_Task{This: c.this, Config: create.Config, Host: create.Host}
	} else if request.Folder != nil {
		create.This, creation.this = *request.Folder, *request.Folder
	}
	return &creation, create
}

// importNeeds: pyVmomi, ImportVApp's folder; API, the privileges of a config spec at creation.
func importNeeds(c *call) []need {
	creation, create := c.asCreation()
	return append(creation.edit().fieldsNeedTheirPrivileges(), need{create.This, "VApp.Import"})
}

// checkImport: a vApp takes no folder and any other pool needs one. API, ImportVApp.
func checkImport(c *call) *refusal {
	if (c.request.(*types.ImportVApp).Folder == nil) != (c.this.Type == "VirtualApp") {
		return invalidArgument("folder")
	}
	creation, _ := c.asCreation()
	return firstRefusal(creation, percentSignsAreEscaped, checkPlacement)
}

func importVApp(c *call) (any, *refusal) {
	creation, create := c.asCreation()
	state := stateOf[leases](c.Layer)
	state.mu.Lock()
	defer state.mu.Unlock()
	leasing := state.leasing
	held := &lease{owner: creation, ticket: rand.Text(), folder: create.This, lasts: cmp.Or(leasing.Lasts, 300*time.Second)}
	held.Self.Type, held.State = "HttpNfcLease", types.HttpNfcLeaseStateInitializing
	held.timer = time.AfterFunc(time.Hour, func() { held.expire() })
	c.ctx.Session.Put(held)
	state.all = append(state.all, held)
	if leasing.Hold == nil {
		c.countUnfinished(1)
	}
	go func() {
		if leasing.Hold == nil {
			defer c.countUnfinished(-1)
		} else {
			<-leasing.Hold
		}
		held.initialize(create, leasing)
	}()
	return held.Self, nil
}

func (held *lease) initialize(create *types.CreateVM_Task, leasing Leasing) {
	c := held.owner
	c.writing.Lock()
	defer c.writing.Unlock()
	if held.State != types.HttpNfcLeaseStateInitializing {
		return
	}
	urls := held.prepareDevices(create.Config, leasing)
	refused := hiddenPropertiesKeepTheirDefaults(create.Config)
	var made any
	// No reader may see the VM without its task.
	defer c.registry.AcquireLock(c.ctx, create.This)()
	if refused == nil {
		made, refused = c.create(create.This, create.Config)
	}
	if refused != nil {
		held.end(c, refused)
		return
	}
	held.vm = made.(Ref)
	importer := *c
	importer.this, importer.method = held.vm, "ImportVAppLRO"
	held.task = importer.startTask()
	// Reports: that is the task's id in vCenter's list of tasks.
	c.set(held.task, "info.descriptionId", "ResourcePool.ImportVAppLRO")
	held.timer.Reset(held.lasts)
	c.registry.AtomicUpdate(c.ctx, held, []types.PropertyChange{
		{Name: "state", Val: types.HttpNfcLeaseStateReady},
		{Name: "info", Val: &types.HttpNfcLeaseInfo{Lease: held.Self, Entity: held.vm, DeviceUrl: urls, LeaseTimeout: int32(held.lasts.Seconds())}},
	})
}

// prepareDevices gives each disk, image and firmware file a URL, under the key that CreateImportSpec gives its file.
func (held *lease) prepareDevices(spec types.VirtualMachineConfigSpec, leasing Leasing) (urls []types.HttpNfcLeaseDeviceUrl) {
	var files []*ImportedFile
	offer := func(device string) {
		file, key := &ImportedFile{Device: device}, "/"+spec.Name+"/"+device
		files, urls = append(files, file), append(urls, types.HttpNfcLeaseDeviceUrl{
			Key: key, ImportKey: key, Disk: new(file.isDisk()), SslThumbprint: leasing.Thumbprint, SslCertificate: leasing.Certificate,
			Url: fmt.Sprintf("https://%s/nfc/%s/%d", cmp.Or(leasing.Host, "*"), held.ticket, len(urls)),
		})
	}
	counts := map[string]int{}
	for _, change := range spec.DeviceChange {
		device := change.GetVirtualDeviceConfigSpec().Device
		kind := object.VirtualDeviceList{}.Type(device)
		if _, hasFile := device.GetVirtualDevice().Backing.(types.BaseVirtualDeviceFileBackingInfo); hasFile {
			offer(fmt.Sprintf("%s:%d", kind, counts[kind]))
		}
		counts[kind]++
	}
	for _, setting := range spec.ExtraConfig {
		if setting.GetOptionValue().Key == nvramKey {
			offer(nvramKey)
		}
	}
	state := stateOf[leases](held.owner.Layer)
	state.mu.Lock()
	defer state.mu.Unlock()
	held.disks, held.kept = files, files
	return urls
}

// hiddenPropertiesKeepTheirDefaults: API, NotUserConfigurableProperty.
func hiddenPropertiesKeepTheirDefaults(spec types.VirtualMachineConfigSpec) *refusal {
	for _, property := range cmp.Or[types.BaseVmConfigSpec](spec.VAppConfig, &types.VmConfigSpec{}).GetVmConfigSpec().Property {
		if info := property.Info; !isTrue(info.UserConfigurable) && info.Value != "" && info.Value != info.DefaultValue {
			return refuse(&types.NotUserConfigurableProperty{}, "Property '%s' is not user configurable.", info.Id)
		}
	}
	return nil
}

func (held *lease) isHeld() bool {
	return held.State == types.HttpNfcLeaseStateInitializing || held.State == types.HttpNfcLeaseStateReady
}

func (held *lease) expire() (wasHeld bool) {
	held.owner.writing.Lock()
	defer held.owner.writing.Unlock()
	if wasHeld = held.isHeld(); wasHeld {
		held.end(held.owner, refuse(&types.Timedout{}, "Operation timed out."))
	}
	return wasHeld
}

// end completes the lease, or with a fault removes what it made.
func (held *lease) end(c *call, fault *refusal) {
	held.timer.Stop()
	state := stateOf[leases](c.Layer)
	state.mu.Lock()
	held.disks = nil
	state.mu.Unlock()
	ofLease := []types.PropertyChange{{Name: "state", Val: types.HttpNfcLeaseStateDone}}
	ofTask := []types.PropertyChange{{Name: "info.state", Val: types.TaskInfoStateSuccess}}
	if fault != nil {
		ofLease = []types.PropertyChange{{Name: "state", Val: types.HttpNfcLeaseStateError}, {Name: "error", Val: fault}}
		ofTask = []types.PropertyChange{{Name: "info.state", Val: types.TaskInfoStateError}, {Name: "info.error", Val: *fault}}
	}
	if held.task != nil {
		c.registry.AtomicUpdate(c.ctx, held.task, ofTask)
	}
	if fault != nil && c.vm(held.vm) != nil {
		defer c.registry.AcquireLock(c.ctx, held.vm)()
		c.run(held.vm, &types.Destroy_Task{This: held.vm})
		c.noteChange(held.vm)
	}
	c.registry.AtomicUpdate(c.ctx, held, ofLease)
}

// refusalOfEnded is the fault of a call on a lease that is over.
func (held *lease) refusalOfEnded() *refusal {
	if held.Error != nil {
		if _, timedOut := held.Error.Fault.(*types.Timedout); timedOut {
			return held.Error
		}
	}
	return refuse(&types.InvalidState{}, "The operation is not allowed in the current state.")
}

func whileReady(do func(*call, *lease)) func(*call) (any, *refusal) {
	return func(c *call) (any, *refusal) {
		held := c.ctx.Session.Get(c.this).(*lease)
		if held.State != types.HttpNfcLeaseStateReady {
			return nil, held.refusalOfEnded()
		}
		do(c, held)
		return nil, nil
	}
}

func abortLease(c *call) (any, *refusal) {
	held := c.ctx.Session.Get(c.this).(*lease)
	if !held.isHeld() {
		return nil, held.refusalOfEnded()
	}
	held.end(c, refuse(&types.RequestCanceled{}, "The task was canceled by a user."))
	return nil, nil
}

func leasesBlockWrites(c *call) *refusal {
	if len(c.leasesWhere(func(held *lease) bool { return held.vm == c.this && held.isHeld() })) > 0 {
		return refuse(&types.InvalidState{}, "The operation is not allowed in the current state.")
	}
	return nil
}

// serveLease takes an upload, for which the ticket in the URL is enough.
// A disk takes a POST, and any other file a PUT. API, OvfFileItem.create; reports give the status.
func (l *Layer) serveLease(w http.ResponseWriter, r *http.Request) {
	var slot *ImportedFile
	file := ImportedFile{Method: r.Method, ContentType: r.Header.Get("Content-Type")}
	isSlot := func(held *lease) bool {
		for i, offered := range held.disks {
			if r.URL.Path == fmt.Sprintf("/nfc/%s/%d", held.ticket, i) {
				slot = offered
				return true
			}
		}
		return false
	}
	if len(l.leasesWhere(isSlot)) == 0 {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	if file.Device = slot.Device; file.isDisk() != (r.Method == http.MethodPost) {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	if !l.receive(w, r, &file) {
		return
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	if len(l.leasesWhere(isSlot)) == 0 {
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	*slot = file
}
