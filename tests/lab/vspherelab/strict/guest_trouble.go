package strict

import (
	"fmt"
	"sync"
	"time"

	"github.com/vmware/govmomi/vim25/types"
)

func init() {
	addMethod("ListProcessesInGuest", method{check: func(c *call) *refusal {
		request := c.request.(*types.ListProcessesInGuest)
		decide, troubled := stateOf[listingTroubles](c.Layer).Load(request.Vm)
		if !troubled {
			return nil
		}
		return decide.(ListingTrouble)(request.Pids)
	}})
}

// listingTroubles has a ListingTrouble for each VM that has one.
type listingTroubles struct{ sync.Map }

// ListingTrouble picks the fault, or nil, of a guest's list of those processes. No ids stand for all.
type ListingTrouble func(pids []int64) *types.LocalizedMethodFault

// TroubleListings makes a guest's lists of processes fail, while it still starts programs.
func (l *Layer) TroubleListings(vm Ref, decide ListingTrouble) {
	stateOf[listingTroubles](l).Store(vm, decide)
}

// VIXError is how a host passes on an error of VMware Tools that has no fault of its own, such as 3016 while Tools is
// busy or restarts. Reports.
func VIXError(code int) *types.LocalizedMethodFault {
	reason := fmt.Sprintf("vix error codes = (%d, 0).\n", code)
	return refuse(&types.SystemError{Reason: reason}, "A general system error occurred: %s", reason)
}

// ListsNothing is the ListingTrouble of a guest that is itself an ESXi host. Reports.
func ListsNothing([]int64) *types.LocalizedMethodFault {
	return invalidArgument("")
}

// AddProcess puts a process that someone else has started in a guest. It runs for an hour.
func (l *Layer) AddProcess(vm Ref, commandLine string) {
	l.inGuest(vm, func(table []*guestProcess) []*guestProcess {
		info := types.GuestProcessInfo{Pid: int64(1000 + len(table)), Owner: GuestUser, CmdLine: commandLine, StartTime: time.Now()}
		return append(table, &guestProcess{info: info, ends: time.Now().Add(time.Hour)})
	})
}
