package vsphere

import (
	"context"
	"fmt"
	"net/url"

	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/soap"
)

// The storage policy service has an API of its own. These few types spare every task the start-up cost of all of it.
type (
	policyID struct {
		UniqueID string `xml:"uniqueId"`
	}
	policyServices struct {
		ProfileManager Ref `xml:"profileManager"`
	}
	policy struct {
		ID   policyID `xml:"profileId"`
		Name string   `xml:"name"`
	}

	// PbmRetrieveServiceContent is a request; its name is the method's.
	PbmRetrieveServiceContent struct {
		This Ref `xml:"_this"`
	}
	// PbmQueryProfile is a request.
	PbmQueryProfile struct {
		This         Ref    `xml:"_this"`
		ResourceType string `xml:"resourceType>resourceType"`
		Category     string `xml:"profileCategory"`
	}
	// PbmRetrieveContent is a request.
	PbmRetrieveContent struct {
		This Ref        `xml:"_this"`
		IDs  []policyID `xml:"profileIds"`
	}
)

// StoragePolicy returns the id of the storage policy of that name.
func (c *Client) StoragePolicy(ctx context.Context, name string) (string, error) {
	var policies []policy
	err := c.reading(ctx, func() error {
		instance := Ref{Type: "PbmServiceInstance", Value: "ServiceInstance"}
		services, err := send[policyServices](ctx, c, c.policyMessage(&PbmRetrieveServiceContent{instance}))
		if err != nil {
			return err
		}
		ids, err := send[[]policyID](ctx, c, c.policyMessage(&PbmQueryProfile{services.ProfileManager, "STORAGE", "REQUIREMENT"}))
		if err != nil || len(ids) == 0 {
			return err
		}
		policies, err = send[[]policy](ctx, c, c.policyMessage(&PbmRetrieveContent{services.ProfileManager, ids}))
		return err
	})
	if err != nil {
		return "", fmt.Errorf("cannot list the storage policies: %w", err)
	}
	for _, candidate := range policies {
		if candidate.Name == name {
			return candidate.ID.UniqueID, nil
		}
	}
	return "", fmt.Errorf("vCenter has no storage policy named %q", name)
}

func (c *Client) policyMessage(body any) message {
	m := message{path: "/pbm", namespace: "urn:pbm", body: body}
	for _, cookie := range c.http.Jar.Cookies(&url.URL{Scheme: "https", Host: c.server, Path: vim25.Path}) {
		if cookie.Name == soap.SessionCookieName {
			m.header.Cookie = &soap.HeaderElement{Value: cookie.Value}
		}
	}
	return m
}
