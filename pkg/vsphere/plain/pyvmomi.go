package plain

import (
	"cmp"
	_ "embed"
	"reflect"
	"strings"
	"sync"

	"github.com/vmware/govmomi/vim25/types"
)

// pyVmomiTable is written by tools/pyvmomi_names.py. Each line has the API's name of a type, and pyVmomi's.
//
//go:embed pyvmomi_names.txt
var pyVmomiTable string

var pyVmomiNames = sync.OnceValue(func() map[string]string {
	names := map[string]string{}
	for line := range strings.Lines(pyVmomiTable) {
		name, class, _ := strings.Cut(strings.TrimSpace(line), " ")
		names[name] = class
	}
	return names
})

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
			data[TypeKey] = cmp.Or(pyVmomiNames()[name], newerName(name))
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
