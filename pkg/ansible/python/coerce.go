package python

import (
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"os"
	"os/user"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Coerce converts an argument to one of Ansible's types, by AnsibleModule's rules.
// Its errors complete the sentence "<option> ...".
func Coerce(typeName string, value any) (any, error) {
	if value == nil && typeName != "raw" {
		return nil, errors.New("must not be null")
	}
	switch typeName {
	case "str":
		return Text(value), nil
	case "path":
		return ExpandPath(Text(value)), nil
	case "bool":
		return toBool(value)
	case "int":
		return toInt(value)
	case "float":
		return toFloat(value)
	case "list":
		return toList(value)
	case "dict":
		return toDict(value)
	}
	return value, nil
}

func toBool(value any) (bool, error) {
	word := strings.ToLower(strings.TrimSpace(Text(value)))
	if _, number := value.(json.Number); number {
		word = strings.TrimSuffix(word, ".0")
	}
	switch word {
	case "y", "yes", "on", "1", "true", "t":
		return true, nil
	case "n", "no", "off", "0", "false", "f":
		return false, nil
	}
	return false, errors.New("must be a boolean, such as true or false")
}

// BooleanChoice undoes YAML's reading of a choice such as "on" as a boolean, if only one choice can be meant.
func BooleanChoice(choices []string, given string) string {
	meant := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool {
		truth, err := toBool(choice)
		return err != nil || Text(truth) != given
	})
	if len(meant) == 1 {
		return meant[0]
	}
	return given
}

// The exponent is bounded, as is the length below, so that a huge number cannot exhaust memory.
var decimalNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?$`)
})

// numeral gives a value's digits as Python reads them. To Python, a bool is a number.
func numeral(value any) (string, bool) {
	switch value {
	case true:
		return "1", true
	case false:
		return "0", true
	}
	text := strings.ReplaceAll(strings.TrimSpace(Text(value)), "_", "")
	return text, len(text) < 1000 && decimalNumber().MatchString(text)
}

func toInt(value any) (int64, error) {
	if text, ok := numeral(value); ok {
		if number, ok := new(big.Rat).SetString(text); ok && number.IsInt() {
			if !number.Num().IsInt64() {
				return 0, errors.New("is too large")
			}
			return number.Num().Int64(), nil
		}
	}
	return 0, errors.New("must be a whole number")
}

func toFloat(value any) (float64, error) {
	if text, ok := numeral(value); ok {
		if number, _ := strconv.ParseFloat(text, 64); !math.IsInf(number, 0) {
			return number, nil
		}
	}
	return 0, errors.New("must be a number")
}

func toList(value any) ([]any, error) {
	switch value := value.(type) {
	case []any:
		return value, nil
	case Object:
		return nil, errors.New("must be a list")
	}
	var items []any
	for item := range strings.SplitSeq(Text(value), ",") {
		items = append(items, item)
	}
	return items, nil
}

func toDict(value any) (Object, error) {
	switch value := value.(type) {
	case Object:
		return value, nil
	case string:
		if members, ok := parseDict(value); ok {
			return members, nil
		}
	}
	return nil, errors.New("must be a dictionary, a JSON object or key=value pairs")
}

// Bool reads a boolean as Ansible does. It is for values inside a free-form option.
func Bool(value any) (bool, error) {
	return toBool(value)
}

var variableReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$(\w+|\{[^}]*\})`) })

// ExpandPath expands variables and a leading ~ as Ansible's path type does: what is unknown stays as it is.
func ExpandPath(path string) string {
	if strings.Contains(path, "$") {
		path = variableReference().ReplaceAllStringFunc(path, func(reference string) string {
			if value, set := os.LookupEnv(strings.Trim(reference, "${}")); set {
				return value
			}
			return reference
		})
	}
	first, _, _ := strings.Cut(path, "/")
	if !strings.HasPrefix(first, "~") {
		return path
	}
	home := homeOf(first[1:])
	if home == "" {
		return path
	}
	return strings.TrimSuffix(home, "/") + path[len(first):]
}

func homeOf(name string) string {
	lookup := func() (*user.User, error) { return user.Lookup(name) }
	if name == "" {
		if home := os.Getenv("HOME"); home != "" {
			return home
		}
		lookup = user.Current
	}
	account, err := lookup()
	if err != nil {
		return ""
	}
	return account.HomeDir
}
