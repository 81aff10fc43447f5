package rook

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"settle/pkg/kube"
	"settle/pkg/lists"
)

// OSDLabels selects the Deployments and pods of the given OSDs, or with none of all.
func OSDLabels(ids ...int) string {
	if len(ids) == 0 {
		return "app=rook-ceph-osd," + idLabel
	}
	return fmt.Sprintf("app=rook-ceph-osd,%s in (%s)", idLabel, strings.Join(lists.Map(ids, strconv.Itoa), ","))
}

// OSDDeployments reads those of the given OSDs, or with none all. An OSD may have several; see Distinct.
// It also returns the resourceVersion to watch from.
func (c *Client) OSDDeployments(ctx context.Context, ids ...int) ([]OSD, string, error) {
	return kube.List(ctx, c.Kube, c.Select(Deployments, OSDLabels(ids...)), ParseOSD)
}

// Distinct has each OSD once, in order of id, as the operator's own Deployment shows it. A fence on a copy holds for the OSD.
func Distinct(deployments []OSD) []OSD {
	at := map[int]int{}
	var osds []OSD
	for _, osd := range deployments {
		i, seen := at[osd.ID]
		if !seen {
			at[osd.ID], osds = len(osds), append(osds, osd)
			continue
		}
		fenced := osds[i].Fenced || osd.Fenced
		if !osd.copied {
			osds[i] = osd
		}
		osds[i].Fenced = fenced
	}
	slices.SortFunc(osds, func(a, b OSD) int { return cmp.Compare(a.ID, b.ID) })
	return osds
}

// OSDsWithPods reads the given OSDs, or with none all, each with its newest live pod.
func (c *Client) OSDsWithPods(ctx context.Context, ids ...int) ([]OSD, error) {
	deployments, _, err := c.OSDDeployments(ctx, ids...)
	if err != nil {
		return nil, err
	}
	osds := Distinct(deployments)
	pods, err := c.Pods(ctx, OSDLabels(ids...))
	newest := map[int]Pod{}
	for _, pod := range pods {
		if pod.Live && !pod.Started.Before(newest[pod.OSD].Started) {
			newest[pod.OSD] = pod
		}
	}
	for i := range osds {
		osds[i].Pod = newest[osds[i].ID]
	}
	return osds, err
}
