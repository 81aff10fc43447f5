package openstack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"

	"settle/pkg/lists"
	"settle/pkg/web"
)

// Endpoint logs in if need be, and returns the root of a service's API, with its version and a final slash.
func (c *Client) Endpoint(ctx context.Context, service Service) (string, error) {
	token, err := c.Login(ctx)
	if err != nil {
		return "", err
	}
	var address string
	if override := c.keyFor(service, "endpoint_override"); override != "" {
		address, err = c.settings.Address(override)
	} else {
		address, err = c.fromCatalog(token, service)
	}
	if err != nil && c.tokenIsKept {
		// The service may have been registered since the token was issued.
		c.dropToken()
		return c.Endpoint(ctx, service)
	}
	if err != nil {
		return "", web.FailedLogin(err)
	}
	return service.root(address, token.Project.ID), nil
}

// keyFor finds a service's own setting, such as block_storage_interface or volumev3_interface. It is "" if there is none.
func (c *Client) keyFor(service Service, setting string) string {
	for _, serviceType := range service.api().types {
		if key := strings.ReplaceAll(serviceType, "-", "_") + "_" + setting; c.settings.HasAny(key) {
			return key
		}
	}
	return ""
}

// valueFor is a service's own setting, or else the cloud's.
func (c *Client) valueFor(service Service, setting string) string {
	return c.settings[cmp.Or(c.keyFor(service, setting), setting)]
}

func (c *Client) interfaceOf(service Service) (string, error) {
	text := cmp.Or(c.valueFor(service, "interface"), "public")
	var iface Interface
	if err := iface.UnmarshalText([]byte(text)); err != nil {
		return "", fmt.Errorf("the cloud's interface %w (got %q)", err, text)
	}
	return string(iface), nil
}

func (c *Client) fromCatalog(token *Token, service Service) (string, error) {
	if token.scope() == "" {
		return "", errors.New("the token has no scope, and so no catalog; give project_name or system_scope in the credentials")
	}
	iface, err := c.interfaceOf(service)
	if err != nil {
		return "", err
	}
	region := c.valueFor(service, "region_name")
	var all []tokens.Endpoint
	for _, serviceType := range service.api().types {
		for _, entry := range token.Catalog {
			if entry.Type == serviceType {
				all = append(all, entry.Endpoints...)
			}
		}
	}
	// Each region offers its first endpoint, which is one of the preferred type.
	var regions, addresses []string
	for _, endpoint := range all {
		own := regionOf(endpoint)
		if endpoint.Interface == iface && (region == "" || own == region) && !slices.Contains(regions, own) {
			regions, addresses = append(regions, own), append(addresses, endpoint.URL)
		}
	}
	switch {
	case len(addresses) == 0:
		return "", missingEndpoint(token, service, iface, region, all)
	case len(slices.Compact(addresses)) == 1:
	case service == Identity:
		// The regions of one cloud share Keystone's records, so any of its endpoints gives the same result.
		c.Run.Warn("The catalog has %s in several regions, and the first, %s, is used. Set region_name to choose.", service.Name, regions[0])
	default:
		return "", fmt.Errorf("the catalog has %s in the regions %s; give region_name to choose one", service.Name, ListRegions(regions))
	}
	return addresses[0], nil
}

// ListRegions words some regions, each once and in order. An endpoint may have none.
func ListRegions(regions []string) string {
	names := lists.Map(regions, func(region string) string { return cmp.Or(region, "(no region)") })
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}

func regionOf(endpoint tokens.Endpoint) string {
	return cmp.Or(endpoint.RegionID, endpoint.Region)
}

func missingEndpoint(token *Token, service Service, iface, region string, all []tokens.Endpoint) error {
	text := fmt.Sprintf("the catalog has no %s endpoint for %s", iface, service.Type)
	if region != "" {
		text += fmt.Sprintf(" in the region %q", region)
	}
	has := lists.Map(all, func(e tokens.Endpoint) string { return cmp.Or(regionOf(e), "no region") + " (" + e.Interface + ")" })
	if len(all) == 0 {
		for _, entry := range token.Catalog {
			if len(entry.Endpoints) > 0 {
				has = append(has, entry.Type)
			}
		}
	}
	slices.Sort(has)
	text += "; it has " + cmp.Or(strings.Join(slices.Compact(has), ", "), "nothing")
	if token.Project.ID == "" && service.api().projectInURL {
		text += ". An endpoint with a project id in its URL is listed only for a token with project scope"
	}
	return errors.New(text)
}
