// Package keystoneregister is the module keystone_register: it makes Keystone hold a service's catalog entries,
// users, roles and grants.
package keystoneregister

import "settle/pkg/ansible"

// result names what exists after the run, and what failed.
type result struct {
	Services []serviceResult `json:"services" doc:"The given services that exist after the run. In check mode, those that exist now."`
	Users    []userResult    `json:"users" doc:"The given users that exist after the run. In check mode, those that exist now."`
	Domains  []domainResult  `json:"domains" doc:"Those of domains that exist after the run. In check mode, those that exist now."`
	Failures []failure       `json:"failures" doc:"What failed in the last try, in order."`
	Tries    int             `json:"tries" doc:"The number of tries. It is above 1 only with outage_retries."`
}

// serviceResult is one service.
type serviceResult struct {
	Name string `json:"name" doc:"Its name."`
	Type string `json:"type" doc:"Its type."`
	ID   string `json:"id" doc:"Its id."`
}

// userResult is one user.
type userResult struct {
	Name string `json:"name" doc:"Their name."`
	ID   string `json:"id" doc:"Their id."`
}

type domainResult struct {
	Name string `json:"name" doc:"Its name."`
	ID   string `json:"id" doc:"Its id."`
}

// failure is one thing that could not be done.
type failure struct {
	Item string `json:"item" doc:"What it is about, such as user nova."`
	Op   string `json:"op" doc:"The step that failed."`
	Msg  string `json:"msg" masked:"true" doc:"Why."`
}

// Module is keystone_register.
var Module = ansible.Define(docs, run)
