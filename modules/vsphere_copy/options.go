package vspherecopy

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"settle/pkg/vsphere"
)

type options struct {
	Source      string `option:"src,required,path" aliases:"name" doc:"The file, on the host that runs the task. It is not looked for in a role's files."`
	Datacenter  string `option:"datacenter" doc:"The datastore's datacenter, by its name or its path. It is needed only if several have a datastore of that name."`
	Datastore   string `option:"datastore,required" doc:"The datastore's name."`
	Path        string `option:"path,required" aliases:"dest" doc:"The file's path on the datastore, with its name. Missing folders are made. On vSAN and vVols it must be in a folder."`
	Timeout     int64  `option:"timeout" default:"10" min:"1" doc:"For how many seconds the transfer may stand still. It may take any time while it moves."`
	DiskFormat  string `option:"diskformat" choices:"StreamVmdk" doc:"Has the server make a virtual disk of a stream-optimized VMDK, as vSAN needs. That disk cannot be compared with src, so it is uploaded in every run."`
	Force       bool   `option:"force" default:"false" doc:"Upload without comparing, which saves reading a large file back."`
	TaskTimeout int64  `option:"task_timeout" default:"3600" min:"1" doc:"How many seconds to follow the task that gives the uploaded file its name."`
	vsphere.Connection
}

// Validate also brings path into its plain form, from one such as "[ds] /iso//a.iso".
func (o *options) Validate() error {
	o.Datastore = strings.TrimSpace(o.Datastore)
	if strings.HasPrefix(o.Datastore, "[") && strings.HasSuffix(o.Datastore, "]") {
		o.Datastore = o.Datastore[1 : len(o.Datastore)-1]
	}
	o.Path = strings.TrimSpace(o.Path)
	if rest, found := strings.CutPrefix(o.Path, "["+o.Datastore+"]"); found {
		o.Path = strings.TrimSpace(rest)
	}
	names := strings.Split(o.Path, "/")
	switch last := names[len(names)-1]; {
	case o.Source == "" || o.Datastore == "":
		return errors.New("src and datastore must not be empty")
	case strings.HasPrefix(o.Path, "[") && strings.Contains(names[0], "] "):
		return fmt.Errorf("path starts with another datastore than %s", o.Datastore)
	case last == "" || last == ".":
		return errors.New("path must end in the file's name")
	case slices.Contains(names, ".."):
		return errors.New(`path must not hold ".."`)
	case strings.ContainsFunc(o.Path, unicode.IsControl):
		return errors.New("path holds a control character")
	case o.DiskFormat != "" && path.Ext(last) != ".vmdk":
		return errors.New("diskformat needs a path that ends in .vmdk")
	}
	o.Path = path.Clean("/" + o.Path)[1:]
	return nil
}

// Subject names the file in warnings and in the log.
func (o *options) Subject() string { return "[" + o.Datastore + "] " + o.Path }
