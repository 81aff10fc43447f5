package plain

import (
	"cmp"
	"encoding/json"

	"settle/pkg/vsphere"
)

// Link is a reference among plain data. It is written as pyVmomi writes one.
type Link vsphere.Ref

// TypeName is pyVmomi's name for the type of the link's target.
func (l Link) TypeName() string {
	return cmp.Or(pyVmomiNames()[l.Type], "vim."+l.Type)
}

func (l Link) String() string {
	return l.TypeName() + ":" + l.Value
}

// MarshalJSON writes the link as text.
func (l Link) MarshalJSON() ([]byte, error) {
	return json.Marshal(l.String())
}
