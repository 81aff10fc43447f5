package vsphere

import (
	"fmt"

	"github.com/vmware/govmomi/vim25/types"
)

// A read succeeds even if the server withholds some properties. It lists each under missingSet, with a fault.
// This file keeps those faults, so that nobody takes what could not be read for what does not exist.

// Withheld gives the fault of the first missing property that the test accepts, or nil.
func (s *Session) Withheld(object Ref, missing []types.MissingProperty, accepts func(error) bool) error {
	for _, property := range missing {
		if fault := s.FaultOf(property.Fault); accepts(fault) {
			return fmt.Errorf("cannot read %s of %s: %w", property.Path, object.Value, fault)
		}
	}
	return nil
}

// WithheldByPath gives the fault of each missing property.
func (s *Session) WithheldByPath(object Ref, missing []types.MissingProperty) map[string]error {
	faults := map[string]error{}
	for i, property := range missing {
		faults[property.Path] = s.Withheld(object, missing[i:i+1], func(error) bool { return true })
	}
	return faults
}

// Missing finds a fault of those kinds among an object's missing properties.
func (s *Session) Missing(object types.ObjectContent, kinds ...string) error {
	return s.Withheld(object.Obj, object.MissingSet, OfKind(kinds...))
}

// OfKind gives the test for a fault of one of those kinds.
func OfKind(kinds ...string) func(error) bool {
	return func(fault error) bool { return IsFault(fault, kinds...) }
}

// IsDenial reports whether the user lacks a privilege.
func IsDenial(fault error) bool {
	return IsFault(fault, "NoPermission")
}

// IsBreakdown reports whether the server failed to read a property that exists and that the user may read.
func IsBreakdown(fault error) bool {
	return fault != nil && !IsFault(fault, "NoPermission", "NotAuthenticated", "ManagedObjectNotFound", "InvalidProperty")
}
