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

	"settle/pkg/ceph"
	"settle/tests/lab"
)

// Model stands in for Ceph where a test needs many clusters, or many OSDs. Its one pool has a copy on each host,
// and its answers never lag.
type Model struct {
	fsid string

	mu      sync.Mutex
	epoch   int64
	osds    map[int]*modelOSD
	minSize int
}

type modelOSD struct {
	host      string
	up, noout bool
	upFrom    int64
}

// NewModel makes a cluster with no OSDs.
func NewModel() *Model { return &Model{fsid: rand.Text(), osds: map[int]*modelOSD{}, minSize: 2} }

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
	m.osds[id].up = false
}

// SetMinSize sets how many of the pool's three copies must be up.
func (m *Model) SetMinSize(copies int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.minSize = copies
}

// Run answers the commands that the modules use.
func (m *Model) Run(_ context.Context, argv []string) (ceph.Reply, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var words []string
	var ids []int
	for _, word := range argv[1:] {
		if id, err := strconv.Atoi(strings.TrimPrefix(word, "osd.")); err == nil {
			ids = append(ids, id)
		} else if !strings.HasPrefix(word, "--") {
			words = append(words, word)
		}
	}
	answer, exitCode := m.answer(strings.Join(words, " "), ids)
	text, err := json.Marshal(answer)
	return ceph.Reply{Stdout: string(text), ExitCode: exitCode}, err
}

func (m *Model) answer(command string, ids []int) (lab.Args, int) {
	const busy, invalid = 16, 22
	switch command {
	case "status":
		return lab.Args{"fsid": m.fsid, "health": lab.Args{"status": "HEALTH_OK"}}, 0
	case "osd dump":
		return m.dump(), 0
	case "pg stat":
		state := "active+clean"
		if m.hostsLost(nil) > 0 {
			state = "active+undersized"
		}
		return lab.Args{"pg_ready": true, "pg_summary": lab.Args{"num_pgs": 1, "num_pg_by_state": []lab.Args{{"name": state, "num": 1}}}}, 0
	case "osd ok-to-stop":
		if len(Hosts)-m.hostsLost(ids) < m.minSize {
			return lab.Args{"ok_to_stop": false, "bad_become_inactive": []string{"1.0"}}, busy
		}
		return lab.Args{"ok_to_stop": true}, 0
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
		osds = append(osds, lab.Args{"osd": id, "up": osd.up, "in": 1, "up_from": osd.upFrom, "state": state})
	}
	return lab.Args{"fsid": m.fsid, "osds": osds, "pools": []lab.Args{{"pool": 1, "pool_name": "data", "size": 3, "min_size": m.minSize}}}
}
