// Package pvc forwards the names that it had before kubevirt_pvc moved.
//
// Deprecated: Use settle/pkg/kube/claim.
package pvc

import "settle/pkg/kube/claim"

// Module is claim.Module.
var Module = claim.Module

// The types of claim.
type (
	Bucket    = claim.Bucket
	CDISource = claim.CDISource
	Change    = claim.Change
	Endpoint  = claim.Endpoint
	Options   = claim.Options
	Original  = claim.Original
	Outcome   = claim.Outcome
	Result    = claim.Result
	Size      = claim.Size
)
