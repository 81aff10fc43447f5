package disk

import (
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/cdi/overhead"
	"settle/pkg/kube/datavolume"
	"settle/pkg/kube/pvc"
)

// grownFor is an annotation of a claim that this module has grown: the disk's size and the request for it, in bytes.
// It spares each later run a read of CDI's configuration.
const grownFor = "settle.infra/grown-for"

func growthRecord(size, request int64) string { return fmt.Sprintf("%d/%d", size, request) }

// hasOverhead reports whether the claim needs room for a file system. Under the form pvc, the size is the claim's own.
func hasOverhead(d datavolume.State, wanted cdi.DataVolume) bool {
	described := d.Volume
	if !described.Exists() {
		described = wanted
	}
	return d.Claim.Exists() && !described.Get("spec.pvc").Exists() && d.Claim.VolumeMode() == corev1.PersistentVolumeFilesystem
}

// wasSizedFor reports a claim that evidently was made or grown for that size.
func wasSizedFor(d datavolume.State, size kube.Amount) bool {
	made, request := datavolume.SizeOf(d.Volume), d.Claim.Request()
	switch {
	case d.Claim.Annotations[grownFor] == growthRecord(size.Bytes, request.Bytes):
		return true
	case !made.Given():
		return overhead.IsUsual(size.Bytes, request.Bytes)
	case d.IsAdopted():
		return size.Bytes <= min(made.Bytes, roomIn(d.Claim))
	}
	return size.Bytes == made.Bytes
}

func roomIn(claim pvc.Claim) int64 { return max(claim.Request().Bytes, claim.Capacity().Bytes) }

// NeedsOverheads reports whether only CDI's configuration can tell if the disk must grow, and to what.
func NeedsOverheads(d datavolume.State, wanted cdi.DataVolume) bool {
	size := datavolume.SizeOf(wanted)
	return size.Given() && (d.Volume.Exists() || d.IsCollected()) && hasOverhead(d, wanted) && !wasSizedFor(d, size)
}

// grow raises the claim's request, since a DataVolume keeps the size that it was made with.
// A size that the disk has outgrown is no change, so the task that made it can run again.
func (p *Edits) grow(wanted cdi.DataVolume, seen datavolume.State, overheads overhead.Table) error {
	size, made := datavolume.SizeOf(wanted), datavolume.SizeOf(seen.Volume)
	needed := size.Bytes
	if hasOverhead(seen, wanted) {
		needed = overheads.Of(seen.Claim).Add(size.Bytes)
	}
	switch {
	case !size.Given(), wasSizedFor(seen, size):
		return nil
	case size.Bytes < made.Bytes && !seen.IsAdopted():
		return fmt.Errorf("a disk cannot shrink: it was made with the size %s, and the task asks for %s", made, size)
	case needed <= seen.Claim.Request().Bytes:
		return nil
	case !seen.Claim.Bound():
		return fmt.Errorf("the disk cannot grow to %s until its claim is bound, and its DataVolume is %s", size, seen.Volume.State())
	}
	p.Claim.Op = OpResize
	if hasOverhead(seen, wanted) {
		jsontree.Branch(p.Claim.Target, "metadata", "annotations")[grownFor] = growthRecord(size.Bytes, needed)
	}
	if needed != size.Bytes {
		size.Text = strconv.FormatInt(needed, 10)
	}
	jsontree.Branch(p.Claim.Target, "spec", "resources", "requests")["storage"] = size.Text
	return nil
}
