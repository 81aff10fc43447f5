package conformance

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
	"settle/tests/lab/vspherelab/strict"
)

func init() {
	vcenter := lab.Shared(func(t lab.T) *vspherelab.Server { return vspherelab.Start(t, vspherelab.Options{}) })
	join(
		imageCase("vcenter_folder", "create", vcenter, prepareFolder("present")),
		imageCase("vcenter_folder", "remove", vcenter, prepareFolder("absent")),
		imageCase("vsphere_copy", "replace", vcenter, prepareCopy),
		imageCase("vmware_deploy_ovf", "import", vcenter, prepareImport),
	)
	neverReady := func(t lab.T) *vspherelab.Server {
		server := vspherelab.Start(t, vspherelab.Options{})
		server.SetLeasing(strict.Leasing{Hold: make(chan struct{})})
		return server
	}
	joinWaits(Wait{Cause: "task_timeout", Lost: "api_unreachable", Logged: "making the VM", Case: imageCase("vmware_deploy_ovf", "lease", neverReady,
		func(t *testing.T, server *vspherelab.Server, id string) (lab.Args, func() string) {
			args, state := prepareImport(t, server, id)
			return args.With(lab.Args{"task_timeout": waitLimit.Seconds()}), state
		})})
}

// imageCase gives each trial an id, under which it makes all that it touches.
func imageCase(module, name string, vcenter func(lab.T) *vspherelab.Server, prepare func(*testing.T, *vspherelab.Server, string) (lab.Args, func() string)) Case {
	return Case{
		Module: module, Name: name, ViaProxy: vsphereViaProxy,
		IsWrite: func(request lab.Request) bool {
			return request.Method != http.MethodGet && request.Method != http.MethodHead && vspherelab.IsWrite(request)
		},
		Prepare: func(t *testing.T, proxy *lab.Proxy) Trial {
			server, id := vcenter(t), rand.Text()
			args, state := prepare(t, server, id)
			return Trial{
				Args: server.Through(t, proxy).With(args, lab.Args{"datacenter": "DC0"}), Secrets: []string{vspherelab.Password, "appliance-word"},
				State: func() string {
					server.AwaitWrites()
					return strings.ReplaceAll(state(), id, "NAME")
				},
			}
		},
	}
}

func prepareFolder(state string) func(*testing.T, *vspherelab.Server, string) (lab.Args, func() string) {
	return func(t *testing.T, server *vspherelab.Server, id string) (lab.Args, func() string) {
		parent := server.Folder(t, "/DC0/network/"+id)
		if state == "absent" {
			server.Folder(t, "/DC0/network/"+id+"/shop")
		}
		return lab.Args{"parent_folder": id, "folder_name": "shop", "folder_type": "network", "state": state}, func() string {
			children, err := parent.Children(t.Context())
			lab.Must(t, err)
			return fmt.Sprint(len(children), " folders")
		}
	}
}

func prepareCopy(t *testing.T, server *vspherelab.Server, id string) (lab.Args, func() string) {
	file := lab.WriteFile(t, server.DatastoreFolder(id+"/a.iso"), "old content")
	source := lab.WriteFile(t, filepath.Join(t.TempDir(), "a.iso"), "new content")
	return lab.Args{"src": source, "datastore": "LocalDS_0", "path": id + "/a.iso"}, func() string {
		drafts, err := filepath.Glob(filepath.Join(filepath.Dir(file), "*.part"))
		lab.Must(t, err)
		// A draft counts as a change once. No rerun removes it, since it could be that of a run that is under way.
		for _, draft := range drafts {
			lab.Must(t, os.Remove(draft))
		}
		return lab.ReadFile(t, file) + strings.Repeat(" and a draft", len(drafts))
	}
}

// prepareImport's state is that after any lease which a run has lost has timed out.
func prepareImport(t *testing.T, server *vspherelab.Server, id string) (lab.Args, func() string) {
	folder := server.Folder(t, "/DC0/vm/"+id)
	args := lab.Args{
		"ovf": vspherelab.NewImage("disk").OVA(t), "name": id, "folder": id, "datastore": "LocalDS_0", "power_on": false, "timeout": waitLimit.Seconds(),
		"networks": lab.Args{"Management": "VM Network"}, "properties": lab.Args{"admin.word": "appliance-word", "root_password": "appliance-word"},
	}
	return args, func() string {
		halfMade := server.ExpireLeases(folder.Reference())
		children, err := folder.Children(t.Context())
		lab.Must(t, err)
		state := strings.Repeat("a half-made VM ", halfMade)
		for _, child := range children {
			state += fmt.Sprintf("a VM with the disk %q ", server.Imported(child.Reference())[0].Content)
		}
		return state
	}
}
