package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"settle/pkg/pattern"
)

// The YAML library refuses or misreads a few things that are right in JSON. The commonest is a surrogate pair such as
// \ud83d\ude00, which to_json writes for an emoji and PyYAML takes.
var (
	surrogatePair = pattern.Lazy(`\\\\|\\(u[dD][89abAB][[:xdigit:]]{2})\\(u[dD][c-fC-F][[:xdigit:]]{2})`)
	markedPair    = pattern.Lazy(mark + `u....` + mark + `u....`)
	rawInJSON     = pattern.Lazy(`[\x7f-\x{9f}\x{2028}\x{2029}\x{feff}\x{fffe}\x{ffff}]`)
)

// mark stands for the backslashes of a pair until the parse shows whether they are escapes. Unicode reserves it for such use.
const mark = "\ufdd0"

func (b *builder) hideFromLibrary(text []byte) []byte {
	if b.isJSON {
		text = rawInJSON().ReplaceAllFunc(bytes.ReplaceAll(text, []byte("\t"), []byte(" ")), func(raw []byte) []byte {
			return fmt.Appendf(nil, `\u%04x`, bytes.Runes(raw)[0])
		})
	}
	if !bytes.Contains(text, []byte(`\ud`)) && !bytes.Contains(text, []byte(`\uD`)) || bytes.Contains(text, []byte(mark)) {
		return text
	}
	b.marked = true
	return surrogatePair().ReplaceAllFunc(text, func(found []byte) []byte {
		if string(found) == `\\` {
			return found
		}
		return bytes.ReplaceAll(found, []byte(`\`), []byte(mark))
	})
}

// textOf undoes the marks in a scalar.
func (b *builder) textOf(node *yaml.Node) string {
	if !b.marked {
		return node.Value
	}
	return markedPair().ReplaceAllStringFunc(node.Value, func(found string) string {
		pair := strings.ReplaceAll(found, mark, `\`)
		if node.Style&yaml.DoubleQuotedStyle != 0 {
			_ = json.Unmarshal([]byte(`"`+pair+`"`), &pair)
		}
		return pair
	})
}
