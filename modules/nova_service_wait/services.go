package novaservicewait

import (
	"context"
	"net/http"

	"settle/pkg/openstack/nova"
	"settle/pkg/openstack/rest"
	"settle/pkg/web"
)

// lister asks nova for the services of one binary.
type lister struct {
	cloud  rest.Cloud
	binary string
	// beforeStein is set once nova has refused microversion 2.69.
	beforeStein bool
}

func (l *lister) list(ctx context.Context) ([]nova.Service, error) {
	if !l.beforeStein {
		services, err := nova.Services(ctx, l.cloud, l.binary, "2.69")
		if web.Status(err) != http.StatusNotAcceptable {
			return services, err
		}
		l.beforeStein = true
	}
	return nova.Services(ctx, l.cloud, l.binary, "")
}
