// Package evidence reads what a drain only reports: how far a migration has come, and why one has failed or would fail.
package evidence

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/openstack"
	"settle/pkg/openstack/nova"
)

// MemoryCopied gives the progress of a live migration, such as 45%, or "" before the hypervisor has reported any.
func MemoryCopied(ctx context.Context, cloud *openstack.Client, migration nova.Migration) (string, error) {
	reply, err := cloud.Read(ctx, nova.Get(nova.ServerPath(migration.Server)+"/migrations"))
	if openstack.NotFound(err) {
		return "", nil
	}
	for _, record := range reply.Get("migrations").Array() {
		total := record.Get("memory_total_bytes").Float()
		if record.Get("uuid").Str == migration.ID && total > 0 {
			return fmt.Sprintf("%.0f%%", 100*(1-record.Get("memory_remaining_bytes").Float()/total)), nil
		}
	}
	return "", err
}

// WhyActionFailed gives nova's reason for the failure of a server's latest migration, or "", and the id of that request.
// A migration that found no host leaves no fault on its server, only an event.
func WhyActionFailed(ctx context.Context, cloud *openstack.Client, server string) (reason, request string, err error) {
	_, request, err = LatestAction(ctx, cloud, server, "live-migration", "migrate", "confirmResize")
	var reply gjson.Result
	if request != "" {
		reply, err = cloud.Read(ctx, nova.Get(actionsPath(server)+"/"+url.PathEscape(request)))
	}
	if openstack.NotFound(err) {
		return "", "", nil
	}
	var reasons []string
	for _, event := range reply.Get(`instanceAction.events.#(result=="Error")#`).Array() {
		if details := strings.Join(strings.Fields(event.Get("details").Str), " "); details != "" && !slices.Contains(reasons, details) {
			reasons = append(reasons, details)
		}
	}
	return strings.Join(reasons, "; "), request, err
}

func actionsPath(server string) string { return nova.ServerPath(server) + "/os-instance-actions" }

// LatestAction gives the newest of a server's actions that has one of the names, and the id of its request.
func LatestAction(ctx context.Context, cloud *openstack.Client, server string, names ...string) (name, request string, err error) {
	list := openstack.List{Request: nova.Get(actionsPath(server)), Key: "instanceActions"}
	err = cloud.List(ctx, list, func(action gjson.Result) bool {
		// The newest comes first.
		if slices.Contains(names, action.Get("action").Str) {
			name, request = action.Get("action").Str, action.Get("request_id").Str
		}
		return name == ""
	})
	return name, request, err
}
