package ceph

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// OSD is one entry of the OSD map.
type OSD struct {
	Up, In bool
	// UpFrom is the epoch in which it last booted.
	UpFrom int64
	// Noout is the OSD's own flag, not that of a CRUSH bucket or of the cluster.
	Noout bool
	// DownAt is the epoch in which it was last marked down.
	DownAt int64
}

// Pool is one pool of the OSD map.
type Pool struct {
	Name          string
	Size, MinSize int64
	// Stretched says that a PG is active only with copies in several zones.
	Stretched bool
}

// Fragile reports whether the pool stops serving when any one of its OSDs stops, however healthy it is.
func (p Pool) Fragile() bool { return p.Size <= p.MinSize }

// OSDMap is the monitors' view, by id.
type OSDMap struct {
	OSDs  map[int]OSD
	Pools map[int]Pool
	// Noout is the cluster's flag. NooutGroups are the CRUSH buckets and device classes that have one.
	Noout       bool
	NooutGroups []string
}

// OSDMap reads the current map.
func (c *Client) OSDMap(ctx context.Context) (OSDMap, error) {
	dump, err := c.identified(ctx, "osd", "dump")
	if err != nil {
		return OSDMap{}, err
	}
	return parseOSDMap(dump), nil
}

func parseOSDMap(dump gjson.Result) OSDMap {
	osdMap := OSDMap{OSDs: map[int]OSD{}, Pools: map[int]Pool{}, Noout: slices.Contains(strings.Split(dump.Get("flags").String(), ","), "noout")}
	hasNoout := func(flags gjson.Result) bool { return flags.Get(`#(=="noout")`).Exists() }
	for _, osd := range dump.Get("osds").Array() {
		osdMap.OSDs[int(osd.Get("osd").Int())] = OSD{
			Up: osd.Get("up").Bool(), In: osd.Get("in").Bool(), UpFrom: osd.Get("up_from").Int(), Noout: hasNoout(osd.Get("state")), DownAt: osd.Get("down_at").Int(),
		}
	}
	for _, pool := range dump.Get("pools").Array() {
		osdMap.Pools[int(pool.Get("pool").Int())] = Pool{
			Name: pool.Get("pool_name").String(), Size: pool.Get("size").Int(), MinSize: pool.Get("min_size").Int(),
			Stretched: pool.Get("peering_crush_bucket_count").Int() != 0,
		}
	}
	for _, kind := range []string{"crush_node_flags", "device_class_flags"} {
		for group, flags := range dump.Get(kind).Map() {
			if hasNoout(flags) {
				osdMap.NooutGroups = append(osdMap.NooutGroups, group)
			}
		}
	}
	slices.Sort(osdMap.NooutGroups)
	return osdMap
}

// EpochTime is when the map of that epoch was made, by the monitors' clock. It tells when an OSD went down:
// the map's own down_stamp is not set for one that shut down cleanly.
func (c *Client) EpochTime(ctx context.Context, epoch int64) (time.Time, error) {
	dump, err := c.identified(ctx, "osd", "dump", strconv.FormatInt(epoch, 10))
	if err != nil {
		return time.Time{}, err
	}
	return time.Parse("2006-01-02T15:04:05-0700", dump.Get("modified").String())
}

// Down lists the OSDs that should hold data and are not running.
func (m OSDMap) Down() []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.OSDs)), func(id int) bool { return m.OSDs[id].Up || !m.OSDs[id].In })
}

// WhileDown ends a sentence with the OSDs that are Down, as in ", with osd.3 down". It is "" if none is.
func (m OSDMap) WhileDown() string {
	if down := m.Down(); len(down) > 0 {
		return ", with " + Listed(down) + " down"
	}
	return ""
}

// HasPool reports whether any pool is of that kind.
func (m OSDMap) HasPool(kind func(Pool) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(m.Pools)), kind)
}

// Lacks lists those of ids that Ceph does not know.
func (m OSDMap) Lacks(ids []int) []int {
	return slices.DeleteFunc(slices.Clone(ids), func(id int) bool {
		_, known := m.OSDs[id]
		return known
	})
}

// SameOSDs reports whether no OSD has stopped, booted, joined or left between two maps.
func (m OSDMap) SameOSDs(other OSDMap) bool {
	return maps.EqualFunc(m.OSDs, other.OSDs, func(a, b OSD) bool { return a.Up == b.Up && a.In == b.In && a.UpFrom == b.UpFrom })
}

// SetNoout sets or clears the OSDs' own noout flags. Rook removes that flag from CRUSH buckets, and leaves these alone.
func (c *Client) SetNoout(ctx context.Context, ids []int, on bool) error {
	verb := "unset-group"
	if on {
		verb = "set-group"
	}
	_, err := c.call(ctx, append([]string{"osd", verb, "noout"}, Names(ids)...)...)
	return err
}
