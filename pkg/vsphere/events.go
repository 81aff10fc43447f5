package vsphere

import (
	"context"
	"time"

	"github.com/vmware/govmomi/vim25/types"
)

const eventsPath = "latestPage"

// CustomizationEvents is a target for Watch: a VM's guest customization events from a time on the server's clock.
// It lasts until the client is closed, or its session expires.
func (c *Client) CustomizationEvents(ctx context.Context, vm Ref, since *time.Time) (Target, error) {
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
	collector, err := send[Ref](ctx, c, vimMessage(&types.CreateCollectorForEvents{This: *c.content.EventManager, Filter: filter}))
	if err == nil {
		c.removeAtClose(&types.DestroyCollector{This: collector})
	}
	return Target{plain(collector), []string{eventsPath}}, err
}

// Events lists what a watch has seen of a target from CustomizationEvents.
func (s Seen) Events(target Target) []types.BaseEvent {
	page, _ := s[target.Ref][eventsPath].(types.ArrayOfEvent)
	return page.Event
}
