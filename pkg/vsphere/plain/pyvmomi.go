package plain

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"reflect"
	"sort"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// pyVmomiTable is written by tools/pyvmomi_names.py. Each line has the API's name of a type, and pyVmomi's.
//
//go:embed pyvmomi_names.txt
var pyVmomiTable string

// pyVmomiName is "" for a type that the table lacks. It searches the sorted text, since a map would cost every task
// that names a VM the time to build it.
func pyVmomiName(name string) string {
	lineAt := func(offset int) (name, class string) {
		line, _, _ := strings.Cut(pyVmomiTable[strings.LastIndexByte(pyVmomiTable[:offset], '\n')+1:], "\n")
		name, class, _ = strings.Cut(line, " ")
		return name, class
	}
	offset, found := sort.Find(len(pyVmomiTable), func(offset int) int {
		other, _ := lineAt(offset)
		return strings.Compare(name, other)
	})
	if !found {
		return ""
	}
	_, class := lineAt(offset)
	return class
}

// UsePyVmomiNames replaces each type name in plain data by pyVmomi's, such as vim.vm.device.VirtualDisk.
func UsePyVmomiNames(data any) {
	switch data := data.(type) {
	case []any:
		for _, item := range data {
			UsePyVmomiNames(item)
		}
	case map[string]any:
		for _, member := range data {
			UsePyVmomiNames(member)
		}
		if name, typed := data[TypeKey].(string); typed {
			data[TypeKey] = cmp.Or(pyVmomiName(name), newerName(name))
		}
	}
}

// newerName names a type that is newer than the table. Only a device's name follows a rule.
func newerName(name string) string {
	if kind, known := types.TypeFunc()(name); known && reflect.PointerTo(kind).Implements(reflect.TypeFor[types.BaseVirtualDevice]()) {
		return "vim.vm.device." + name
	}
	return name
}

// Link is a reference among plain data. It is written as pyVmomi writes one.
type Link vsphere.Ref

// TypeName is pyVmomi's name for the type of the link's target.
func (l Link) TypeName() string {
	return cmp.Or(pyVmomiName(l.Type), "vim."+l.Type)
}

func (l Link) String() string {
	return l.TypeName() + ":" + l.Value
}

// MarshalJSON writes the link as text.
func (l Link) MarshalJSON() ([]byte, error) {
	return json.Marshal(l.String())
}
