package cdi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/ansible"
	"settle/pkg/ansible/python"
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
	on, err := python.Bool(value)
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

// MaskSecrets masks what a claim's annotations hold of its source: a URL's secrets, headers and clone tokens.
// The task need not have been given them, and CDI's messages may quote them.
func MaskSecrets(run *ansible.Run, claim pvc.Claim) {
	run.AddURL(claim.Annotations[ImportEndpoint])
	for key, value := range claim.Annotations {
		if key == cloneToken || key == extendedCloneToken || strings.HasPrefix(key, prefix+"import.extraHeaders") {
			run.AddSecret(value)
		}
	}
}

// schemes lists what each of CDI's importers can read.
var schemes = map[string][]string{
	"http":     {"http", "https"},
	"s3":       {"http", "https", "s3"},
	"gcs":      {"gs", "http", "https"},
	"vddk":     {"http", "https"},
	"imageio":  {"http", "https"},
	"registry": {"docker", "oci-archive"},
}

// CheckURL refuses an address that the source cannot read. It never quotes the URL, which may hold a secret.
func CheckURL(source, address string) error {
	allowed, known := schemes[source]
	if !known {
		return nil
	}
	scheme, _, _ := strings.Cut(address, ":")
	if !slices.Contains(allowed, strings.ToLower(scheme)) {
		return fmt.Errorf("the url of the %s source must start with %s://", source, strings.Join(allowed, ":// or "))
	}
	parsed, err := url.Parse(address)
	switch {
	case err != nil && source == "registry":
		return errors.New("the url of the registry source is not a valid URL; write docker://HOST/IMAGE:TAG")
	case err != nil:
		return fmt.Errorf("the url of the %s source is not a valid URL; check its port, and percent-encode any / # ? or %% in its password", source)
	case parsed.Host == "" && parsed.Scheme != "oci-archive":
		return fmt.Errorf("the url of the %s source names no host", source)
	}
	return nil
}

// signatureParameters lists, under the parameter that holds a signature, the others that are renewed with it.
// They count only beside it, since a name such as "st" or "expires" can mean anything elsewhere.
var signatureParameters = map[string][]string{
	"x-amz-signature": {"x-amz-algorithm", "x-amz-credential", "x-amz-date", "x-amz-expires", "x-amz-signedheaders",
		"x-amz-security-token", "x-amz-content-sha256", "x-amz-region-set"},
	"x-goog-signature": {"x-goog-algorithm", "x-goog-credential", "x-goog-date", "x-goog-expires", "x-goog-signedheaders"},
	// The older form of S3 and GCS, and CloudFront's.
	"signature": {"awsaccesskeyid", "googleaccessid", "expires", "x-amz-security-token", "key-pair-id", "policy"},
	// Azure's shared access signature.
	"sig": {"sv", "ss", "srt", "sr", "sp", "st", "se", "si", "sip", "spr", "sdd", "ses",
		"skoid", "sktid", "skt", "ske", "sks", "skv", "saoid", "suoid", "scid"},
}

// SameImage reports whether two URLs differ in their signatures at most.
func SameImage(a, b string) bool { return withoutSignature(a) == withoutSignature(b) }

// withoutSignature leaves what names the image: all but a signature's parameters, in a fixed order.
func withoutSignature(address string) string {
	location, query, _ := strings.Cut(address, "?")
	parameters := strings.Split(query, "&")
	nameOf := func(parameter string) string {
		name, _, _ := strings.Cut(parameter, "=")
		return strings.ToLower(name)
	}
	renewed := []string{""}
	for _, parameter := range parameters {
		if others, isSignature := signatureParameters[nameOf(parameter)]; isSignature {
			renewed = append(append(renewed, nameOf(parameter)), others...)
		}
	}
	parameters = slices.DeleteFunc(parameters, func(parameter string) bool { return slices.Contains(renewed, nameOf(parameter)) })
	slices.SortStableFunc(parameters, func(a, b string) int { return strings.Compare(nameOf(a), nameOf(b)) })
	return location + "?" + strings.Join(parameters, "&")
}
