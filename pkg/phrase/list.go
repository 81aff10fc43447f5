// Package phrase words parts of a message, which must stay short however large the system is.
package phrase

import (
	"fmt"
	"strings"
)

// List joins names, and cuts a long list short.
func List(names []string) string {
	return Abridge(names, ", ", 10)
}

// Abridge joins the first parts, and counts the rest.
func Abridge(parts []string, separator string, most int) string {
	if len(parts) <= most {
		return strings.Join(parts, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(parts[:most], separator), separator, len(parts)-most)
}

// Shorten cuts a text of any length to what a message can quote.
func Shorten(text string) string {
	const most = 200
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "..."
}
