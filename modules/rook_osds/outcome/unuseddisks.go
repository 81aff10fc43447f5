package outcome

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"settle/modules/rook_osds/inventory"
	"settle/modules/rook_osds/provision"
	"settle/modules/rook_osds/storagespec"
	"settle/pkg/kube"
	"settle/pkg/phrase"
	"settle/pkg/rook"
	"settle/pkg/wait"
)

// Rook counts a prepare job that made no OSD as a success. This file tells the user of one, and why.

// preparePod finds the newest that ran for a node's own disks, or else the zero Pod.
func (f *Follower) preparePod(pods []rook.Pod, name string) (newest rook.Pod) {
	for _, pod := range pods {
		forClaim := slices.ContainsFunc(f.Have.Claims, func(claim rook.Claim) bool { return claim.Name == pod.Serves })
		if !forClaim && (pod.Node == name || f.Have.SameNode(name, pod.Serves)) && !pod.Started.Before(newest.Started) {
			newest = pod
		}
	}
	return newest
}

// dataDevices lists the disks that a node's item names for OSDs.
func dataDevices(spec storagespec.Spec, node kube.Object) (disks []string) {
	forMetadata := []any{spec.NodeConfig(node)["metadataDevice"]}
	for _, device := range spec.Devices(node) {
		disks = append(disks, cmp.Or(device.Text("fullpath"), device.Text("name")))
		forMetadata = append(forMetadata, device.Text("config.metadataDevice"))
	}
	return slices.DeleteFunc(disks, func(disk string) bool { return slices.Contains(forMetadata, any(disk)) })
}

// whyUnused gives the reasons of a node's prepare job. A read that fails here only costs detail.
func (f *Follower) whyUnused(ctx context.Context, pods []rook.Pod, name string) string {
	spec := storagespec.Of(f.Cluster)
	node := spec.ListedItems()[name]
	if spec.SelectionOf(node).Key == "" {
		return "nothing selects its disks; give it devices, a filter or useAllDevices"
	}
	const where = "the `skipping device` lines in the log of %s say why"
	pod := f.preparePod(pods, name)
	if pod.Name == "" {
		return fmt.Sprintf(where, "its prepare pod")
	}
	log, err := f.client.Kube.PodLog(ctx, kube.Pods.In(f.client.Ref.Namespace).Named(pod.Name), "provision")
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
	for _, name := range w.nodesWithoutOSD() {
		message := fmt.Sprintf("node %q got no OSD", name)
		if len(empty) < mostProbes {
			message += ": " + w.whyUnused(ctx, w.preparePods, name)
		}
		empty = append(empty, awaited{Target: name, Cause: causeEmptyNode, Message: message})
	}
	return empty
}

// warnOfUnusedDisks names the listed nodes that have no OSD, or fewer than devices, once the operator has finished.
func (f *Follower) warnOfUnusedDisks(ctx context.Context) {
	spec := storagespec.Of(f.Cluster)
	items := spec.ListedItems()
	short := slices.DeleteFunc(spec.ListedNodes(), func(name string) bool {
		// A node that the operator passes over, or may, has a warning of its own.
		prepared := f.Have.Nodes == nil && f.visited(name) || f.Have.Nodes != nil && f.Have.Nodes.WhySkipped(name) == ""
		return !prepared || len(f.Have.OSDsOn(name)) >= max(1, len(dataDevices(spec, items[name])))
	})
	if len(short) == 0 {
		return
	}
	ctx, cancel := wait.LastLook(ctx)
	defer cancel()
	pods, _ := f.client.Pods(ctx, inventory.PreparePods)
	for i, name := range short {
		finding := "no OSD"
		if count := len(f.Have.OSDsOn(name)); count > 0 {
			finding = fmt.Sprintf("fewer OSDs (%d) than devices (%d)", count, len(dataDevices(spec, items[name])))
		}
		if i < mostProbes {
			finding += ": " + f.whyUnused(ctx, pods, name)
		}
		f.run.Warn("Node %q has %s.", name, finding)
	}
}
