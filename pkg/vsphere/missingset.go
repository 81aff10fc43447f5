package vsphere

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/vmware/govmomi/vim25/types"
)

// A read succeeds even if the server withholds some properties. It lists each under missingSet, with a fault.
// This file keeps those faults, so that nobody takes what could not be read for what does not exist.

// withheld gives the fault of the first missing property that the test accepts, or nil.
func (c *Client) withheld(object Ref, missing []types.MissingProperty, accepts func(error) bool) error {
	for _, property := range missing {
		fault := c.fault(property.Fault.LocalizedMessage, property.Fault.Fault)
		if accepts(fault) {
			return fmt.Errorf("cannot read %s of %s: %w", property.Path, object.Value, fault)
		}
	}
	return nil
}

// missing finds a fault of those kinds among an object's missing properties.
func (c *Client) missing(object types.ObjectContent, kinds ...string) error {
	return c.withheld(object.Obj, object.MissingSet, func(fault error) bool { return IsFault(fault, kinds...) })
}

func isDenial(fault error) bool {
	return IsFault(fault, "NoPermission")
}

// isBreakdown reports whether the server failed to read a property that exists and that the user may read.
func isBreakdown(fault error) bool {
	return fault != nil && !IsFault(fault, "NoPermission", "NotAuthenticated", "ManagedObjectNotFound", "InvalidProperty")
}

func (c *Client) noteUnread(inventory *Inventory, object types.ObjectContent) {
	err := cmp.Or(c.withheld(object.Obj, object.MissingSet, isBreakdown), c.withheld(object.Obj, object.MissingSet, isDenial))
	if err == nil {
		return
	}
	if inventory.unread == nil {
		inventory.unread = map[Ref]error{}
	}
	inventory.unread[plain(object.Obj)] = err
}

// Unread says why an object, or some property of it, could not be read. It is nil if all was read.
func (v *Inventory) Unread(ref *Ref) error {
	if ref == nil {
		return nil
	}
	return v.unread[plain(*ref)]
}

// Nameless lists why objects of those kinds are not in the inventory, though the server has mentioned them.
func (v *Inventory) Nameless(kinds ...string) []error {
	return v.faultsOf(kinds, func(ref Ref) bool { return v.Entities[ref] == nil })
}

// Broken lists what the server failed to read of objects of those kinds, for a reason other than a privilege.
func (v *Inventory) Broken(kinds ...string) []error {
	return v.faultsOf(kinds, func(ref Ref) bool { return isBreakdown(v.unread[ref]) })
}

func (v *Inventory) faultsOf(kinds []string, wanted func(Ref) bool) (faults []error) {
	for _, ref := range slices.SortedFunc(maps.Keys(v.unread), func(a, b Ref) int { return cmp.Compare(a.Value, b.Value) }) {
		if slices.Contains(kinds, ref.Type) && wanted(ref) {
			faults = append(faults, v.unread[ref])
		}
	}
	return faults
}
