package nova

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"settle/pkg/openstack/rest"
)

// HowToMap is advice for a host that has no mapping. A removed host that returns keeps a mark that plain discovery skips.
const HowToMap = "to map it, run nova-manage cell_v2 discover_hosts --by-service"

// IsMapped reports that a host is mapped to a cell, and has a hypervisor there. Unlike the list of hypervisors,
// it works while another cell is down. Later microversions lack the call.
func IsMapped(ctx context.Context, cloud rest.Cloud, host string) (bool, error) {
	request := Request(http.MethodGet, "os-hosts/"+url.PathEscape(host), nil)
	request.Microversion = "2.42"
	_, err := cloud.Get(ctx, request)
	if rest.NotFound(err) {
		return false, nil
	}
	return err == nil, err
}

// adviseMapping adds to the refusal of a call that names its host.
func adviseMapping(err error) error {
	if err != nil && strings.Contains(err.Error(), "is not mapped to any cell") {
		return fmt.Errorf("%w; %s", err, HowToMap)
	}
	return err
}
