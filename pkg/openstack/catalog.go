package openstack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"
)

// Service is an API in the catalog.
type Service struct{ Type, Name string }

// The services that the modules call.
var (
	Identity = Service{"identity", "Keystone"}
	Compute  = Service{"compute", "nova"}
)

// Endpoint logs in if need be, and returns the root of a service's API, with its version and a final slash.
func (c *Client) Endpoint(ctx context.Context, service Service) (string, error) {
	token, err := c.Login(ctx)
	if err != nil {
		return "", err
	}
	var address string
	if override := service.Type + "_endpoint_override"; c.settings.hasAny(override) {
		address, err = c.settings.address(override)
	} else {
		address, err = c.fromCatalog(token, service)
	}
	if err != nil {
		return "", loginError{err}
	}
	address = withProject(address, token.Project.ID)
	if service == Identity {
		return identityRoot(address), nil
	}
	return computeRoot(address), nil
}

func computeRoot(address string) string {
	address = strings.TrimRight(address, "/") + "/"
	if parsed, err := url.Parse(address); err == nil && !strings.Contains(parsed.Path, "/v2") {
		return address + "v2.1/"
	}
	return address
}

func (s settings) interfaceOf(service Service) (string, error) {
	text := cmp.Or(s[service.Type+"_interface"], s["interface"], "public")
	var face Interface
	if err := face.UnmarshalText([]byte(text)); err != nil {
		return "", fmt.Errorf("the cloud's interface %w (got %q)", err, text)
	}
	return string(face), nil
}

func (c *Client) fromCatalog(token *Token, service Service) (string, error) {
	if token.scope() == "" {
		return "", errors.New("the token has no scope, and so no catalog; give project_name or system_scope in the credentials")
	}
	face, err := c.settings.interfaceOf(service)
	if err != nil {
		return "", err
	}
	region := cmp.Or(c.settings[service.Type+"_region_name"], c.Region())
	var all, matching []tokens.Endpoint
	for _, entry := range token.Catalog {
		if entry.Type == service.Type {
			all = append(all, entry.Endpoints...)
		}
	}
	for _, endpoint := range all {
		if endpoint.Interface == face && (region == "" || regionOf(endpoint) == region) {
			matching = append(matching, endpoint)
		}
	}
	if len(matching) == 0 {
		return "", missingEndpoint(token, service, face, region, all)
	}
	first := matching[0]
	if slices.ContainsFunc(matching, func(e tokens.Endpoint) bool { return regionOf(e) != regionOf(first) && e.URL != first.URL }) {
		c.reporter.Warn("The catalog has %s in several regions, and the first, %s, is used. Set region_name to choose.", service.Name, regionOf(first))
	}
	return first.URL, nil
}

func regionOf(endpoint tokens.Endpoint) string {
	return cmp.Or(endpoint.RegionID, endpoint.Region)
}

func missingEndpoint(token *Token, service Service, face, region string, all []tokens.Endpoint) error {
	text := fmt.Sprintf("the catalog has no %s endpoint for %s", face, service.Type)
	if region != "" {
		text += fmt.Sprintf(" in the region %q", region)
	}
	var has []string
	for _, endpoint := range all {
		has = append(has, cmp.Or(regionOf(endpoint), "no region")+" ("+endpoint.Interface+")")
	}
	if len(all) == 0 {
		for _, entry := range token.Catalog {
			if len(entry.Endpoints) > 0 {
				has = append(has, entry.Type)
			}
		}
	}
	slices.Sort(has)
	text += "; it has " + cmp.Or(strings.Join(slices.Compact(has), ", "), "nothing")
	if token.Project.ID == "" && service == Compute {
		text += ". An endpoint with a project id in its URL is listed only for a token with project scope"
	}
	return errors.New(text)
}
