package ceph

import (
	"context"
	"maps"
	"slices"
)

// OSD is one entry of the OSD map.
type OSD struct {
	Up, In bool
	// UpFrom is the epoch in which it last booted.
	UpFrom int64
	// Noout is the OSD's own flag, not that of a CRUSH bucket or of the cluster.
	Noout bool
}

// Pool is one pool of the OSD map.
type Pool struct {
	Name          string
	Size, MinSize int64
}

// Fragile reports whether the pool stops serving when any one of its OSDs stops, however healthy it is.
func (p Pool) Fragile() bool { return p.Size <= p.MinSize }

// OSDMap is the monitors' view, by id.
type OSDMap struct {
	OSDs  map[int]OSD
	Pools map[int]Pool
}

// OSDMap reads the current map.
func (c *Client) OSDMap(ctx context.Context) (OSDMap, error) {
	dump, err := c.identified(ctx, "osd", "dump")
	if err != nil {
		return OSDMap{}, err
	}
	osdMap := OSDMap{OSDs: map[int]OSD{}, Pools: map[int]Pool{}}
	for _, osd := range dump.Get("osds").Array() {
		osdMap.OSDs[int(osd.Get("osd").Int())] = OSD{
			Up: osd.Get("up").Bool(), In: osd.Get("in").Bool(), UpFrom: osd.Get("up_from").Int(),
			Noout: osd.Get(`state.#(=="noout")`).Exists(),
		}
	}
	for _, pool := range dump.Get("pools").Array() {
		osdMap.Pools[int(pool.Get("pool").Int())] = Pool{pool.Get("pool_name").String(), pool.Get("size").Int(), pool.Get("min_size").Int()}
	}
	return osdMap, nil
}

// Down lists the OSDs that should hold data and are not running.
func (m OSDMap) Down() []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.OSDs)), func(id int) bool { return m.OSDs[id].Up || !m.OSDs[id].In })
}

// HasFragilePool reports whether any pool is Fragile.
func (m OSDMap) HasFragilePool() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(m.Pools)), Pool.Fragile)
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
