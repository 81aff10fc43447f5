package rookosds

import (
	"context"
	"fmt"
	"slices"

	"settle/modules/rook_osds/storage"
	"settle/pkg/ceph"
	"settle/pkg/rook"
)

// inventory is what the operator has made.
type inventory struct {
	// osds has each OSD of deployments once.
	osds, deployments []rook.OSD
	claims            []rook.Claim
	// The resourceVersions from which to watch each list.
	osdsVersion, claimsVersion string
	// nodeNames maps a hostname label to its node's name. The spec may use either.
	nodeNames map[string]string
	// nodes is nil unless the plan needed them and the user may list them.
	nodes *nodeList
}

func (have *inventory) read(ctx context.Context, client *rook.Client) error {
	deployments, osdsVersion, err := client.OSDDeployments(ctx)
	if err != nil {
		return err
	}
	claims, claimsVersion, err := client.Claims(ctx)
	if err == nil {
		*have = inventory{
			osds: rook.Distinct(deployments), deployments: deployments, claims: claims,
			osdsVersion: osdsVersion, claimsVersion: claimsVersion, nodes: have.nodes,
		}
	}
	return err
}

// coverage tells whether an OSD's node is in the spec. An OSD on a claim needs none there.
func (have inventory) coverage(spec storage.Spec) func(rook.OSD) bool {
	all, names := spec.Get("useAllNodes").Bool(), spec.Names(storage.NodesKey)
	return func(osd rook.OSD) bool {
		return all || osd.Claim != "" || slices.ContainsFunc(names, func(name string) bool { return have.isHost(name, osd) })
	}
}

// osdsOn lists the OSDs that a node of the spec has on disks of its own.
func (have inventory) osdsOn(name string) (osds []rook.OSD) {
	for _, osd := range have.osds {
		if osd.Claim == "" && have.isHost(name, osd) {
			osds = append(osds, osd)
		}
	}
	return osds
}

func (have inventory) hasOSDOn(name string) bool { return len(have.osdsOn(name)) > 0 }

// awaitingDisk lists the OSDs that Rook has destroyed for a replacement.
func (have inventory) awaitingDisk() []int {
	return rook.IDs(slices.DeleteFunc(slices.Clone(have.osds), func(osd rook.OSD) bool { return !osd.AwaitsDisk }))
}

func (have inventory) count() int { return len(have.osds) - len(have.awaitingDisk()) }

func (have inventory) ofSet(name string) (ids []int) {
	for _, osd := range have.osds {
		if osd.Set == name {
			ids = append(ids, osd.ID)
		}
	}
	return ids
}

// slots counts the indexes that a set has claims for.
func (have inventory) slots(set string) int {
	indexes := map[int]bool{}
	for _, claim := range have.claims {
		if claim.Set == set {
			indexes[claim.Index] = true
		}
	}
	return len(indexes)
}

// unfilled lists the claims of the spec's sets whose index has no OSD.
func (have inventory) unfilled(spec storage.Spec) []rook.Claim {
	sets := spec.Names(storage.SetsKey)
	return slices.DeleteFunc(rook.ClaimsWithoutOSD(have.claims, have.osds), func(claim rook.Claim) bool { return !slices.Contains(sets, claim.Set) })
}

// outstanding lists what the spec asks for and is not there yet.
func (have inventory) outstanding(spec storage.Spec) (pending []awaited) {
	for _, claim := range have.unfilled(spec) {
		entry := awaited{Target: claim.Name, Cause: causeNoOSD, Message: fmt.Sprintf("claim %s of device set %s has no OSD", claim.Name, claim.Set)}
		if claim.Phase != "Bound" {
			entry.Cause, entry.Message = causeClaimPending, fmt.Sprintf("claim %s is %s", claim.Name, claim.Phase)
		}
		pending = append(pending, entry)
	}
	for _, set := range spec.Items(storage.SetsKey) {
		name, count := set.Text("name"), int(set.Get("count").Int())
		if slots := have.slots(name); slots < count {
			pending = append(pending, awaited{Target: name, Cause: causeNoOSD, Message: fmt.Sprintf("device set %s has claims for %d of its %d OSDs", name, slots, count)})
		}
	}
	covered := have.coverage(spec)
	for _, osd := range have.osds {
		if name := ceph.Name(osd.ID); !osd.RolledOut && osd.SetAside() == "" && covered(osd) && !have.downWithItsNode(osd) {
			pending = append(pending, awaited{Target: name, Cause: causeNotReady, Message: name + " has not rolled out"})
		}
	}
	return pending
}
