// Package vmwaretagmanager is vmware_tag_manager.
package vmwaretagmanager

import "settle/pkg/vsphere"

type result struct {
	Status *status `json:"tag_status,omitempty" returned:"once the plan is made, after a failed write too; not if check mode lacks the object or a tag" doc:"The object's tags, each as its category's id, a colon and its name."`
}

type status struct {
	Previous []string `json:"previous_tags" doc:"Those that it had."`
	Current  []string `json:"current_tags" doc:"Those that it has, or in check mode would have."`
	Attached []string `json:"attached_tags" doc:"Those that it has gained."`
	Detached []string `json:"detached_tags" doc:"Those that it has lost."`
}

// Module is vmware_tag_manager.
var Module = vsphere.Define(docs, manage)
