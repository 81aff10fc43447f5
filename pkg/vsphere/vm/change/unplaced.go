package change

import "settle/pkg/vsphere"

// WhyUnplaced explains a Placement with no compute resource, and names the privileges that are missing.
func (t Target) WhyUnplaced() string {
	text := "this user can read neither its host nor its pool"
	for _, ref := range []*vsphere.Ref{t.VM.Runtime.Host, t.VM.ResourcePool} {
		if err := t.Inventory.Unread(ref); err != nil {
			text += ": " + err.Error()
		}
	}
	return text
}
