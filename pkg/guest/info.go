package guest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
)

// InfoOptions are those of vmware_guest_info.
type InfoOptions struct {
	Identity
	Schema     string   `option:"schema" default:"summary" choices:"summary,vsphere" doc:"With summary, instance is as vmware_guest returns it. With vsphere, it holds the API's own properties."`
	Properties []string `option:"properties" doc:"With schema vsphere, the properties to return, such as config.hardware.memoryMB or _moId. Left out, all of them."`
	vsphere.Connection
}

// Validate checks the properties' first names, which are all that is known before the VM is read.
func (o *InfoOptions) Validate() error {
	o.Properties = words(o.Properties)
	problems := []error{o.Identity.Validate()}
	if len(o.Properties) == 0 {
		return problems[0]
	}
	if o.Schema != "vsphere" {
		problems = append(problems, errors.New("properties needs schema: vsphere"))
	}
	known := slices.Sorted(maps.Keys(propertyTree(&vsphere.VM{}, vsphere.Ref{})))
	for _, property := range o.Properties {
		if first, _, _ := strings.Cut(property, "."); !slices.Contains(known, first) {
			problems = append(problems, fmt.Errorf("properties: a VM has no %s (the nearest is %s)", first, ansible.Nearest(first, known)))
		}
	}
	return errors.Join(problems...)
}

// InfoResult is the result of vmware_guest_info.
type InfoResult struct {
	Instance *described `json:"instance,omitempty" returned:"on success" doc:"The VM. The keys below are those of schema summary."`
}

// described is a VM in either schema.
type described struct {
	Instance
	properties map[string]any
}

// MarshalJSON writes whichever schema was asked for.
func (d *described) MarshalJSON() ([]byte, error) {
	if d.properties != nil {
		return json.Marshal(d.properties)
	}
	return d.Instance.MarshalJSON()
}

// InfoModule is vmware_guest_info.
var InfoModule = ansible.Define(ansible.Docs{
	Name: "vmware_guest_info", Group: "vmware", ReadOnly: true,
	Summary: "Read a vSphere virtual machine",
	Description: []string{
		"Finds one VM or template as `vmware_guest` does, and returns it. It replaces `community.vmware.vmware_guest_info`, except for that module's `tags` and `tag_details`.",
		"A VM that does not exist is a failure.",
	},
	Privileges: []string{"The read-only role on the VM and the folders above it. To name its host, cluster and datastores, on those too."},
	Notes:      []string{simulatorNote},
	Examples: `
- name: Read a VM
  settle.infra.vmware_guest_info:
    datacenter: DC1
    folder: prod
    name: web01
  register: web

- name: Read two of the API's properties
  settle.infra.vmware_guest_info:
    moid: vm-42
    schema: vsphere
    properties: [config.hardware.memoryMB, guest.disk]
`,
}, inform)

func inform(ctx context.Context, run *ansible.Run, want *InfoOptions, result *InfoResult) error {
	client, err := vsphere.Connect(ctx, want.Connection)
	if err != nil {
		return err
	}
	defer client.Close(ctx)
	run.Step(ansible.OpLookup)
	seen := newObserved(client)
	search := finder{client: client, id: &want.Identity, seen: seen, warn: run.Warn}
	if err := search.find(ctx); err != nil {
		return err
	}
	if seen.vm == nil {
		return fmt.Errorf("the VM %s does not exist", want.label())
	}
	if want.Schema == "summary" {
		result.Instance = &described{Instance: *instanceOf(seen.inventory, seen.vm)}
		return nil
	}
	properties, err := readProperties(ctx, client, seen.vm.Self, want.Properties)
	if err == nil {
		result.Instance = &described{properties: properties}
	}
	return err
}

func propertyTree(vm *vsphere.VM, ref vsphere.Ref) map[string]any {
	tree := vsphere.Tree(vm).(map[string]any)
	tree["_moId"], tree["_vimid"], tree["_vimref"], tree[vsphere.TypeKey] = ref.Value, ref.Value, vsphere.VimRef(ref), "vim.VirtualMachine"
	return tree
}

func readProperties(ctx context.Context, client *vsphere.Client, ref vsphere.Ref, paths []string) (map[string]any, error) {
	var names []string
	for _, path := range paths {
		name, _, _ := strings.Cut(path, ".")
		if strings.HasPrefix(name, "_") {
			name = "name"
		}
		names = append(names, name)
	}
	vm, err := client.ReadProperties(ctx, ref, slices.Compact(slices.Sorted(slices.Values(names))))
	if err != nil {
		return nil, err
	}
	tree := propertyTree(vm, ref)
	if len(paths) == 0 {
		return tree, nil
	}
	var picked any
	for _, path := range paths {
		var found bool
		if picked, found = pick(picked, tree, strings.Split(path, ".")); !found {
			return nil, fmt.Errorf("the VM has no property %s", path)
		}
	}
	properties := picked.(map[string]any)
	for name, alias := range map[string]string{"_moId": "moid", "_vimref": "vimref"} {
		if value, asked := properties[name]; asked {
			properties[alias] = value
		}
	}
	return properties, nil
}

// pick adds what a path selects to what was picked before. In a list it selects from each item that has it.
func pick(picked, from any, path []string) (_ any, found bool) {
	if len(path) == 0 || from == nil {
		return from, true
	}
	switch from := from.(type) {
	case map[string]any:
		members, _ := picked.(map[string]any)
		if members == nil {
			members = map[string]any{}
		}
		if member, has := from[path[0]]; has {
			members[path[0]], found = pick(members[path[0]], member, path[1:])
		}
		return members, found
	case []any:
		items, _ := picked.([]any)
		if items == nil {
			items = make([]any, len(from))
		}
		for i := range from {
			var has bool
			items[i], has = pick(items[i], from[i], path)
			found = found || has
		}
		return items, found || len(from) == 0
	}
	return picked, false
}
