// Package keystoneregister forwards the names that it had before the module moved.
//
// Deprecated: Use settle/pkg/openstack/register.
package keystoneregister

import "settle/pkg/openstack/register"

// Module is [register.Module].
var Module = register.Module

type (
	// Endpoint is [register.Endpoint].
	Endpoint = register.Endpoint
	// Failure is [register.Failure].
	Failure = register.Failure
	// Item is [register.Item].
	Item = register.Item
	// Name is [register.Name].
	Name = register.Name
	// Options is [register.Options].
	Options = register.Options
	// Result is [register.Result].
	Result = register.Result
	// Service is [register.Service].
	Service = register.Service
	// ServiceResult is [register.ServiceResult].
	ServiceResult = register.ServiceResult
	// User is [register.User].
	User = register.User
	// UserResult is [register.UserResult].
	UserResult = register.UserResult
	// UserRole is [register.UserRole].
	UserRole = register.UserRole
)
