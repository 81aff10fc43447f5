package guest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
)

// InfoOptions are those of vmware_guest_info.
type InfoOptions struct {
	Identity
	Schema     string   `option:"schema" default:"summary" choices:"summary,vsphere" doc:"With summary, instance is as vmware_guest returns it. With vsphere, it holds the API's own properties."`
	Properties []string `option:"properties" doc:"With schema vsphere, the properties to return, such as config.hardware.memoryMB or _moId. A path may lead through a reference, as parent.name does. Left out, all of them."`
	TypeNames  string   `option:"type_names" default:"api" choices:"api,pyvmomi" doc:"How _vimtype names the type of a value: as the API does, such as VirtualDisk, or as pyVmomi and community.vmware do, such as vim.vm.device.VirtualDisk."`
	Tags       bool     `option:"tags" default:"false" doc:"Must be false, since this module reads no tags."`
	TagDetails bool     `option:"tag_details" default:"false" doc:"Accepted with a warning, since it applies only with tags."`
	vsphere.Connection
}

// Validate checks the properties' first names, which are all that is known before the VM is read.
func (o *InfoOptions) Validate() error {
	o.Properties = words(o.Properties)
	problems := []error{o.Identity.Validate()}
	if o.Tags {
		problems = append(problems, errors.New("tags must be false, since this module reads no tags; community.vmware.vmware_guest_info does"))
	}
	if len(o.Properties) == 0 {
		return errors.Join(problems...)
	}
	if o.Schema != "vsphere" {
		problems = append(problems, errors.New("properties needs schema: vsphere"))
	}
	known := vmKeys()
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
		"Finds one VM or template as `vmware_guest` does, and returns it. It replaces `community.vmware.vmware_guest_info`, except that it reads no tags.",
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
		return fmt.Errorf("the VM %s does not exist%s", want.label(), want.perhapsMeant(seen))
	}
	if vsphere.OutOfTouch(seen.vm) != "" {
		run.Warn("%s", staleWords(seen.vm))
	}
	if want.TagDetails {
		run.Warn("tag_details has no effect without tags.")
	}
	var found described
	if want.Schema == "summary" {
		found.Instance = *instanceOf(seen.inventory, seen.vm)
	} else {
		reader := propertyReader{client: client, warn: run.Warn, objects: map[vsphere.Link]map[string]any{}}
		if found.properties, err = reader.readProperties(ctx, vsphere.Link(seen.vm.Self), want.Properties); err != nil {
			return err
		}
	}
	if want.TypeNames == "pyvmomi" {
		vsphere.UsePyVmomiNames([]any{found.properties, found.Question})
	}
	result.Instance = &found
	return nil
}
