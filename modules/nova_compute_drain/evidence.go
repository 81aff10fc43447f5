package novacomputedrain

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/openstack/nova"
	"settle/pkg/openstack/rest"
)

// memoryCopied gives the progress of a live migration, such as 45%, or "" before the hypervisor has reported any.
func memoryCopied(ctx context.Context, cloud rest.Cloud, migration nova.Migration) (string, error) {
	reply, err := cloud.Get(ctx, nova.Request(http.MethodGet, nova.ServerPath(migration.Server)+"/migrations", nil))
	if rest.NotFound(err) {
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

// whyActionFailed gives nova's reason for the failure of a server's latest migration, or "", and the id of that request.
// A migration that found no host leaves no fault on its server, only an event.
func whyActionFailed(ctx context.Context, cloud rest.Cloud, server string) (reason, request string, err error) {
	_, request, err = latestAction(ctx, cloud, server, "live-migration", "migrate", "confirmResize")
	var reply gjson.Result
	if request != "" {
		reply, err = cloud.Get(ctx, nova.Request(http.MethodGet, actionsPath(server)+"/"+url.PathEscape(request), nil))
	}
	if rest.NotFound(err) {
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

// latestAction gives the newest of a server's actions that has one of the names, and the id of its request.
func latestAction(ctx context.Context, cloud rest.Cloud, server string, names ...string) (name, request string, err error) {
	list := rest.List{Request: nova.Request(http.MethodGet, actionsPath(server), nil), Key: "instanceActions"}
	err = cloud.Each(ctx, list, func(action gjson.Result) bool {
		// The newest comes first.
		if slices.Contains(names, action.Get("action").Str) {
			name, request = action.Get("action").Str, action.Get("request_id").Str
		}
		return name == ""
	})
	return name, request, err
}
