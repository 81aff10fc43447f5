package rookosds

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"settle/modules/rook_osds/storage"
	"settle/pkg/kube"
	"settle/pkg/phrase"
	"settle/pkg/rook"
	"settle/pkg/rook/provision"
	"settle/pkg/wait"
)

// Rook counts a prepare job that made no OSD as a success. This file tells the user of one, and why.

const (
	preparePods       = "app=rook-ceph-osd-prepare"
	osdAndPreparePods = "app in (rook-ceph-osd,rook-ceph-osd-prepare)"
)

// preparePod finds the newest that ran for a node's own disks.
func (have inventory) preparePod(pods []rook.Pod, name string) (newest rook.Pod, found bool) {
	for _, pod := range pods {
		forClaim := slices.ContainsFunc(have.claims, func(claim rook.Claim) bool { return claim.Name == pod.Serves })
		if !forClaim && (pod.Node == name || have.sameNode(name, pod.Serves)) && !pod.Started.Before(newest.Started) {
			newest, found = pod, true
		}
	}
	return newest, found
}

// dataDevices lists the disks that a node's item names for OSDs.
func dataDevices(spec storage.Spec, node kube.Object) (disks []string) {
	forMetadata := []any{spec.NodeConfig(node)["metadataDevice"]}
	for _, device := range spec.Devices(node) {
		disks = append(disks, cmp.Or(device.Text("fullpath"), device.Text("name")))
		forMetadata = append(forMetadata, device.Text("config.metadataDevice"))
	}
	return slices.DeleteFunc(disks, func(disk string) bool { return slices.Contains(forMetadata, any(disk)) })
}

// whyUnused gives the reasons of a node's prepare job. A read that fails here only costs detail.
func (j *job) whyUnused(ctx context.Context, pods []rook.Pod, name string) string {
	spec := storage.Of(j.cluster)
	node := spec.ListedItems()[name]
	if spec.SelectionOf(node).Key == "" {
		return "nothing selects its disks; give it devices, a filter or useAllDevices"
	}
	const where = "the `skipping device` lines in the log of %s say why"
	pod, found := j.have.preparePod(pods, name)
	if !found {
		return fmt.Sprintf(where, "its prepare pod")
	}
	log, err := j.client.Kube.PodLog(ctx, kube.Pods.In(j.client.Ref.Namespace).Named(pod.Name), "provision")
	reasons := provision.SkippedDevices(log, dataDevices(spec, node))
	switch {
	case kube.IsForbidden(err):
		return fmt.Sprintf(where, "pod "+pod.Name) + ", and with `get` on pods/log this task shows them"
	case err != nil:
		return fmt.Sprintf(where, "pod "+pod.Name)
	case len(reasons) == 0:
		return "pod " + pod.Name + " names no disk that it skipped; check that the disks exist"
	}
	return "pod " + pod.Name + " says: " + phrase.Abridge(reasons, "; ", 3)
}

// emptyNodes explains each node that the task added and that got no OSD.
func (w *waiter) emptyNodes(ctx context.Context) (empty []awaited) {
	ctx, cancel := wait.LastLook(ctx)
	defer cancel()
	for _, name := range slices.DeleteFunc(slices.Clone(w.addedNodes), w.have.hasOSDOn) {
		message := fmt.Sprintf("node %q got no OSD", name)
		if len(empty) < mostProbes {
			message += ": " + w.whyUnused(ctx, w.preparePods, name)
		}
		empty = append(empty, awaited{Target: name, Cause: causeEmptyNode, Message: message})
	}
	return empty
}

// warnOfUnusedDisks names the listed nodes that have no OSD, or fewer than devices, once the operator has finished.
func (j *job) warnOfUnusedDisks(ctx context.Context) {
	spec := storage.Of(j.cluster)
	items := spec.ListedItems()
	lacking := slices.DeleteFunc(spec.ListedNodes(), func(name string) bool {
		// A node that the operator passes over, or may, has a warning of its own.
		prepared := j.have.nodes == nil && j.visited(name) || j.have.nodes != nil && j.have.nodes.whySkipped(name) == ""
		return !prepared || len(j.have.osdsOn(name)) >= max(1, len(dataDevices(spec, items[name])))
	})
	if len(lacking) == 0 {
		return
	}
	ctx, cancel := wait.LastLook(ctx)
	defer cancel()
	pods, _ := j.client.Pods(ctx, preparePods)
	for i, name := range lacking {
		finding := "no OSD"
		if count := len(j.have.osdsOn(name)); count > 0 {
			finding = fmt.Sprintf("fewer OSDs (%d) than devices (%d)", count, len(dataDevices(spec, items[name])))
		}
		if i < mostProbes {
			finding += ": " + j.whyUnused(ctx, pods, name)
		}
		j.run.Warn("Node %q has %s.", name, finding)
	}
}
