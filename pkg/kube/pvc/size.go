package pvc

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"settle/pkg/ansible"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/pattern"
)

// Size is a storage request in the spelling that is sent, or "".
type Size string

var exponentForm = pattern.Lazy(`^[+-]?[\d.]+[eE][+-]?\d+$`)

// UnmarshalText refuses what Kubernetes would refuse with a regular expression, or accept as a fraction of a byte.
func (s *Size) UnmarshalText(typed []byte) error {
	text := strings.TrimSpace(string(typed))
	if text == "" {
		return nil
	}
	number := strings.TrimRightFunc(text, unicode.IsLetter)
	unit := text[len(number):]
	number = strings.TrimSpace(number)
	text = number + unit
	quantity, err := kube.ParseQuantity(text)
	switch {
	case unit == "m":
		return fmt.Errorf("is in thousandths of a byte; write %[1]sMi or %[1]sM", number)
	case err != nil && exponentForm().MatchString(text):
		return errors.New("is out of range")
	case err != nil || number == "" || unit == "n" || unit == "u":
		return errors.New("is not a Kubernetes quantity; write " + suggestSize(number, unit))
	case quantity.Sign() <= 0:
		return errors.New("must be more than zero")
	case quantity.CmpInt64(math.MaxInt64) >= 0:
		return errors.New("is too large")
	}
	if bytes := quantity.Value(); quantity.CmpInt64(bytes) != 0 {
		text = fmt.Sprint(bytes)
	}
	*s = Size(text)
	return nil
}

func suggestSize(number, unit string) string {
	if _, err := kube.ParseQuantity(number); err != nil || unit == "" || !strings.ContainsAny(strings.ToUpper(unit[:1]), "KMGTP") {
		return "a number and a unit, such as 10Gi"
	}
	prefix := strings.ToUpper(unit[:1])
	return fmt.Sprintf("%s%si (powers of 1024) or %s%s (powers of 1000)", number, prefix, number, strings.ReplaceAll(prefix, "K", "k"))
}

// NormalizeSizes checks every quantity in the claim spec at path, since one such as 1e999999999 would hang the API server too.
func NormalizeSizes(path string, spec jsontree.Tree) error {
	resources, _ := spec["resources"].(jsontree.Tree)
	for _, kind := range []string{"requests", "limits"} {
		sizes, _ := resources[kind].(jsontree.Tree)
		for _, name := range slices.Sorted(maps.Keys(sizes)) {
			var size Size
			typed := ansible.Text(sizes[name])
			if err := size.UnmarshalText([]byte(typed)); err != nil {
				return fmt.Errorf("the size %q in %s.resources.%s.%s %w", typed, path, kind, name, err)
			}
			sizes[name] = string(size)
		}
	}
	return nil
}
