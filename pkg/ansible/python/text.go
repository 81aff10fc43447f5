package python

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"settle/pkg/pattern"
)

// Text is Python's str(), which is how Ansible converts any value for a string: true is "True", 4 is "4".
func Text(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return Repr(value)
}

// Repr is Python's repr().
func Repr(value any) string {
	var parts []string
	switch value := value.(type) {
	case nil:
		return "None"
	case bool:
		if value {
			return "True"
		}
		return "False"
	case string:
		return Quote(value)
	case float64:
		return pythonFloat(value)
	case json.Number:
		if fraction, err := value.Float64(); err == nil && strings.ContainsAny(value.String(), ".eE") {
			return pythonFloat(fraction)
		}
	case []any:
		for _, item := range value {
			parts = append(parts, Repr(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case Object:
		for _, m := range value {
			parts = append(parts, Quote(m.Key)+": "+Repr(m.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return fmt.Sprint(value)
}

func pythonFloat(number float64) string {
	if size := math.Abs(number); size != 0 && (size < 1e-4 || size >= 1e16) {
		return strconv.FormatFloat(number, 'e', -1, 64)
	}
	text := strconv.FormatFloat(number, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

// Quote is Python's repr() of a text.
func Quote(text string) string {
	quoted := strconv.Quote(text)
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		return quoted
	}
	return "'" + strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `'`, `\'`).Replace(quoted[1:len(quoted)-1]) + "'"
}

// parseDict reads the three ways that Ansible lets a string stand for a dict: JSON, a Python literal, and k=v pairs.
func parseDict(text string) (Object, bool) {
	if !strings.HasPrefix(text, "{") {
		return parsePairs(text)
	}
	value, err := Parse([]byte(text))
	if err != nil {
		value, _ = Parse([]byte(pythonToken().ReplaceAllStringFunc(text, pythonTokenAsJSON)))
	}
	members, ok := value.(Object)
	return members, ok
}

var pythonToken = pattern.Lazy(`(\b[uU])?("(\\.|[^"\\])*"|'(\\.|[^'\\])*')|\b(True|False|None)\b|,\s*[]}]`)

func pythonTokenAsJSON(token string) string {
	token = strings.TrimLeft(token, "uU")
	switch token[0] {
	case '"', '\'':
		return `"` + pythonEscape().ReplaceAllStringFunc(token[1:len(token)-1], pythonEscapeAsJSON) + `"`
	case ',':
		return token[1:]
	case 'N':
		return "null"
	}
	return strings.ToLower(token)
}

var pythonEscape = pattern.Lazy(`\\.|"`)

func pythonEscapeAsJSON(escape string) string {
	switch {
	case escape == `"`:
		return `\"`
	case escape == `\'`:
		return `'`
	case escape == `\x`:
		return `\u00`
	case len(escape) == 2 && strings.ContainsAny(escape[1:], `"\bfnrtuavNU01234567`):
		// JSON has the first eight too, and refuses the others.
		return escape
	}
	// Python keeps the backslash of what is no escape.
	return `\` + escape
}

// parsePairs splits at commas and spaces that are neither quoted nor escaped.
func parsePairs(text string) (Object, bool) {
	words := [][]rune{nil}
	var quote rune
	escaped := false
	for _, r := range strings.TrimSpace(text) {
		last := &words[len(words)-1]
		switch {
		case escaped:
			*last, escaped = append(*last, r), false
		case r == '\\':
			escaped = true
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote == 0 && (r == ',' || r == ' '):
			words = append(words, nil)
		default:
			*last = append(*last, r)
		}
	}
	var members Object
	for _, word := range words {
		if key, value, pair := strings.Cut(string(word), "="); pair {
			members = append(members, Member{key, value})
		} else if len(word) > 0 {
			return nil, false
		}
	}
	return members, len(members) > 0
}
