package cdi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/ansible"
	"settle/pkg/jsontree"
	"settle/pkg/kube/pvc"
)

// DescribesSource reports whether an annotation tells CDI what to write into the claim.
func DescribesSource(key string) bool {
	return strings.HasPrefix(key, prefix+"import.") || key == UploadTarget || key == ContentType || key == CloneRequest
}

// CheckSameSource refuses to give an existing claim another source.
func CheckSameSource(wanted jsontree.Tree, observed pvc.Claim) error {
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		want := wanted[key]
		have, has := observed.Annotations[key]
		unchanged := has && want == have || !has && want == nil
		text, _ := want.(string)
		signedAgain := key == ImportEndpoint && has && SameImage(text, have)
		switch {
		case !DescribesSource(key), unchanged, key == ContentType && want == ContentTypeOf(observed), signedAgain && filled(observed):
		case signedAgain:
			return fmt.Errorf("the claim is not filled yet, and its URL has another signature (%s differs). "+
				"Leave cdi_source out to wait for it, or delete it first with state: absent to start again", key)
		default:
			return fmt.Errorf("the claim exists with another CDI source, or none (%s differs), and changing that could overwrite its data. "+
				"Leave cdi_source out, or delete the claim first with state: absent", key)
		}
	}
	return nil
}

// CheckImport refuses an import that CDI would try for ever.
func CheckImport(claim pvc.Claim) error {
	if WorkOf(claim) != Import || UsesPopulator(claim) {
		return nil
	}
	source, isArchive := cmp.Or(claim.Annotations[ImportSource], "http"), ContentTypeOf(claim) == "archive"
	switch {
	case isArchive && source == "none":
		return errors.New("a blank source cannot have content_type archive")
	case isArchive && source == "registry":
		return errors.New("a registry source cannot have content_type archive")
	case isArchive && claim.VolumeMode() == corev1.PersistentVolumeBlock:
		return errors.New("content_type archive needs volume_mode Filesystem")
	case claim.Has(ImportEndpoint):
		return CheckURL(source, claim.Annotations[ImportEndpoint])
	}
	return nil
}

// IsRequested reads a boolean, or the empty dictionary that a DataVolume has.
func IsRequested(name string, value any) (bool, error) {
	if settings, isDict := value.(map[string]any); value == nil || isDict && len(settings) == 0 {
		return isDict, nil
	}
	on, err := ansible.Bool(value)
	if err != nil {
		return false, fmt.Errorf("%s %w", name, err)
	}
	return on, nil
}

// ImmediateBindingValue is what to set ImmediateBinding to. CDI takes any value as a yes, even "false", so a no is a removal.
func ImmediateBindingValue(requested bool) any {
	if requested {
		return "true"
	}
	return nil
}
