// Package vmwarecategory is vmware_category.
package vmwarecategory

import "settle/pkg/vsphere"

type result struct {
	Category *outcome `json:"category_results,omitempty" returned:"on success, unless the category was absent already" doc:"The category."`
}

type outcome struct {
	ID      string `json:"category_id" doc:"Its id. It is empty in check mode for one that would be created."`
	Message string `json:"msg" doc:"What was done, or in check mode would be."`
}

// Module is vmware_category.
var Module = vsphere.Define(docs, manage)
