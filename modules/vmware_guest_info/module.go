// Package vmwareguestinfo is vmware_guest_info.
package vmwareguestinfo

import (
	"encoding/json"
	"fmt"
	"maps"

	"settle/pkg/vsphere/vm"
)

// result is the result of vmware_guest_info.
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
