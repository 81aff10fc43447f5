package rook

import (
	"context"
	"slices"
	"strings"

	"settle/pkg/kube"
)

// Claim is a PersistentVolumeClaim of a device set.
type Claim struct {
	Name  string `json:"name" doc:"The claim's name."`
	Set   string `json:"set" doc:"Its device set."`
	Index int    `json:"index" doc:"Its index in the set. The data, metadata and wal claims of one OSD share it."`
	Phase string `json:"phase" doc:"Pending, Bound or Lost."`
	UID   string `json:"-"`
}

// ParseClaim reads a claim. The result shares no memory with the claim's text.
func ParseClaim(claim kube.Object) Claim {
	decoded := kube.Decode[metadata](claim.Part("metadata"))
	return Claim{
		Name: decoded.Name, UID: decoded.UID, Phase: strings.Clone(claim.Text("status.phase")),
		Set: decoded.Labels[setLabel], Index: numberLabel(decoded.Labels, "ceph.rook.io/setIndex"),
	}
}

// ClaimQuery selects the claims of every device set as Rook does. Its removal of an OSD detaches a claim
// by taking away this one label, and leaves the set's.
func (c *Client) ClaimQuery() kube.Query { return c.Select(kube.Claims, "ceph.rook.io/DeviceSetPVCId") }

// Claims reads them, by name. It also returns the resourceVersion to watch from.
func (c *Client) Claims(ctx context.Context) ([]Claim, string, error) {
	return kube.List(ctx, c.Kube, c.ClaimQuery(), ParseClaim)
}

// ClaimsWithoutOSD goes by set and index, since an OSD's Deployment names only its data claim.
func ClaimsWithoutOSD(claims []Claim, osds []OSD) []Claim {
	used := map[string]bool{}
	for _, osd := range osds {
		used[osd.Claim] = true
	}
	slot := func(claim Claim) Claim { return Claim{Set: claim.Set, Index: claim.Index} }
	filled := map[Claim]bool{}
	for _, claim := range claims {
		filled[slot(claim)] = filled[slot(claim)] || used[claim.Name]
	}
	return slices.DeleteFunc(slices.Clone(claims), func(claim Claim) bool { return filled[slot(claim)] })
}
