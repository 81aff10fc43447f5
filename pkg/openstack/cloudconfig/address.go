package cloudconfig

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"settle/pkg/pattern"
)

var placeholder = pattern.Lazy(`\{\w+\}`)

// Address reads the URL under key, with placeholders such as {region_name} filled in from the other settings.
// Its errors never quote the URL: where one is malformed, nothing tells which part is a password.
func (s Settings) Address(key string) (string, error) {
	text := placeholder().ReplaceAllStringFunc(s[key], func(match string) string {
		name := strings.Trim(match, "{}")
		if slices.Contains(secretKeys, name) {
			return match
		}
		return cmp.Or(s[name], match)
	})
	if problem := addressProblem(text); problem != "" {
		return "", fmt.Errorf("%s %s", s.describe(key), problem)
	}
	return text, nil
}

func addressProblem(text string) string {
	scheme, _, _ := strings.Cut(strings.ToLower(text), "://")
	parsed, err := url.Parse(WithProject(text, "id"))
	switch {
	case scheme != "http" && scheme != "https":
		return "must be a URL that starts with http:// or https://"
	case strings.Contains(text, "{region_name}"):
		return "has the placeholder {region_name}, and no region is set; give region_name"
	case strings.ContainsAny(text, "{}"):
		return "has a placeholder in braces that no setting fills"
	case len(strings.Fields(text)) > 1:
		return "has white space in it"
	case err != nil || parsed.Hostname() == "" || strings.Contains(parsed.Path, "@"):
		return "is not a valid URL; check its host and port, and percent-encode any password in it"
	case strings.ContainsAny(text, "?#"):
		return "must have no ? or # in it; percent-encode any password in it"
	}
	return ""
}

// WithProject fills in the placeholders that Keystone has for a project's id.
func WithProject(address, projectID string) string {
	return strings.NewReplacer("%(project_id)s", projectID, "%(tenant_id)s", projectID).Replace(address)
}
