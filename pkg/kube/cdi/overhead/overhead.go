// Package overhead knows how much room CDI adds to a disk image for the file system around it.
package overhead

import (
	"context"
	"fmt"
	"math"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/pvc"
)

// Share is the part of an image's size that CDI adds.
type Share float64

// Default applies unless CDI is set up otherwise. Older releases add a little less.
const (
	Default       Share = 0.06
	olderReleases Share = 0.055
)

// Add is the size of the claim that CDI makes for an image of that many bytes.
func (s Share) Add(image int64) int64 {
	aligned := math.Ceil(float64(image)/pvc.Mebibyte) * pvc.Mebibyte
	return int64(min(math.Ceil(aligned*(1+float64(s))), math.MaxInt64/2))
}

// Remove is the size of the image that a claim of that many bytes holds.
func (s Share) Remove(claim int64) int64 {
	size := min(float64(claim), math.MaxInt64/2)
	// Older releases take the share of the whole claim, which then is exactly what this gives.
	rest := 1 - float64(s)
	if image := math.Round(size*rest/pvc.Mebibyte) * pvc.Mebibyte; math.Ceil(image/rest) == size {
		return int64(image)
	}
	return int64(size/(1+float64(s))) / pvc.Mebibyte * pvc.Mebibyte
}

// LeastFor is the smallest size that gets a claim for the same image, since CDI rounds a size up to whole MiB.
func (s Share) LeastFor(claim int64) int64 { return s.Remove(claim) - pvc.Mebibyte + 1 }

// IsUsual reports whether a claim is what CDI, as it comes, makes for that image.
func IsUsual(image, claim int64) bool {
	return olderReleases.Add(image) <= claim && claim <= Default.Add(image)
}

// Table has the share of each class. The zero Table has the default for all.
type Table struct{ Config kube.Object }

var config = kube.Resource{API: "apis/cdi.kubevirt.io/v1beta1", Plural: "cdiconfigs"}.In("").Named("config")

// Read gets CDI's configuration, which CDI lets every user do. Where that is refused it warns, and gives the zero Table.
func Read(ctx context.Context, run *ansible.Run, client *kube.Client) (Table, error) {
	object, err := client.Get(ctx, config)
	switch {
	case kube.IsForbidden(err):
		run.Warn("This user may not get cdiconfigs, so the task assumes CDI's default file-system overhead of 6%%.")
	case err != nil && !kube.IsUnserved(err):
		return Table{}, ansible.Fail(ansible.OpLookup, fmt.Errorf("cannot read CDI's file-system overhead: %w", err))
	}
	return Table{object}, nil
}

// Of is the share for a claim's class. A planned claim that names none may get any class, and so the largest share.
func (t Table) Of(claim pvc.Claim) Share {
	shares := t.Config.Get("status.filesystemOverhead")
	if !shares.Exists() {
		return Default
	}
	ofClass, share := shares.Get("storageClass").Map(), shares.Get("global").Float()
	if own, listed := ofClass[claim.Class()]; listed {
		return Share(own.Float())
	}
	if claim.Spec.StorageClassName == nil {
		for _, other := range ofClass {
			share = max(share, other.Float())
		}
	}
	return Share(share)
}
