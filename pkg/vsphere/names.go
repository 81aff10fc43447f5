package vsphere

import "strings"

// Escape gives a name as vSphere stores it.
func Escape(name string) string {
	return strings.NewReplacer("%", "%25", "/", "%2f", `\`, "%5c").Replace(name)
}

// Unescape gives a stored name as people see it.
func Unescape(stored string) string {
	if !strings.Contains(stored, "%") {
		return stored
	}
	return strings.NewReplacer("%25", "%", "%2f", "/", "%2F", "/", "%5c", `\`, "%5C", `\`).Replace(stored)
}

// SameName reports whether typed is a stored name, in either form.
func SameName(typed, stored string) bool {
	return typed == stored || typed == Unescape(stored)
}
