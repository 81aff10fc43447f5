// Package vmwaretag is vmware_tag.
package vmwaretag

import "settle/pkg/vsphere"

type result struct {
	Tag *outcome `json:"tag_status,omitempty" returned:"on success, unless the tag was absent already" doc:"The tag."`
}

type outcome struct {
	ID      string `json:"tag_id" doc:"Its id. It is empty in check mode for one that would be created."`
	Message string `json:"msg" doc:"What was done, or in check mode would be."`
}

// Module is vmware_tag.
var Module = vsphere.Define(docs, manage, requireCategory)
