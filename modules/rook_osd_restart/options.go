package rookosdrestart

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"settle/pkg/phrase"
	"settle/pkg/rook"
)

type options struct {
	rook.Target
	OSDs                []rook.ID `option:"osds" doc:"Restart these OSDs. Each is an id such as 3 or osd.3. When several of osds, nodes, device_sets and device_class are given, an OSD must match each."`
	Nodes               []string  `option:"nodes" doc:"Restart the OSDs on these nodes, by name or hostname label."`
	DeviceSets          []string  `option:"device_sets" doc:"Restart the OSDs of these device sets."`
	DeviceClass         *string   `option:"device_class" doc:"Restart the OSDs of this device class."`
	All                 bool      `option:"all" default:"false" doc:"Restart every OSD."`
	StartedBefore       *moment   `option:"started_before" doc:"Restart only pods that started before this time, so that a rerun goes on where it stopped. It is ISO 8601, such as 2026-03-01T12:00:00Z, or seconds since 1970. With no zone it is UTC."`
	MaxParallel         int       `option:"max_parallel" default:"1" min:"1" doc:"The most OSDs to restart together. A batch is smaller when Ceph allows no more. In a stretch cluster it stays on one node."`
	Settle              int       `option:"settle" default:"10" min:"0" doc:"For how many seconds Ceph's yes must hold before each batch, with no OSD stopping or starting. Its answers lag by about 5 seconds, so less than that is not safe."`
	OSDTimeout          int       `option:"osd_timeout" default:"600" min:"1" doc:"How many seconds to wait for a batch's turn (besides settle), and again for its OSDs to return. The wait for another restart starts afresh whenever that one moves on."`
	AllowUncheckedNodes bool      `option:"allow_unchecked_nodes" default:"false" doc:"If the user may not list nodes, restart OSDs all the same. One whose node is cordoned, tainted or not ready then cannot return."`
	LeaseDuration       int       `option:"lease_duration" default:"60" min:"4" doc:"For how many seconds the lease outlives a run that was killed. It is renewed four times in that period."`
}

// Subject adds the nodes, since every host of a play may restart its own OSDs of the same cluster.
func (o *options) Subject() string {
	if len(o.Nodes) == 0 {
		return o.Target.Subject()
	}
	return o.Target.Subject() + ", node " + phrase.Abridge(o.Nodes, ", ", 3)
}

// Validate asks for a selection, so that a forgotten option never restarts the whole cluster.
func (o *options) Validate() error {
	switch narrowed := o.OSDs != nil || o.Nodes != nil || o.DeviceSets != nil || o.DeviceClass != nil; {
	case narrowed && o.All:
		return errors.New("all: true cannot be given with osds, nodes, device_sets or device_class")
	case !narrowed && !o.All:
		return errors.New("one of osds, nodes, device_sets, device_class or all: true is required")
	}
	return nil
}

// moment is a time as an option.
type moment struct{ time time.Time }

// UnmarshalText reads the forms that YAML, Jinja's now() and Ansible's facts give.
func (m *moment) UnmarshalText(text []byte) error {
	typed := strings.ToUpper(strings.TrimSpace(string(text)))
	// Fewer digits are more likely a date such as 20260301, and more are milliseconds.
	if seconds, err := strconv.ParseFloat(typed, 64); err == nil && seconds >= 1e9 && seconds < 1e10 {
		m.time = time.UnixMicro(int64(seconds * 1e6))
		return nil
	}
	typed = strings.Replace(typed, " ", "T", 1)
	for _, clock := range []string{"T15:04:05", "T15:04", ""} {
		for _, zone := range []string{"Z07:00", "Z0700", " Z07:00", " Z0700", " UTC", ""} {
			if parsed, err := time.Parse(time.DateOnly+clock+zone, typed); err == nil {
				m.time = parsed
				return nil
			}
		}
	}
	return errors.New("must be a time such as 2026-03-01T12:00:00Z, or seconds since 1970")
}
