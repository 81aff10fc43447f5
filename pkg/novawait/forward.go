// Package novawait forwards the names that it had before the module moved.
//
// Deprecated: Use settle/pkg/openstack/servicewait.
package novawait

import "settle/pkg/openstack/servicewait"

// Module is [servicewait.Module].
var Module = servicewait.Module

type (
	// Options is [servicewait.Options].
	Options = servicewait.Options
	// Result is [servicewait.Result].
	Result = servicewait.Result
	// Service is [servicewait.Service].
	Service = servicewait.Service
)
