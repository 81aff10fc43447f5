package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/vmware/govmomi/find"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func init() {
	scenes["folders"] = scene{furnish: furnishFolders, observe: observeFolders, resultKeys: []string{"result.path"}}
	scenes["deploy"] = scene{furnish: furnishImages, observe: observeImport, resultKeys: []string{"instance"}}
	scenes["copy"] = scene{furnish: furnishFiles, observe: observeFiles, resultKeys: []string{"status", "reason"}}
}

func furnishFolders(t lab.T, server *vspherelab.Server) placeholders {
	server.AddVM(t, "/DC0/vm/held/web")
	server.AddVM(t, "/DC0/vm/forced/db")
	server.AddVM(t, "/DC0/vm/taken")
	return nil
}

// observeFolders adds the folders that have the name in the task.
func observeFolders(t lab.T, server *vspherelab.Server, task task, _ gjson.Result, found facts) {
	folders, err := find.NewFinder(server.Client.Client).FolderList(context.Background(), "/DC0/...")
	lab.Must(t, err)
	for _, folder := range folders {
		if folder.Name() == task.Args["folder_name"] {
			found["folder."+folder.InventoryPath] = "present"
		}
	}
}

func furnishImages(t lab.T, server *vspherelab.Server) placeholders {
	// The peer leaves the port out of a lease's address, unless the lease names its host.
	server.SetLeasing(server.StartHost(t))
	server.AddVM(t, "/DC0/vm/prod/taken")
	server.AddPool(t, "/DC0/host/DC0_C0/Resources/gold")
	image, damaged := vspherelab.NewImage("disk"), vspherelab.NewImage("disk")
	damaged[2].Content = "dusk"
	return placeholders{"OVA": image.OVA(t), "OVF": image.OVF(t), "DAMAGED": damaged.OVA(t)}
}

// observeImport adds the kinds of write, and the VM with its properties and the files that it got.
func observeImport(t lab.T, server *vspherelab.Server, _ task, result gjson.Result, found facts) {
	for _, write := range server.Writes() {
		if write.Method == "ImportVApp" || write.Method == "ReconfigVM_Task" || write.Method == "PowerOnVM_Task" {
			found["sent."+write.Method] = "present"
		}
	}
	if !result.Get("instance.moid").Exists() {
		return
	}
	machine := server.VM(t, result.Get("instance.hw_folder").Str+"/"+result.Get("instance.hw_name").Str)
	for _, line := range machine.Describe() {
		found["vm."+line] = "present"
	}
	found.add("properties", machine.Read().Get("config.vAppConfig.property"))
	for i, file := range server.Imported(machine.Reference()) {
		found[fmt.Sprint("upload.", i)] = fmt.Sprintf("%s %s %q", file.Method, file.ContentType, file.Content)
	}
}

func furnishFiles(t lab.T, server *vspherelab.Server) placeholders {
	file := func(content string) string { return lab.WriteFile(t, filepath.Join(t.TempDir(), "source"), content) }
	return placeholders{
		// The peer does not read the option port.
		"HOST:PORT": fmt.Sprint(server.Args()["hostname"], ":", server.Args()["port"]),
		"FIRST":     file("first"), "SECOND": file("second"), "EMPTY": file(""),
	}
}

// observeFiles adds the datastore's files, and the result's URL from its path on.
func observeFiles(t lab.T, server *vspherelab.Server, _ task, result gjson.Result, found facts) {
	for path, content := range server.FilesIn(t, "up") {
		found["file."+path] = content
	}
	if _, path, has := strings.Cut(result.Get("url").Str, "/folder/"); has {
		found["url"] = path
	}
}
