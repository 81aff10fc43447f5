// Package inventory reads what the operator has made for the storage spec, and the nodes that it may use.
package inventory

import (
	"cmp"
	"context"
	"slices"

	"settle/modules/rook_osds/storagespec"
	"settle/pkg/kube"
	"settle/pkg/kube/watch"
	"settle/pkg/lists"
	"settle/pkg/rook"
)

// Inventory is what the operator has made.
type Inventory struct {
	// OSDs has each OSD of deployments once.
	OSDs, deployments []rook.OSD
	Claims            []rook.Claim
	// The resourceVersions from which to watch each list.
	osdsVersion, claimsVersion string
	// NodeNames maps a hostname label to its node's name. The spec and the task may each use either.
	NodeNames map[string]string
	// Nodes is nil unless the plan needed them and the user may list them.
	Nodes *Nodes
}

// Read replaces the OSDs and the claims, and forgets NodeNames.
func (have *Inventory) Read(ctx context.Context, client *rook.Client) error {
	deployments, osdsVersion, err := client.OSDDeployments(ctx)
	if err != nil {
		return err
	}
	claims, claimsVersion, err := client.Claims(ctx)
	if err == nil {
		*have = Inventory{
			OSDs: rook.Distinct(deployments), deployments: deployments, Claims: claims,
			osdsVersion: osdsVersion, claimsVersion: claimsVersion, Nodes: have.Nodes,
		}
	}
	return err
}

// Watch keeps the OSDs and the claims up to date from the last Read on, until ctx ends.
func (have *Inventory) Watch(ctx context.Context, loop *watch.Loop, client *rook.Client) {
	loop.Watch(ctx, client.Select(rook.Deployments, rook.OSDLabels()), have.osdsVersion, func(update kube.Update) {
		byUID := func(a, b rook.OSD) int { return cmp.Compare(a.UID, b.UID) }
		have.deployments = applyUpdate(have.deployments, update, rook.ParseOSD, byUID)
		have.OSDs = rook.Distinct(have.deployments)
	})
	loop.Watch(ctx, client.ClaimQuery(), have.claimsVersion, func(update kube.Update) {
		have.Claims = applyUpdate(have.Claims, update, rook.ParseClaim, func(a, b rook.Claim) int { return cmp.Compare(a.Name, b.Name) })
	})
}

// applyUpdate brings up to date a list that compare keeps in order.
func applyUpdate[V any](values []V, update kube.Update, parse func(kube.Object) V, compare func(a, b V) int) []V {
	if update.Kind == kube.Listed {
		values = lists.Map(update.Items, parse)
	} else {
		value := parse(update.Object)
		values = slices.DeleteFunc(values, func(known V) bool { return compare(known, value) == 0 })
		if update.Kind == kube.Changed {
			values = append(values, value)
		}
	}
	slices.SortFunc(values, compare)
	return values
}

// Coverage tells whether an OSD's node is in the spec. An OSD on a claim needs none there.
func (have Inventory) Coverage(spec storagespec.Spec) func(rook.OSD) bool {
	all, names := spec.Get("useAllNodes").Bool(), spec.Names(storagespec.NodesKey)
	return func(osd rook.OSD) bool {
		return all || osd.Claim != "" || slices.ContainsFunc(names, func(name string) bool { return have.IsHost(name, osd.Host) })
	}
}

// OSDsOn lists the OSDs that a node of the spec has on disks of its own.
func (have Inventory) OSDsOn(name string) []rook.OSD {
	return lists.Keep(have.OSDs, func(osd rook.OSD) bool { return osd.Claim == "" && have.IsHost(name, osd.Host) })
}

// HasOSDOn reports whether OSDsOn lists any.
func (have Inventory) HasOSDOn(name string) bool { return len(have.OSDsOn(name)) > 0 }

// Slots counts the indexes that a set has claims for.
func (have Inventory) Slots(set string) int {
	indexes := map[int]bool{}
	for _, claim := range have.Claims {
		if claim.Set == set {
			indexes[claim.Index] = true
		}
	}
	return len(indexes)
}
