package cloudconfig

import (
	"maps"
	"slices"
	"strings"

	"settle/pkg/pattern"
)

var secretKeys = []string{"password", "token", "application_credential_secret"}

var (
	// secretSetting matches text such as `password: x`. A value holds that when its closing quote is missing.
	secretSetting = pattern.Lazy(`(?i)(^|[\s"',{])[\w-]*(password|secret|token)["']?\s*[:=]\s*\S`)
	// quotedSetting matches the keys whose values a message may quote, or a request may carry in clear.
	quotedSetting = pattern.Lazy(`(name|_id|interface|auth_url|_override|auth_type|system_scope|api_timeout|cert)$|^(key|verify|insecure)$`)
)

func holdsSecretSetting(text string) bool { return secretSetting().MatchString(text) }

// runOnSetting names a setting whose value includes a secret's line, as after a missing quote. It is "" if there is none.
func (s Settings) runOnSetting() string {
	for _, key := range slices.Sorted(maps.Keys(s)) {
		if quotedSetting().MatchString(key) && holdsSecretSetting(s[key]) && !holdsSecretSetting(key) {
			return key
		}
	}
	return ""
}

// Secrets lists what must be masked. That includes a key given in place of its path, and a URL so malformed
// that its password cannot be told from the rest.
func (s Settings) Secrets() []string {
	var found []string
	for key, value := range s {
		isAddress := key == "auth_url" || strings.HasSuffix(key, "_endpoint_override")
		switch {
		case slices.Contains(secretKeys, key),
			(key == "key" || key == "cert" || key == "cacert") && IsPEM(value),
			isAddress && strings.Contains(value, "@") && addressProblem(value) != "":
			found = append(found, value)
		}
	}
	return found
}

// IsPEM tells a certificate or a key from the path of one.
func IsPEM(text string) bool { return strings.Contains(text, "-----BEGIN") }
