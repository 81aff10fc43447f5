package servicewait

import (
	"context"
	"net/http"

	"settle/pkg/openstack"
	"settle/pkg/openstack/internal/nova"
	"settle/pkg/openstack/internal/rest"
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
		if openstack.Status(err) != http.StatusNotAcceptable {
			return services, err
		}
		l.beforeStein = true
	}
	return nova.Services(ctx, l.cloud, l.binary, "")
}
