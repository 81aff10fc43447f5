package strict

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

const fileManagement = "Datastore.FileManagement"

func init() {
	for _, name := range []string{"MoveDatastoreFile_Task", "DeleteDatastoreFile_Task", "MoveVirtualDisk_Task", "DeleteVirtualDisk_Task"} {
		addMethod(name, method{needs: fileNeeds})
	}
}

// fileNeeds: the privilege is needed on each datastore, and not on the manager. API, FileManager and VirtualDiskManager.
func fileNeeds(c *call) (needs []need) {
	var datacenter *Ref
	var paths []string
	switch request := c.request.(type) {
	case *types.MoveDatastoreFile_Task:
		datacenter, paths = request.SourceDatacenter, []string{request.SourceName, request.DestinationName}
	case *types.MoveVirtualDisk_Task:
		datacenter, paths = request.SourceDatacenter, []string{request.SourceName, request.DestName}
	case *types.DeleteDatastoreFile_Task:
		datacenter, paths = request.Datacenter, []string{request.Name}
	case *types.MakeDirectory:
		datacenter, paths = request.Datacenter, []string{request.Name}
	case *types.DeleteVirtualDisk_Task:
		datacenter, paths = request.Datacenter, []string{request.Name}
	}
	if datacenter == nil {
		return nil
	}
	for _, path := range paths {
		if datastore := c.inDatacenter(*datacenter, "datastore", datastoreIn(path)); datastore != nil {
			needs = append(needs, need{datastore.Reference(), fileManagement})
		}
	}
	return needs
}

// serveDatastore is vSphere's access to files by HTTP. API, FileManager, for the URL. The rest is from reports: it takes a session's
// cookie or a password, makes missing folders, writes in place, lists a folder as a page, and decodes dcPath twice.
func (l *Layer) serveDatastore(w http.ResponseWriter, r *http.Request) {
	user := l.userOfTransfer(r)
	if user == nil {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	file := object.DatastorePath{Datastore: r.URL.Query().Get("dsName"), Path: strings.TrimPrefix(r.URL.Path, "/folder/")}
	datacenter := l.datacenterAt(r.URL.Query().Get("dcPath"))
	if datacenter == nil || l.LocalPath(*datacenter, file) == "" || slices.Contains(strings.Split(file.Path, "/"), "..") {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	datastore := l.inDatacenter(*datacenter, "datastore", file.Datastore).(*simulator.Datastore)
	if c := (&call{Layer: l, user: user}); !c.holds(datastore.Self, fileManagement) {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	switch local := l.LocalPath(*datacenter, file); {
	case r.Method != http.MethodPut:
		getFile(w, r, local)
	case uploadsNeedATopFolder(datastore, file.Path):
		l.putFile(w, r, local)
	default:
		w.WriteHeader(http.StatusInternalServerError)
	}
}

func (l *Layer) userOfTransfer(r *http.Request) *User {
	if name, password, given := r.BasicAuth(); given {
		if user := l.user(name); user != nil && user.Password == password {
			return user
		}
		return nil
	}
	cookie, err := r.Cookie(soap.SessionCookieName)
	if err != nil {
		return nil
	}
	// Only a session's own view of the manager lists the sessions.
	viewer := &simulator.Session{Registry: simulator.NewRegistry(), Map: l.registry}
	for _, session := range viewer.Get(l.registry.SessionManager().Self).(*simulator.SessionManager).SessionList {
		if session.Key == cookie.Value {
			return l.user(session.UserName)
		}
	}
	return nil
}

// datacenterAt takes a missing path for a standalone host's datacenter.
func (l *Layer) datacenterAt(path string) *Ref {
	if path == "" {
		path = "ha-datacenter"
	}
	ref := l.root
	for sent := range strings.SplitSeq(path, "/") {
		name, err := url.PathUnescape(sent)
		var child mo.Entity
		if err == nil && !strings.Contains(sent, "&") {
			child = l.registry.FindByName(storedName(url.PathEscape(name)), refsAt(l.registry.Get(ref), "childEntity"))
		}
		if child == nil {
			return nil
		}
		ref = child.Reference()
	}
	return &ref
}

func getFile(w http.ResponseWriter, r *http.Request, local string) {
	file, err := os.Open(local)
	if err != nil {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	defer func() { _ = file.Close() }()
	if info, _ := file.Stat(); info.IsDir() {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = fmt.Fprint(w, "<html><body>Index</body></html>")
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	http.ServeContent(w, r, "", time.Time{}, file)
}

// putFile stores a streamed disk as a descriptor and an extent, without converting it.
func (l *Layer) putFile(w http.ResponseWriter, r *http.Request, local string) {
	status := http.StatusCreated
	if _, err := os.Stat(local); err == nil {
		status = http.StatusOK
	}
	err := os.MkdirAll(filepath.Dir(local), 0o700)
	if err == nil && r.URL.Query().Get("diskFormat") == "StreamVmdk" {
		err = os.WriteFile(local, []byte("# Disk DescriptorFile\n"), 0o600)
		local = strings.TrimSuffix(local, ".vmdk") + "-flat.vmdk"
	}
	var file *os.File
	if err == nil {
		file, err = os.Create(local)
	}
	if err != nil {
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	defer func() { _ = file.Close() }()
	if l.receive(w, r, &sparseFile{file: file}) {
		w.WriteHeader(status)
	}
}

// sparseFile leaves a hole for each piece of zeros, so that a large upload of them costs the lab no disk.
type sparseFile struct {
	file *os.File
	size int64
}

func (s *sparseFile) Write(piece []byte) (int, error) {
	start := s.size
	s.size += int64(len(piece))
	if bytes.Count(piece, []byte{0}) == len(piece) {
		return len(piece), s.file.Truncate(s.size)
	}
	return s.file.WriteAt(piece, start)
}
