// Package vspherecopy is vsphere_copy.
package vspherecopy

import "settle/pkg/ansible"

// Module is vsphere_copy.
var Module = ansible.Define(docs, manage)

type result struct {
	URL    string `json:"url,omitempty" returned:"when the datastore was found" doc:"Where the server offers the file."`
	Status int    `json:"status,omitempty" returned:"on success, unless check mode lacks src or the datastore" doc:"201 for a new file, and 200 for one that was there."`
	Reason string `json:"reason,omitempty" returned:"on success, unless check mode lacks src or the datastore" doc:"That status in words: Created or OK."`
}
