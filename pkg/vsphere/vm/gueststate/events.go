package gueststate

import (
	"context"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

const eventsPath = "latestPage"

// customizationEvents is a target to watch: a VM's guest customization events from a time on the server's clock.
// It lasts until the session is closed, or expires.
func customizationEvents(ctx context.Context, s *vsphere.Session, vm vsphere.Ref, since *time.Time) (vsphere.Target, error) {
	filter := types.EventFilterSpec{
		Entity: &types.EventFilterSpecByEntity{Entity: vm, Recursion: types.EventFilterSpecRecursionOptionSelf},
		// vCenter matches the exact type, so each kind of failure is named.
		EventTypeId: []string{
			"CustomizationStartedEvent", "CustomizationSucceeded", "CustomizationFailed", "CustomizationLinuxIdentityFailed",
			"CustomizationNetworkSetupFailed", "CustomizationSysprepFailed", "CustomizationUnknownFailure",
		},
	}
	if since != nil {
		filter.Time = &types.EventFilterSpecByTime{BeginTime: since}
	}
	create := &types.CreateCollectorForEvents{This: *s.Content.EventManager, Filter: filter}
	collector, err := s.CreateTemporary(ctx, create, func(made vsphere.Ref) any { return &types.DestroyCollector{This: made} })
	return vsphere.Target{Ref: vsphere.Bare(collector), Paths: []string{eventsPath}}, err
}
