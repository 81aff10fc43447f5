// Package keystoneregister is the module keystone_register: it makes Keystone hold a service's catalog entries,
// users, roles and grants.
package keystoneregister

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"settle/modules/keystone_register/identity"
	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/openstack"
	"settle/pkg/plan"
	"settle/pkg/runlog"
	"settle/pkg/web"
)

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
var Module = openstack.Define(docs, manage)

// Start reports whether the task has any item.
func (o *options) Start(*result) bool {
	return len(o.Services)+len(o.Users)+len(o.Roles)+len(o.UserRoles)+len(o.Domains) > 0
}

func manage(ctx context.Context, cloud *openstack.Client, want *options, out *result) error {
	region := cmp.Or(string(want.EndpointRegion), cloud.Region())
	if region == "" && slices.ContainsFunc(want.Services, func(s serviceItem) bool { return len(s.Endpoints) > 0 }) {
		return ansible.Failf(ansible.OpValidate, "endpoints need a region; give endpoint_region or region_name")
	}
	batch, passwords := &plan.Batch{Run: cloud.Run}, map[userPassword]passwordState{}
	for {
		*out = result{Tries: out.Tries + 1}
		j := &job{Keystone: identity.Keystone{Client: cloud}, batch: batch, passwords: passwords, options: want, result: out, region: region}
		batch.Note = j.note
		err := j.try(ctx)
		// Check mode changes nothing, so a second try would plan the same writes again.
		planned := cloud.Run.CheckMode && batch.Changed()
		if ctx.Err() != nil || !web.Transient(j.diagnosed()) || planned || out.Tries > want.OutageRetries {
			return err
		}
		runlog.State(ctx, fmt.Sprintf("try %d met an outage: %v", out.Tries, err))
		if clock.Sleep(ctx, clock.Seconds(want.OutageDelay)) != nil {
			return err
		}
	}
}
