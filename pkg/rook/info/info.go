// Package info is the rook_osd_info module.
package info

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/ceph"
	"settle/pkg/phrase"
	"settle/pkg/rook"
	"settle/pkg/wait"
)

// Options are the module's options.
type Options struct {
	rook.Target
	StopOSDs []rook.ID `option:"ok_to_stop_osds" excludes:"ok_to_stop_node" doc:"Ask whether these OSDs may stop together. Each is an id such as 3 or osd.3. The answer for an empty list is no."`
	StopNode *string   `option:"ok_to_stop_node" doc:"Ask whether all OSDs and monitors of this node may stop together. It is the node's name or its hostname label. A node with neither may stop; one that does not exist is an error."`
	Settle   int       `option:"settle" default:"10" min:"0" doc:"For how many seconds a yes must hold, with no OSD stopping or starting. Ceph's answers lag by about 5 seconds. A no is returned at once."`
}

// OSD is one entry of the result.
type OSD struct {
	ID      int    `json:"id" doc:"The OSD's id."`
	Node    string `json:"node" doc:"The node on which its pod runs, or to which it is pinned. Empty for a portable OSD that is not scheduled."`
	Claim   string `json:"claim" doc:"Its data claim. Empty for an OSD on a node's own device."`
	Set     string `json:"set" doc:"Its device set, or an empty string."`
	Class   string `json:"class" doc:"Its device class, from the Deployment's label."`
	Version string `json:"version" doc:"Its Ceph version, from the Deployment's label."`
	Pod     string `json:"pod" doc:"Its pod, or an empty string."`
	Ready   bool   `json:"ready" doc:"Its Deployment has rolled out and the pod is ready. That does not prove that it is up."`
	Fenced  bool   `json:"fenced" doc:"Its Deployment has the label ceph.rook.io/do-not-reconcile."`
	Up      *bool  `json:"up" doc:"Ceph sees it running. Null when Ceph was not reached."`
	In      *bool  `json:"in" doc:"Ceph places data on it. Null when Ceph was not reached."`
}

// Result is the module's result.
type Result struct {
	OSDs              []OSD          `json:"osds" doc:"Each OSD that has a Deployment, by id."`
	WithoutDeployment []int          `json:"osds_without_deployment" doc:"Ids in Ceph's OSD map that have no Deployment. Empty when Ceph was not reached."`
	ClaimsWithoutOSD  []rook.Claim   `json:"claims_without_osd" doc:"The claims of each device set index that has no OSD."`
	Reconcile         rook.Reconcile `json:"reconcile" doc:"How far the operator has come with the spec."`
	rook.HealthReport
	OKToStop      bool           `json:"ok_to_stop" doc:"Every PG stays active, and the monitors keep their quorum, without what was asked about. False when no OSDs or node were asked about, and on any failure."`
	PGsClean      bool           `json:"pgs_clean" doc:"Every PG was clean each time that Ceph was asked. False when no OSDs or node were asked about."`
	Asked         []int          `json:"ok_to_stop_osds" doc:"The OSDs that were asked about."`
	AskedMonitors []string       `json:"ok_to_stop_monitors" doc:"The monitors of ok_to_stop_node that were asked about. Empty in a cluster with fewer than three, which has none to spare."`
	BlockedBy     []rook.Blocker `json:"blocked_by" doc:"Why ok_to_stop or pgs_clean is false."`
}

// Module is rook_osd_info.
var Module = ansible.Define(ansible.Docs{
	Name: "rook_osd_info", Group: "k8s", ReadOnly: true,
	Summary: "Describe the OSDs of a Rook Ceph cluster, and ask whether some may stop",
	Description: []string{
		"Joins what Kubernetes and Ceph know of each OSD, and gives the state of the operator's reconcile and the claims that have no OSD.",
		"With `ok_to_stop_osds` or `ok_to_stop_node` it is a gate for reboot playbooks, and fails if Ceph cannot be reached. " +
			"Otherwise an unreachable Ceph is a warning, and `up` and `in` are null.",
	},
	Privileges: []string{
		"In the cluster's namespace: `list` on cephclusters, deployments, pods and persistentvolumeclaims. " +
			"`list` on nodes, for an `ok_to_stop_node` that is a hostname label or has no OSD pod.",
		"Optional: `list` on events and configmaps, to tell that a pass has ended although the operator's last status write was lost.",
		rook.ExecPrivileges,
	},
	Notes: []string{"The answer reserves nothing. Reboot one node at a time, with `serial: 1`."},
	Examples: `
- name: List the OSDs that are down
  settle.infra.rook_osd_info:
  register: rook
  failed_when: rook.osds | rejectattr('up') | list | length > 0

- name: Wait until this node may reboot
  settle.infra.rook_osd_info:
    ok_to_stop_node: "{{ inventory_hostname }}"
  delegate_to: localhost
  register: gate
  until: gate.ok_to_stop and gate.pgs_clean
  retries: 60
  delay: 10
`,
}, run)

func run(ctx context.Context, run *ansible.Run, options *Options, result *Result) error {
	site, cluster, _, err := rook.Open(ctx, run, options.Target)
	if err != nil {
		return err
	}
	result.HealthReport = rook.Recorded(cluster)
	if result.Reconcile, err = site.Reconcile(ctx, cluster); err != nil {
		return err
	}
	osds, err := site.OSDsWithPods(ctx)
	if err != nil {
		return err
	}
	claims, _, err := site.Claims(ctx)
	if err != nil {
		return err
	}
	result.OSDs, result.ClaimsWithoutOSD = describe(osds), rook.ClaimsWithoutOSD(claims, osds)

	gated := options.StopOSDs != nil || options.StopNode != nil
	link, osdMap, err := readCeph(ctx, site, cluster)
	switch {
	case err == nil:
		result.addCeph(link, osdMap)
	case gated || ctx.Err() != nil:
		return ansible.Fail(ansible.OpConnect, fmt.Errorf("cannot ask Ceph: %w", err))
	case !errors.Is(err, rook.ErrCephOff):
		run.Warn("Ceph was not reached, so up and in are null: %v", err)
	}
	if !gated {
		return nil
	}
	if options.StopNode == nil && len(options.StopOSDs) == 0 {
		result.block(&rook.Blocker{Cause: "nothing_asked", Message: "ok_to_stop_osds is empty, so Ceph was not asked"})
		return nil
	}
	g := &gate{site: site, link: link, cluster: cluster, osdMap: osdMap, osds: osds}
	if err := g.choose(ctx, run, options); err != nil {
		return err
	}
	result.Asked, result.AskedMonitors = g.ids, g.monitors
	run.Step(ansible.OpWait)
	return g.hold(ctx, wait.Seconds(options.Settle), result)
}

func readCeph(ctx context.Context, site *rook.Site, cluster rook.Cluster) (*rook.Ceph, ceph.OSDMap, error) {
	link, err := site.Reach(ctx, cluster)
	if err != nil {
		return nil, ceph.OSDMap{}, err
	}
	osdMap, err := link.ReadMap(ctx)
	return link, osdMap, err
}

func describe(osds []rook.OSD) []OSD {
	described := make([]OSD, len(osds))
	for i, osd := range osds {
		described[i] = OSD{
			ID: osd.ID, Node: osd.Node(), Claim: osd.Claim, Set: osd.Set, Class: osd.Class, Version: osd.Version,
			Pod: osd.Pod.Name, Ready: osd.RolledOut, Fenced: osd.Fenced,
		}
	}
	return described
}

func (r *Result) addCeph(link *rook.Ceph, osdMap ceph.OSDMap) {
	r.HealthReport = link.Report()
	unmatched := maps.Clone(osdMap.OSDs)
	for i, osd := range r.OSDs {
		state := osdMap.OSDs[osd.ID]
		r.OSDs[i].Up, r.OSDs[i].In = &state.Up, &state.In
		delete(unmatched, osd.ID)
	}
	r.WithoutDeployment = slices.Sorted(maps.Keys(unmatched))
}

// choose finds what the options ask about.
func (g *gate) choose(ctx context.Context, run *ansible.Run, options *Options) error {
	if options.StopNode == nil {
		g.ids = rook.Numbers(options.StopOSDs)
		if unknown := g.osdMap.Lacks(g.ids); len(unknown) > 0 {
			return ansible.Failf(ansible.OpValidate, "Ceph has no %s; check ok_to_stop_osds", phrase.List(ceph.Names(unknown)))
		}
		return nil
	}
	nodeNames, err := g.site.NodeNames(ctx, g.osds, strings.TrimSpace(*options.StopNode))
	if err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	ids := rook.IDsOn(g.osds, nodeNames)
	// The Deployment of a purged OSD holds no data.
	purged := g.osdMap.Lacks(ids)
	g.ids = slices.DeleteFunc(ids, func(id int) bool { return slices.Contains(purged, id) })
	g.monitors, err = g.monitorsOn(ctx, run, nodeNames)
	return err
}
