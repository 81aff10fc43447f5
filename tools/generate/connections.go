package main

import (
	"log"
	"reflect"
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/openstack"
	"settle/pkg/rook"
	"settle/pkg/vsphere"
)

// connection is a struct of options that modules embed. It is documented once, in a fragment and in connections.md.
type connection struct {
	fragment, title string
	// system is set if the modules with this connection form a part of the reference.
	system string
	// options has those of the structs that it embeds, too.
	options []ansible.Option
}

// connections lists each struct after those that it embeds.
var connections = []connection{
	{"vsphere", "vSphere", "vSphere", declared[vsphere.Connection]()},
	{"vsphere_rest", "vSphere's REST API", "", declared[vsphere.RESTConnection]()},
	{"kubernetes", "Kubernetes", "Kubernetes", declared[kube.Connection]()},
	{"openstack", "OpenStack", "OpenStack", declared[openstack.Connection]()},
	{"rook", "Rook's cluster", "Rook", declared[rook.Target]()},
	{"log_file", "The log file", "", bare.Options()},
}

// bare has only what the runtime gives every module.
var bare = ansible.Define[struct{}, struct{}](ansible.Docs{}, nil)

// declared reads a struct's options as the runtime does.
func declared[T any]() []ansible.Option {
	return without(ansible.Define[T, struct{}](ansible.Docs{}, nil).Options(), bare.Options())
}

// holds compares the documentation, since a module may have an option of its own under a connection's name.
func holds(options []ansible.Option, wanted ansible.Option) bool {
	return slices.ContainsFunc(options, func(option ansible.Option) bool {
		return option.Name == wanted.Name && reflect.DeepEqual(optionDoc(option), optionDoc(wanted))
	})
}

func without(options, others []ansible.Option) []ansible.Option {
	return slices.DeleteFunc(slices.Clone(options), func(option ansible.Option) bool { return holds(others, option) })
}

// connectionsIn lists the connections whose options are all among these.
func connectionsIn(options []ansible.Option) []connection {
	return slices.DeleteFunc(slices.Clone(connections), func(c connection) bool { return len(without(c.options, options)) > 0 })
}

// own is the options that the connection adds to those that it embeds.
func (c connection) own() []ansible.Option {
	options := c.options
	for _, embedded := range connectionsIn(c.options) {
		if embedded.fragment != c.fragment {
			options = without(options, embedded.options)
		}
	}
	return options
}

// ownOptions is a module's options without those of its connections.
func ownOptions(module ansible.Module) []ansible.Option {
	options := module.Options()
	for _, c := range connectionsIn(options) {
		options = without(options, c.options)
	}
	return options
}

// system is a part of the reference.
type system struct {
	name    string
	modules []ansible.Module
}

// systemOf is that of the module's outermost connection.
func systemOf(module ansible.Module) (name string) {
	for _, c := range connectionsIn(module.Options()) {
		if c.system != "" {
			name = c.system
		}
	}
	if name == "" {
		log.Fatalf("%s embeds none of the connections in tools/generate/connections.go", module.Name)
	}
	return name
}

func bySystem(modules []ansible.Module) (systems []system) {
	members := map[string][]ansible.Module{}
	for _, module := range modules {
		name := systemOf(module)
		members[name] = append(members[name], module)
	}
	for _, c := range connections {
		if len(members[c.system]) > 0 {
			systems = append(systems, system{c.system, members[c.system]})
		}
	}
	return systems
}
