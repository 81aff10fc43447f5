package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"settle/pkg/pattern"
)

// The YAML library refuses or misreads a few things that are right in JSON. PyYAML takes two of them in any text: \/,
// and a surrogate pair such as \ud83d\ude00, which to_json writes for an emoji.
var (
	jsonEscape   = pattern.Lazy(`\\\\|\\/|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)
	markedEscape = pattern.Lazy(mark + `/|` + mark + `u....` + mark + `u....`)
	rawInJSON    = pattern.Lazy(`[\x7f-\x{9f}\x{2028}\x{2029}\x{feff}\x{fffe}\x{ffff}]`)
)

var laterVersion = pattern.Lazy(`(?m)^%YAML 1\.2`)

// mark stands for the backslashes of those until the parse shows whether they are escapes. Unicode reserves it for such use.
const mark = "\ufdd0"

// prepare rewrites what the library would not read as PyYAML does. Every line keeps its number.
func (b *builder) prepare(text []byte) []byte {
	// YAML lets each document have a byte order mark, as joined files do. PyYAML reads version 1.2 as 1.1.
	text = bytes.ReplaceAll(text, []byte("\n\ufeff"), []byte("\n"))
	if bytes.Contains(text, []byte("%YAML 1.2")) {
		text = laterVersion().ReplaceAll(text, []byte("%YAML 1.1"))
	}
	if b.isJSON {
		text = rawInJSON().ReplaceAllFunc(bytes.ReplaceAll(text, []byte("\t"), []byte(" ")), func(raw []byte) []byte {
			return fmt.Appendf(nil, `\u%04x`, bytes.Runes(raw)[0])
		})
	}
	has := func(part string) bool { return bytes.Contains(text, []byte(part)) }
	if !slices.ContainsFunc([]string{`\/`, `\ud`, `\uD`}, has) || has(mark) {
		return text
	}
	b.marked = true
	return jsonEscape().ReplaceAllFunc(text, func(found []byte) []byte {
		if string(found) == `\\` {
			return found
		}
		return bytes.ReplaceAll(found, []byte(`\`), []byte(mark))
	})
}

// textOf undoes the marks in a scalar.
func (b *builder) textOf(node *yaml.Node) string {
	if !b.marked || !strings.Contains(node.Value, mark) {
		return node.Value
	}
	return markedEscape().ReplaceAllStringFunc(node.Value, func(found string) string {
		escape := strings.ReplaceAll(found, mark, `\`)
		if node.Style&yaml.DoubleQuotedStyle != 0 {
			_ = json.Unmarshal([]byte(`"`+escape+`"`), &escape)
		}
		return escape
	})
}
