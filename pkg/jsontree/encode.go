package jsontree

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf16"
)

// ASCII gives compact JSON with sorted keys as Python writes it, so that kubernetes.core and we come to the same text.
func ASCII(value any) string { return Encode(value, func(r rune) bool { return r > '~' }) }

// Encode gives compact JSON with sorted keys, in which the picked characters are escaped too.
func Encode(value any, escapes func(rune) bool) string {
	var plain, escaped strings.Builder
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	// What was decoded always encodes.
	_ = encoder.Encode(value)
	for _, r := range strings.TrimSuffix(plain.String(), "\n") {
		if !escapes(r) {
			escaped.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}
