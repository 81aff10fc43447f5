package main

import (
	"context"

	"github.com/tidwall/gjson"
	"github.com/vmware/govmomi/object"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func init() {
	scenes["attributes"] = scene{furnish: furnishAttributes, observe: observeAttributes}
}

func furnishAttributes(t lab.T, server *vspherelab.Server) placeholders {
	server.DefineAttribute(t, "unused")
	server.DefineAttribute(t, "owner")
	return placeholders{"UUID": server.AddVM(t, "/DC0/vm/web").UUID(context.Background())}
}

// observeAttributes adds each attribute that is defined, with its type and the VM's value.
func observeAttributes(t lab.T, server *vspherelab.Server, _ task, _ gjson.Result, found facts) {
	fields, err := object.NewCustomFieldsManager(server.Client.Client).Field(context.Background())
	lab.Must(t, err)
	values := map[int64]string{}
	for _, value := range server.VM(t, "/DC0/vm/web").Read().Get("customValue").Array() {
		values[value.Get("key").Int()] = value.Get("value").String()
	}
	for _, field := range fields {
		found["attribute."+field.Name] = field.ManagedObjectType + " " + values[int64(field.Key)]
	}
}
