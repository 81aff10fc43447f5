package rooklab

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"settle/pkg/ceph"
	"settle/tests/lab"
)

// Model stands in for Ceph where a test needs many clusters, or many OSDs. Its one pool has a copy on each host,
// and its answers never lag.
type Model struct {
	fsid string

	mu    sync.Mutex
	epoch int64
	// stops has the time of each epoch in which an OSD went down.
	stops   map[int64]time.Time
	osds    map[int]*modelOSD
	minSize int
	// zones is the pool's peering_crush_bucket_count.
	zones int
	// monitors says of each whether it is in the quorum.
	monitors map[string]bool
	// failure, if set, is the reply to every command.
	failure *ceph.Reply
}

type modelOSD struct {
	host      string
	up, noout bool
	upFrom    int64
	downAt    int64
}

// NewModel makes a cluster with no OSDs.
func NewModel() *Model {
	return &Model{fsid: rand.Text(), osds: map[int]*modelOSD{}, stops: map[int64]time.Time{}, minSize: 2, monitors: map[string]bool{"a": true}}
}

// FSID identifies the cluster.
func (m *Model) FSID() string { return m.fsid }

// StartOSD boots an OSD, and adds it if it is new.
func (m *Model) StartOSD(id int, host string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.osds[id] == nil {
		m.osds[id] = &modelOSD{}
	}
	m.epoch++
	m.osds[id].host, m.osds[id].up, m.osds[id].upFrom = host, true, m.epoch
}

// StopOSD marks an OSD down.
func (m *Model) StopOSD(id int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.epoch++
	if osd := m.osds[id]; osd != nil {
		osd.up, osd.downAt, m.stops[m.epoch] = false, m.epoch, time.Now()
	}
}

// SetMinSize sets how many of the pool's three copies must be up.
func (m *Model) SetMinSize(copies int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.minSize = copies
}

// Stretch makes the pool one of a stretch cluster. Like Ceph's, the model's ok-to-stop takes no notice of that.
func (m *Model) Stretch() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.zones = 2
}

// SetMonitors replaces the monitors. The map says of each whether it is in the quorum.
func (m *Model) SetMonitors(monitors map[string]bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.monitors = monitors
}

// Fail makes every command end with that reply, or with nil work again.
func (m *Model) Fail(reply *ceph.Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.failure = reply
}

// Ceph's exit codes.
const busy, invalid = 16, 22

// Run answers the commands that the modules and the operator use.
func (m *Model) Run(_ context.Context, argv []string) (ceph.Reply, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.failure != nil {
		return *m.failure, nil
	}
	var words []string
	var ids []int
	most := 0
	for _, word := range argv[1:] {
		if id, err := strconv.Atoi(strings.TrimPrefix(word, "osd.")); err == nil {
			ids = append(ids, id)
		} else if number, found := strings.CutPrefix(word, "--max="); found {
			most, _ = strconv.Atoi(number)
		} else if !strings.HasPrefix(word, "--") {
			words = append(words, word)
		}
	}
	command := strings.Join(words, " ")
	if strings.HasPrefix(command, "mon ok-to-stop ") {
		return m.monitorsMayStop(words[2:]), nil
	}
	answer, exitCode := m.answer(command, ids, most)
	text, err := json.Marshal(answer)
	return ceph.Reply{Stdout: string(text), ExitCode: exitCode}, err
}

func (m *Model) answer(command string, ids []int, most int) (any, int) {
	switch command {
	case "status":
		return lab.Args{"fsid": m.fsid, "health": lab.Args{"status": "HEALTH_OK"}}, 0
	case "mon dump":
		var monitors []lab.Args
		for _, name := range slices.Sorted(maps.Keys(m.monitors)) {
			monitors = append(monitors, lab.Args{"name": name})
		}
		return lab.Args{"fsid": m.fsid, "mons": monitors}, 0
	case "config get mon mon_osd_down_out_interval":
		return 600, 0
	case "osd dump":
		if len(ids) > 0 {
			return lab.Args{"fsid": m.fsid, "modified": m.stops[int64(ids[0])].Format("2006-01-02T15:04:05.000000-0700")}, 0
		}
		return m.dump(), 0
	case "pg stat":
		state := "active+clean"
		if m.hostsLost(nil) > 0 {
			state = "active+undersized"
		}
		return lab.Args{"pg_ready": true, "pg_summary": lab.Args{"num_pgs": 1, "num_pg_by_state": []lab.Args{{"name": state, "num": 1}}}}, 0
	case "osd ok-to-stop":
		return m.osdsMayStop(ids, most)
	case "osd purge":
		delete(m.osds, ids[0])
		return nil, 0
	case "osd set-group noout", "osd unset-group noout":
		for _, id := range ids {
			if osd := m.osds[id]; osd != nil {
				osd.noout = command == "osd set-group noout"
			}
		}
		return nil, 0
	}
	return nil, invalid
}

// osdsMayStop adds others that may stop too, until there are most.
func (m *Model) osdsMayStop(ids []int, most int) (lab.Args, int) {
	safe := func(stopping []int) bool { return len(Hosts)-m.hostsLost(stopping) >= m.minSize }
	if !safe(ids) {
		return lab.Args{"ok_to_stop": false, "osds": ids, "bad_become_inactive": []string{"1.0"}}, busy
	}
	for _, id := range slices.Sorted(maps.Keys(m.osds)) {
		if more := append(slices.Clone(ids), id); len(ids) < most && !slices.Contains(ids, id) && safe(more) {
			ids = more
		}
	}
	slices.Sort(ids)
	return lab.Args{"ok_to_stop": true, "osds": ids}, 0
}

// monitorsMayStop says yes, as Ceph does, whenever one of the names is not a monitor's.
func (m *Model) monitorsMayStop(names []string) ceph.Reply {
	left := 0
	for name, inQuorum := range m.monitors {
		if inQuorum && !slices.Contains(names, name) {
			left++
		}
	}
	known := slices.Collect(maps.Keys(m.monitors))
	if 2*left > len(known) || slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(known, name) }) {
		return ceph.Reply{}
	}
	return ceph.Reply{Stderr: "Error EBUSY: not enough monitors would be available", ExitCode: busy}
}

func (m *Model) hostsLost(stopping []int) int {
	lost := map[string]bool{}
	for id, osd := range m.osds {
		if !osd.up || slices.Contains(stopping, id) {
			lost[osd.host] = true
		}
	}
	return len(lost)
}

func (m *Model) dump() lab.Args {
	var osds []lab.Args
	for _, id := range slices.Sorted(maps.Keys(m.osds)) {
		osd, state := m.osds[id], []string{"exists"}
		if osd.noout {
			state = append(state, "noout")
		}
		osds = append(osds, lab.Args{"osd": id, "up": map[bool]int{true: 1}[osd.up], "in": 1, "up_from": osd.upFrom, "down_at": osd.downAt, "state": state})
	}
	pool := lab.Args{"pool": 1, "pool_name": "data", "size": 3, "min_size": m.minSize, "peering_crush_bucket_count": m.zones}
	return lab.Args{"fsid": m.fsid, "flags": "sortbitwise", "osds": osds, "pools": []lab.Args{pool}}
}
