package settings

import (
	"strings"

	"settle/pkg/pattern"
)

// The patterns match a key's words, in lower case with one space between them.
var (
	secretWords = pattern.Lazy(`(password|passwd|passphrase|pwd|secret|token|credential)s?\b|\b(pass|pw|psk|rootpw|ovf ?env)\b|` +
		`\b(user|vendor) ?data\b|^guestinfo meta ?data\b|\bconfig data\b|` +
		`\b(private|priv|api|access|secret|auth|vnc|license|activation|encryption|join|shared) ?key\b`)
	// traitWords end a key that describes a secret and does not hold it, such as guestinfo.userdata.encoding.
	traitWords = pattern.Lazy(`\b(encoding|enabled?|disabled?|required|policy|type|format|length|expiry|expires|expiration|` +
		`days|age|ttl|timeout|count|file|path|url|name|user|username|owner|id|date|map|auth|authentication)$`)
	wordStart = pattern.Lazy(`([a-z])([A-Z])`)
	wordGap   = pattern.Lazy(`[^a-z]+`)
)

// NamesSecret reports whether the key of a setting, an attribute or a vApp property says that its value is secret.
func NamesSecret(key string) bool {
	spaced := strings.ToLower(wordStart().ReplaceAllString(key, "$1 $2"))
	spaced = strings.TrimSpace(wordGap().ReplaceAllString(spaced, " "))
	spaced = strings.Replace(spaced, "guest info", "guestinfo", 1)
	return secretWords().MatchString(spaced) && !traitWords().MatchString(spaced)
}

// CanBeSecret is false for an empty value and for a switch. Neither tells a secret, and masking TRUE would hide
// every other switch.
func CanBeSecret(value string) bool {
	return value != "" && !IsBoolean(value)
}

// IsSecret reports whether the value that stands under a name is a secret.
func IsSecret(name, value string) bool {
	return NamesSecret(name) && CanBeSecret(value)
}

// IsSecretProperty reports whether a vApp property's type or name says that its value is secret.
func IsSecretProperty(kind, class, id string) bool {
	return IsPassword(kind) || NamesSecret(id) || class != "" && NamesSecret(class+"."+id)
}

// IsPassword knows that the type may have limits, as in password(12..).
func IsPassword(kind string) bool {
	return strings.HasPrefix(kind, "password")
}
