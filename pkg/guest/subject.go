package guest

import "cmp"

// Subject names the VM in warnings and in the log.
func (id *Identity) Subject() string { return cmp.Or(id.Name, id.label()) }
