package fleet

import (
	"strconv"

	"settle/pkg/vsphere"
)

// AttributeName is the name of a custom attribute, or its key if the definition could not be read.
func AttributeName(layout *vsphere.Layout, key int32) string {
	for _, field := range layout.Fields {
		if field.Key == key {
			return field.Name
		}
	}
	return strconv.Itoa(int(key))
}
