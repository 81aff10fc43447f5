package nova

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"github.com/tidwall/gjson"

	"settle/pkg/openstack/rest"
	"settle/pkg/web"
)

// Group is a server group. MaxPerHost is for the policy anti-affinity.
type Group struct {
	ID, Name, Policy string
	Members          []string
	MaxPerHost       int
}

// Groups lists the server groups of every project.
func Groups(ctx context.Context, cloud rest.Cloud) ([]Group, error) {
	var all []Group
	// This list has neither markers nor links, so only an empty page is the last.
	for {
		list := rest.List{Request: Request(http.MethodGet, "os-server-groups", nil), Key: "server_groups"}
		list.Query, list.Timeout = url.Values{"all_projects": {"1"}, "offset": {strconv.Itoa(len(all))}}, listTimeout
		page, err := rest.All(ctx, cloud, list, parseGroup)
		if err != nil || len(page) == 0 || len(all) > 0 && page[0].ID == all[0].ID {
			return all, err
		}
		all = append(all, page...)
	}
}

func parseGroup(record gjson.Result) Group {
	group := Group{
		ID: rest.Text(record, "id"), Name: rest.Text(record, "name"), Policy: rest.Text(record, "policy"),
		MaxPerHost: max(1, int(record.Get("rules.max_server_per_host").Int())),
	}
	for member := range record.Get("members").Values() {
		group.Members = append(group.Members, member.Str)
	}
	return group
}

// PinnedZone reads the availability zone that a server may not leave, or "". nova says so only from 2024.1.
func PinnedZone(ctx context.Context, cloud rest.Cloud, server string) (zone string, known bool, err error) {
	request := Request(http.MethodGet, ServerPath(server), nil)
	request.Microversion = "2.96"
	reply, err := cloud.Get(ctx, request)
	if web.Status(err) == http.StatusNotAcceptable {
		return "", false, nil
	}
	return rest.Text(reply, "server.pinned_availability_zone"), err == nil, err
}
