package vmwaretagmanager

import (
	"cmp"
	"errors"
	"strings"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/tagging"
)

type options struct {
	Tags       []any  `option:"tag_names,required" doc:"The tags. Each is a name that only one tag has, category:tag, or a dict with the keys category and tag."`
	State      string `option:"state" default:"add" choices:"present,absent,add,remove,set" doc:"With add or present the tags are attached, and with remove or absent they are detached. With set they become the object's only tags."`
	ObjectType string `option:"object_type,required" choices:"VirtualMachine,Datacenter,ClusterComputeResource,HostSystem,DistributedVirtualSwitch,DistributedVirtualPortgroup,Datastore,DatastoreCluster,ResourcePool,Folder" doc:"The object's type."`
	ObjectName string `option:"object_name" or:"moid" excludes:"moid" doc:"The object's name, or its whole path such as /DC1/vm/prod/web01. A portgroup may be given as switch:portgroup, and a VM by its BIOS UUID."`
	MOID       string `option:"moid" doc:"The object's managed object id, such as vm-42. It spares the search and its login."`
	vsphere.RESTConnection

	names []tagging.Name
}

// Validate reads the tags' names, and takes a moid also as pyVmomi writes it.
func (o *options) Validate() (err error) {
	o.MOID = strings.TrimSpace(o.MOID[strings.LastIndex(o.MOID, ":")+1:])
	if strings.TrimSpace(o.ObjectName+o.MOID) == "" {
		return errors.New("one of object_name, moid must not be empty")
	}
	o.names, err = tagging.ParseNames("tag_names", o.Tags)
	return err
}

// NeedsSOAP says that the object has to be searched for.
func (o *options) NeedsSOAP() bool { return o.MOID == "" }

// Subject names the object in warnings and in the log.
func (o *options) Subject() string { return cmp.Or(o.ObjectName, o.MOID) }

func (o *options) mode() tagging.Mode {
	switch o.State {
	case "remove", "absent":
		return tagging.Remove
	case "set":
		return tagging.Set
	}
	return tagging.Add
}

// likelyOp names the write of a task that cannot be planned yet.
func (o *options) likelyOp() string {
	if o.mode() == tagging.Remove || len(o.names) == 0 {
		return tagging.OpDetach
	}
	return tagging.OpAttach
}

// kind is the object's type in the API.
func (o *options) kind() string {
	switch o.ObjectType {
	case "DatastoreCluster":
		return vsphere.KindPod
	case vsphere.KindSwitch:
		return vsphere.KindVMwareSwitch
	}
	return o.ObjectType
}
