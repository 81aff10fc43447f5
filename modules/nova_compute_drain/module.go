// Package novacomputedrain is the module nova_compute_drain: it disables a compute host and moves its servers to other hosts.
package novacomputedrain

import "settle/pkg/ansible"

type result struct {
	Moved          []moved `json:"moved" doc:"The servers that moved while the task ran, whoever started their migration. In check mode, those that would."`
	Left           []left  `json:"left" doc:"What the drain did not or could not move, and why."`
	DisabledReason string  `json:"disabled_reason" masked:"true" doc:"The reason that stands on the host's service. It is someone else's if they disabled it first."`
}

type moved struct {
	ID        string `json:"id" doc:"The server's id."`
	Name      string `json:"name" doc:"Its name."`
	ProjectID string `json:"project_id" doc:"Its project."`
	Status    string `json:"status" doc:"Its status on the new host."`
	Migration string `json:"migration" doc:"One of live and cold."`
	To        string `json:"to" doc:"The new host. In check mode it is empty, unless it is already chosen."`
}

type left struct {
	ID        string `json:"id" doc:"The server's id, or that of an allocation's consumer."`
	Name      string `json:"name" doc:"The server's name. Empty for an allocation that is no server's."`
	ProjectID string `json:"project_id" doc:"Its project."`
	Status    string `json:"status" doc:"Its status."`
	Cause     string `json:"cause" doc:"One of stopped, allowed, leaked and unconfirmable, which are no failure, or of migration_failed, refused, unmovable, unconfirmed, migrating, busy, not_started and allocation."`
	Reason    string `json:"reason" masked:"true" doc:"Why, in nova's own words where it gives any."`
}

// Module is nova_compute_drain.
var Module = ansible.Define(docs, run)
