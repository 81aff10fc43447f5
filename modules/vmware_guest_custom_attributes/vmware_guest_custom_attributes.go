// Package vmwareguestcustomattributes is vmware_guest_custom_attributes.
package vmwareguestcustomattributes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/controlchars"
	"settle/pkg/vsphere/masked"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/apply"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/settings"
	"settle/pkg/web"
)

type result struct {
	Attributes map[string]string `json:"custom_attributes,omitzero" masked:"true" returned:"when the VM was found" doc:"The attributes that the task has changed, or in check mode would, and their new values."`
}

// Module is vmware_guest_custom_attributes.
var Module = vm.Define(docs, manage, maskGivenSecrets)

type options struct {
	vm.Identity
	State      string      `option:"state" default:"present" choices:"present,absent" doc:"With present the values are set, and with absent they are cleared."`
	Attributes []attribute `option:"attributes" doc:"The attributes. Others are kept. Of two entries with one name, the last counts."`
	vsphere.Connection
}

type attribute struct {
	Name  string  `option:"name,required" doc:"The attribute's name."`
	Value *string `option:"value" doc:"Its value, with state present. Left out, the attribute is only defined, and the VM keeps its value. An empty one clears it. It is masked if the name is that of a secret."`
}

// Validate refuses what vSphere could not store, and a masked value from a result.
func (o *options) Validate() error {
	problems := []error{o.Identity.Validate(), controlchars.Check(o)}
	for _, wanted := range o.Attributes {
		if o.State == "present" && wanted.Value != nil {
			problems = append(problems, masked.Refuse(fmt.Sprintf("the attribute %q", wanted.Name), *wanted.Value))
		}
	}
	return errors.Join(problems...)
}

// Validate refuses an empty name, which a template with an unset variable easily gives.
func (a *attribute) Validate() error {
	if strings.TrimSpace(a.Name) == "" {
		return errors.New("name must not be empty")
	}
	return nil
}

func manage(ctx context.Context, s *vsphere.Session, found vm.Found, want *options, result *result) error {
	current := settings.AttributesOf(found.Inventory.Fields, found.VM)
	maskSecrets(s.Run, want, current)
	if err := refuseMaskedEdits(s.Run, want, current); err != nil {
		return err
	}
	result.Attributes = map[string]string{}
	runner := apply.For(s, found, int64(web.RequestTimeout.Seconds()))
	if found.VCenter && len(undefined(want, found.Inventory.Fields)) > 0 {
		if err := define(ctx, runner, want, result); err != nil {
			return err
		}
	}
	err := runner.Change(ctx, func(target change.Target) change.Set { return planValues(want, target) })
	for _, done := range runner.Done {
		name := strings.TrimSuffix(strings.TrimPrefix(done.Differences[0].Option, change.OpCustomValues+"["), "]")
		result.Attributes[name] = done.Request.(*types.SetField).Value
	}
	return err
}

func maskGivenSecrets(run *ansible.Run, want *options, _ *result) error {
	maskSecrets(run, want, nil)
	return nil
}

// IfMissing predicts the change in check mode.
func (o *options) IfMissing(run *ansible.Run, err error) error {
	return run.Predict(change.OpCustomValues, vm.Label(&o.Identity), err)
}

// maskSecrets hides the new and the old value of each attribute whose name is that of a secret.
func maskSecrets(run *ansible.Run, want *options, current map[string]string) {
	for _, wanted := range want.Attributes {
		for _, value := range []string{optional.ValueOr(wanted.Value, ""), current[wanted.Name]} {
			if settings.IsSecret(wanted.Name, value) {
				run.AddSecret(value)
			}
		}
	}
}

// refuseMaskedEdits keeps a task from writing back a value as a result showed it, with a secret masked.
func refuseMaskedEdits(run *ansible.Run, want *options, current map[string]string) error {
	for _, wanted := range want.Attributes {
		if wanted.Value == nil || want.State == "absent" {
			continue
		}
		if err := masked.RefuseEdit(run, wanted.Name, *wanted.Value, current[wanted.Name]); err != nil {
			return ansible.Fail(ansible.OpValidate, err)
		}
	}
	return nil
}

// undefined lists the attributes that must be defined before they can be set.
func undefined(want *options, fields []types.CustomFieldDef) (names []string) {
	for _, wanted := range want.Attributes {
		if want.State == "present" && !isDefined(wanted.Name, fields) && !slices.Contains(names, wanted.Name) {
			names = append(names, wanted.Name)
		}
	}
	return names
}

func isDefined(name string, fields []types.CustomFieldDef) bool {
	return slices.ContainsFunc(fields, func(field types.CustomFieldDef) bool { return field.Name == name && settings.IsForVMs(field) })
}

// planValues sets the values, as if each undefined attribute had been defined. It is complete only once they are.
func planValues(want *options, target change.Target) (set change.Set) {
	if !target.VCenter {
		set.Refuse("", "custom attributes belong to vCenter, and a standalone host has none")
		return set
	}
	inv, server := *target.Inventory, *target.Server
	server.Inventory, target.Server = &inv, &server
	for _, name := range undefined(want, inv.Fields) {
		inv.Fields = append(slices.Clip(inv.Fields), types.CustomFieldDef{Name: name, Key: noKey})
	}
	var values []settings.CustomValue
	for _, wanted := range want.Attributes {
		if want.State == "absent" {
			wanted.Value = new("")
		}
		if wanted.Value != nil && isDefined(wanted.Name, inv.Fields) {
			values = append(values, settings.CustomValue{Key: wanted.Name, Value: *wanted.Value})
		}
	}
	return settings.PlanCustomValues(values, target)
}

// noKey is that of no attribute, so no VM has a value under it.
const noKey = -1
