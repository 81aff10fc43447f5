// Package pvc forwards the names that it had before kubevirt_pvc moved.
//
// Deprecated: Use settle/pkg/kube/claim.
package pvc

import "settle/pkg/kube/claim"

// Module is claim.Module.
var Module = claim.Module

// Bucket is claim.Bucket.
type Bucket = claim.Bucket

// CDISource is claim.CDISource.
type CDISource = claim.CDISource

// Change is claim.Change.
type Change = claim.Change

// Endpoint is claim.Endpoint.
type Endpoint = claim.Endpoint

// Options is claim.Options.
type Options = claim.Options

// Original is claim.Original.
type Original = claim.Original

// Outcome is claim.Outcome.
type Outcome = claim.Outcome

// Result is claim.Result.
type Result = claim.Result

// Size is claim.Size.
type Size = claim.Size
