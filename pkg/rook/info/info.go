// Package info is the rook_osd_info module.
package info

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/ceph"
	"settle/pkg/phrase"
	"settle/pkg/rook"
)

// Options are the module's options.
type Options struct {
	rook.Target
	StopOSDs []rook.ID `option:"ok_to_stop_osds" excludes:"ok_to_stop_node" doc:"Ask whether these OSDs may stop together. Each is an id such as 3 or osd.3."`
	StopNode *string   `option:"ok_to_stop_node" doc:"Ask whether all OSDs of this node may stop together. It is the node's name or its hostname label. A node with no OSDs may stop; one that does not exist is an error."`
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
	OKToStop  bool           `json:"ok_to_stop" doc:"Every PG stays active without the OSDs that were asked about. False when none were asked about, and on any failure."`
	PGsClean  bool           `json:"pgs_clean" doc:"Every PG was clean each time that Ceph was asked. False when no OSDs or node were asked about."`
	Asked     []int          `json:"ok_to_stop_osds" doc:"The OSDs that were asked about."`
	BlockedBy []rook.Blocker `json:"blocked_by" doc:"Why ok_to_stop or pgs_clean is false."`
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
	result.Reconcile, result.HealthReport = cluster.Reconcile(), rook.Recorded(cluster)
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
	if result.Asked, err = askedAbout(ctx, site, options, osds, osdMap); err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	run.Step(ansible.OpWait)
	return gate{link, cluster, osdMap}.hold(ctx, options.Settle, result)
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

func askedAbout(ctx context.Context, site *rook.Site, options *Options, osds []rook.OSD, osdMap ceph.OSDMap) ([]int, error) {
	if options.StopNode != nil {
		ids, err := site.OnNode(ctx, osds, *options.StopNode)
		// The Deployment of a purged OSD holds no data.
		purged := osdMap.Lacks(ids)
		return slices.DeleteFunc(ids, func(id int) bool { return slices.Contains(purged, id) }), err
	}
	ids := rook.Numbers(options.StopOSDs)
	if unknown := osdMap.Lacks(ids); len(unknown) > 0 {
		return nil, fmt.Errorf("Ceph has no %s; check ok_to_stop_osds", phrase.List(ceph.Names(unknown)))
	}
	return ids, nil
}
