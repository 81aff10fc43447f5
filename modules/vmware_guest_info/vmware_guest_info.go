// Package vmwareguestinfo is vmware_guest_info.
package vmwareguestinfo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/plain"
	"settle/pkg/vsphere/property"
	"settle/pkg/vsphere/tagging"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/nic"
	"settle/pkg/vsphere/vm/settings"
	"settle/pkg/vsphere/vm/vmread"
)

type options struct {
	vm.Identity
	Schema     string   `option:"schema" default:"summary" choices:"summary,vsphere" doc:"With summary, instance is as vmware_guest returns it. With vsphere, it holds the API's own properties."`
	Properties []string `option:"properties" doc:"With schema vsphere, the properties to return, such as config.hardware.memoryMB or _moId. A path may lead through a reference, as parent.name does. Left out, all of them. Secrets are masked, except under a path that names config.extraConfig, config.vAppConfig, config.annotation or customValue."`
	TypeNames  string   `option:"type_names" default:"api" choices:"api,pyvmomi" doc:"How _vimtype names the type of a value: as the API does, such as VirtualDisk, or as pyVmomi and community.vmware do, such as vim.vm.device.VirtualDisk."`
	Tags       bool     `option:"tags" default:"false" doc:"Return the VM's tags too, as instance.tags. It needs vCenter."`
	TagDetails bool     `option:"tag_details" default:"false" doc:"With tags, return each as a dict and not as its name."`
	vsphere.Connection
}

// Validate checks the properties' first names, which are all that is known before the VM is read.
func (o *options) Validate() error {
	o.Properties = nic.Words(o.Properties)
	problems := []error{o.Identity.Validate()}
	if len(o.Properties) == 0 {
		return errors.Join(problems...)
	}
	if o.Schema != "vsphere" {
		problems = append(problems, errors.New("properties needs schema: vsphere"))
	}
	return errors.Join(append(problems, property.Check(vsphere.KindVM, o.Properties))...)
}

type result struct {
	Instance *described `json:"instance,omitempty" returned:"on success" doc:"The VM. The keys below are those of schema summary."`
}

// described is a VM in either schema.
type described struct {
	vm.Instance
	Tags       []any `json:"tags,omitzero" returned:"with tags, in either schema" doc:"The names of its tags, by category and name. With tag_details, each has id, name, description, category_id and category_name."`
	properties map[string]any
}

// MarshalJSON writes whichever schema was asked for.
func (d *described) MarshalJSON() ([]byte, error) {
	if d.properties != nil {
		properties := maps.Clone(d.properties)
		if d.Tags != nil {
			properties["tags"] = d.Tags
		}
		return json.Marshal(properties)
	}
	summary, err := d.Instance.MarshalJSON()
	if err != nil || d.Tags == nil {
		return summary, err
	}
	tags, err := json.Marshal(d.Tags)
	return fmt.Appendf(nil, `%s,"tags":%s}`, summary[:len(summary)-1], tags), err
}

// Module is vmware_guest_info.
var Module = vm.Define(docs, inform)

func inform(ctx context.Context, s *vsphere.Session, found vm.Found, want *options, result *result) error {
	for _, warning := range warnings(want, found.VM) {
		s.Run.Warn("%s", warning)
	}
	var instance described
	if want.Schema == "summary" {
		instance.Instance = *vm.InstanceOf(found.Inventory, found.VM)
	} else {
		selected, err := property.Select(ctx, s, settings.NewScreen(found.Inventory.Fields), []vsphere.Ref{found.VM.Self}, want.Properties)
		if err != nil {
			return err
		}
		instance.properties = selected[plain.Link(found.VM.Self)]
		if len(want.Properties) == 0 {
			instance.properties["_moId"] = found.VM.Self.Value
		}
	}
	if want.TypeNames == "pyvmomi" {
		plain.UsePyVmomiNames([]any{instance.properties, instance.Question})
	}
	if want.Tags {
		attached, err := tagging.OnObjects(ctx, s, []vsphere.Ref{found.VM.Self})
		if err != nil {
			return err
		}
		instance.Tags = shownTags(want, attached[found.VM.Self])
	}
	result.Instance = &instance
	return nil
}

// warnings says where the result will not be what the options lead a user to expect.
func warnings(want *options, found *vsphere.VM) (texts []string) {
	if vmread.OutOfTouch(found) != "" {
		texts = append(texts, vm.StaleWords(found))
	}
	if want.TagDetails && !want.Tags {
		texts = append(texts, "tag_details has no effect without tags.")
	}
	return texts
}

// shownTags gives the tags in the form that the options ask for. It is never nil.
func shownTags(want *options, attached []*tagging.Tag) []any {
	shown := []any{}
	for _, detail := range tagging.Details(attached) {
		if want.TagDetails {
			shown = append(shown, detail)
		} else {
			shown = append(shown, detail.Name)
		}
	}
	return shown
}
