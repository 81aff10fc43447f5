// Package vcenterfolder is vcenter_folder.
package vcenterfolder

import "settle/pkg/vsphere"

// Module is vcenter_folder.
var Module = vsphere.Define(docs, manage)

type result struct {
	Result outcome `json:"result" doc:"The folder. It is empty for state absent."`
}

type outcome struct {
	Path string `json:"path,omitempty" returned:"for state present" doc:"The folder's inventory path."`
	Msg  string `json:"msg,omitempty" returned:"for state present" doc:"Whether the folder was there or is new, in words."`
}
