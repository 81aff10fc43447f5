package inventory

import (
	"cmp"
	"maps"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/vsphere"
)

// mostHints bounds the faults in one message.
const mostHints = 3

func (v *Inventory) noteUnread(s *vsphere.Session, object types.ObjectContent) {
	err := cmp.Or(s.Withheld(object.Obj, object.MissingSet, vsphere.IsBreakdown), s.Withheld(object.Obj, object.MissingSet, vsphere.IsDenial))
	if err != nil {
		v.unread[vsphere.Bare(object.Obj)] = err
	}
}

// Unread says why an object, or some property of it, could not be read. It is nil if all was read.
func (v *Inventory) Unread(ref *vsphere.Ref) error {
	if ref == nil {
		return nil
	}
	return v.unread[vsphere.Bare(*ref)]
}

// Broken lists what the server failed to read of objects of those kinds, for a reason other than a privilege.
func (v *Inventory) Broken(kinds ...string) []error {
	return v.faultsOf(kinds, func(ref vsphere.Ref) bool { return vsphere.IsBreakdown(v.unread[ref]) })
}

func (v *Inventory) faultsOf(kinds []string, wanted func(vsphere.Ref) bool) (faults []error) {
	for _, ref := range slices.SortedFunc(maps.Keys(v.unread), func(a, b vsphere.Ref) int { return cmp.Compare(a.Value, b.Value) }) {
		if slices.Contains(kinds, ref.Type) && wanted(ref) {
			faults = append(faults, v.unread[ref])
		}
	}
	return faults
}

// Unreadable names what keeps this user from reading objects of those kinds, one of which may be the one sought.
// It gives a clause to append to a message, or "".
func (v *Inventory) Unreadable(kinds ...string) string {
	// The server has mentioned these, and they are not in the inventory.
	nameless := v.faultsOf(kinds, func(ref vsphere.Ref) bool { return v.Entities[ref] == nil })
	_, faults := lists.Group(append(v.Broken(kinds...), nameless...), error.Error)
	if len(faults) == 0 {
		return ""
	}
	return "; it may be one that could not be read: " + phrase.Abridge(faults, "; ", mostHints)
}

// Because gives the reason that an object, or a property of it, could not be read, as a clause to append to a message, or "".
func (v *Inventory) Because(ref *vsphere.Ref) string {
	if err := v.Unread(ref); err != nil {
		return ": " + err.Error()
	}
	return ""
}
