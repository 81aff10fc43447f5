package nova

import (
	"context"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"

	"settle/pkg/openstack/rest"
)

// AggregatesOf lists the names of the aggregates that a host is in, in order.
func AggregatesOf(ctx context.Context, cloud rest.Cloud, host string) ([]string, error) {
	var names []string
	list := rest.List{Request: Request(http.MethodGet, "os-aggregates", nil), Key: "aggregates"}
	err := cloud.Each(ctx, list, func(record gjson.Result) bool {
		if slices.ContainsFunc(record.Get("hosts").Array(), func(member gjson.Result) bool { return member.Str == host }) {
			names = append(names, rest.Text(record, "name"))
		}
		return true
	})
	slices.Sort(names)
	return names, err
}
