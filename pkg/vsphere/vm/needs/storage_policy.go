package needs

import (
	"context"
	"fmt"

	"settle/pkg/vsphere"
)

// The storage policy service has an API of its own. These few types spare every task the start-up cost of all of it.
type (
	policyID struct {
		UniqueID string `xml:"uniqueId"`
	}
	policyServices struct {
		ProfileManager vsphere.Ref `xml:"profileManager"`
	}
	policy struct {
		ID   policyID `xml:"profileId"`
		Name string   `xml:"name"`
	}

	// PbmRetrieveServiceContent is a request; its name is the method's.
	PbmRetrieveServiceContent struct {
		This vsphere.Ref `xml:"_this"`
	}
	// PbmQueryProfile is a request.
	PbmQueryProfile struct {
		This         vsphere.Ref `xml:"_this"`
		ResourceType string      `xml:"resourceType>resourceType"`
		Category     string      `xml:"profileCategory"`
	}
	// PbmRetrieveContent is a request.
	PbmRetrieveContent struct {
		This vsphere.Ref `xml:"_this"`
		IDs  []policyID  `xml:"profileIds"`
	}
)

// storagePolicy returns the id of the storage policy of that name.
func storagePolicy(ctx context.Context, s *vsphere.Session, name string) (string, error) {
	var policies []policy
	service := vsphere.Service{Path: "/pbm", Namespace: "urn:pbm"}
	err := s.Reading(ctx, func() error {
		instance := vsphere.Ref{Type: "PbmServiceInstance", Value: "ServiceInstance"}
		services, err := vsphere.SendTo[policyServices](ctx, s, service, &PbmRetrieveServiceContent{instance})
		if err != nil {
			return err
		}
		ids, err := vsphere.SendTo[[]policyID](ctx, s, service, &PbmQueryProfile{services.ProfileManager, "STORAGE", "REQUIREMENT"})
		if err != nil || len(ids) == 0 {
			return err
		}
		policies, err = vsphere.SendTo[[]policy](ctx, s, service, &PbmRetrieveContent{services.ProfileManager, ids})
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
