package rooklab

import (
	"context"
	"strconv"
	"time"
)

// Fault is something that goes wrong with one target: a host, a device set, a stage, or an OSD such as osd.3.
type Fault struct{ Kind, Target string }

// The kinds of fault.
const (
	// PrepareFails, PrepareHangs, PrepareUnschedulable and PrepareFindsNothing take a host or a device set.
	PrepareFails         = "prepare fails"
	PrepareHangs         = "prepare hangs"
	PrepareUnschedulable = "prepare is unschedulable"
	PrepareFindsNothing  = "prepare finds nothing"
	CreateFails          = "create fails"
	UpdateFails          = "update fails"
	// Crashes keeps an OSD's next pod from becoming ready. With NeverBoots it is ready, and the OSD stays down.
	Crashes    = "crashes"
	NeverBoots = "never boots"
	// ContainerStopped takes Toolbox or Operator, whose pod still looks ready.
	ContainerStopped = "container has stopped"
	// PassHeld keeps each pass at a stage.
	PassHeld = "pass is held"
	// CancelledPassLingers delays a cancelled pass's last words while the next pass goes on. It takes no target.
	CancelledPassLingers = "cancelled pass lingers"
	// ReadyWriteLost makes the last status write of each pass meet a conflict. It takes no target.
	ReadyWriteLost = "ready write is lost"
	// ClusterInfoUnreadable fails each pass before it writes a condition. It takes no target.
	ClusterInfoUnreadable = "cluster info is unreadable"
	// KeysRotate ends a pass on purpose, with no event, and holds the next one back while it lasts. It takes no target.
	KeysRotate = "keys rotate"
)

// The stages at which a pass can be held. The first two are also the message of the Progressing condition.
const (
	AtVersionCheck = "Detecting Ceph version"
	AtMonitors     = "Configuring Ceph Mons"
	// AtLastWrite is too late to cancel a pass: a change of spec makes it write Ready, with the new generation.
	AtLastWrite = "last write"
	// BeforeStart leaves the status as the pass before wrote it.
	BeforeStart = "before start"
)

func osdName(id int) string { return "osd." + strconv.Itoa(id) }

// Break replaces the site's faults. With none, all is well again.
func (s *Site) Break(faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = map[Fault]bool{}
	for _, fault := range faults {
		s.faults[fault] = true
	}
	s.faultChanges.Add(1)
}

func (s *Site) has(kind, target string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.faults[Fault{kind, target}]
}

// outlast waits while a fault lasts, and reports whether ctx did too.
func (s *Site) outlast(ctx context.Context, kind, target string) bool {
	return waitWhile(ctx, func() bool { return s.has(kind, target) })
}

// waitWhile polls a condition, and reports whether ctx outlasted it.
func waitWhile(ctx context.Context, condition func() bool) bool {
	for ctx.Err() == nil && condition() {
		time.Sleep(20 * time.Millisecond)
	}
	return ctx.Err() == nil
}
