package cdi

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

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
