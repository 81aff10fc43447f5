package manifest

import (
	"encoding/base64"
	"encoding/json"
	"math"
	"math/big"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"settle/pkg/ansible/python"
	"settle/pkg/pattern"
)

// The forms of yaml.org/type/int and yaml.org/type/float. As in PyYAML, a float has one point and a digit beside it.
var (
	wholeNumber = pattern.Lazy(`^[-+]?(0b[01_]+|0x[0-9a-fA-F_]+|0[0-7_]*|[1-9][0-9_]*(:[0-5]?[0-9])*)$`)
	fraction    = pattern.Lazy(`^(([-+]?[0-9][0-9_]*\.|\.[0-9])[0-9_]*([eE][-+][0-9]+)?|[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+\.[0-9_]*|` +
		`[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)
)

// longestNumber bounds the work of converting one. The API server takes none over 309 digits.
const longestNumber = 1000

const unknownTag = "a tag is not one that a Kubernetes object can hold; quote a value that starts with !, " +
	"and give Ansible's !vault and !unsafe values in variables"

// scalar leaves a timestamp, a bare = and a << that is no key as text.
func (b *builder) scalar(node *yaml.Node) (any, *fault) {
	text, tag := b.textOf(node), "!!str"
	switch {
	case node.Style&yaml.TaggedStyle != 0:
		tag = node.Tag
	case node.Style == 0:
		tag = b.resolve(text)
	}
	var value any
	var ok bool
	switch tag {
	case "!!str", "!!timestamp", "!!value":
		return text, nil
	case "!!null":
		return nil, nil
	case "!!bool":
		value, ok = truthOf(strings.ToLower(text))
	case "!!int":
		value, ok = intOf(text)
	case "!!float":
		value, ok = floatOf(text)
	case "!!binary":
		raw, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
		value, ok = raw, err == nil
	default:
		return nil, faultAt(node, unknownTag)
	}
	if !ok {
		return nil, faultAt(node, "YAML reads a value as "+tag+", but it is none that JSON can hold; quote it if it is text")
	}
	return value, nil
}

// resolve gives the tag of a scalar that has no quotes.
func (b *builder) resolve(text string) string {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return "!!null"
	case "yes", "Yes", "YES", "no", "No", "NO", "true", "True", "TRUE", "false", "False", "FALSE", "on", "On", "ON", "off", "Off", "OFF":
		return "!!bool"
	}
	switch {
	case !strings.ContainsAny(text[:1], "+-.0123456789"):
		return "!!str"
	case wholeNumber().MatchString(text):
		return "!!int"
	case b.isJSON || fraction().MatchString(text):
		return "!!float"
	}
	return "!!str"
}

func truthOf(word string) (truth, ok bool) {
	truth = word == "yes" || word == "true" || word == "on"
	return truth, truth || word == "no" || word == "false" || word == "off"
}

// intOf gives an int64, or a json.Number for a larger one.
func intOf(text string) (any, bool) {
	if len(text) > longestNumber {
		return nil, false
	}
	digits, negative := withoutSign(text)
	total := new(big.Int)
	for i, part := range strings.Split(digits, ":") {
		// Only a number's start may name a base, as 0x and 0 do.
		number, ok := new(big.Int).SetString(part, 10*min(i, 1))
		if !ok {
			return nil, false
		}
		total.Add(total.Mul(total, big.NewInt(60)), number)
	}
	if negative {
		total.Neg(total)
	}
	if total.IsInt64() {
		return total.Int64(), true
	}
	return json.Number(total.String()), true
}

func floatOf(text string) (float64, bool) {
	digits, negative := withoutSign(text)
	parts := strings.Split(digits, ":")
	total, weight := 0.0, 1.0
	for i := len(parts) - 1; i >= 0; i-- {
		number, err := strconv.ParseFloat(parts[i], 64)
		if err != nil {
			return 0, false
		}
		total, weight = total+float64(number*weight), weight*60
	}
	if negative {
		total = -total
	}
	return total, !math.IsInf(total, 0) && !math.IsNaN(total)
}

func withoutSign(number string) (digits string, negative bool) {
	digits, negative = strings.CutPrefix(strings.ReplaceAll(strings.TrimSpace(number), "_", ""), "-")
	return strings.TrimPrefix(digits, "+"), negative
}

// key spells a key that is not text as Python's JSON does.
func (b *builder) key(node *yaml.Node, depth int, aliased bool) (string, *fault) {
	value, bad := b.value(node, depth+1, aliased)
	if bad != nil {
		return "", bad
	}
	switch value := value.(type) {
	case string:
		if node.Style == 0 && strings.Trim(value, noBreakSpace) != value {
			return "", faultAt(node, "a key starts or ends with a no-break space; replace it by a plain one")
		}
		return value, nil
	case float64:
		return python.Repr(json.Number(strconv.FormatFloat(value, 'e', -1, 64))), nil
	case nil, bool, int64, json.Number:
		spelt, _ := json.Marshal(value)
		return string(spelt), nil
	}
	return "", faultAt(node, "a key is not a single value; if that is {{ ... }}, render the file with template, or quote it")
}
