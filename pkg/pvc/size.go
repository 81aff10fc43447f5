package pvc

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Size is a storage request in the spelling that is sent, or "".
type Size string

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
	quantity, err := resource.ParseQuantity(text)
	switch {
	case unit == "m":
		return fmt.Errorf("is in thousandths of a byte; write %[1]sMi or %[1]sM", number)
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
	if _, err := resource.ParseQuantity(number); err != nil || unit == "" || !strings.ContainsAny(strings.ToUpper(unit[:1]), "KMGTP") {
		return "a number and a unit, such as 10Gi"
	}
	prefix := strings.ToUpper(unit[:1])
	return fmt.Sprintf("%s%si (powers of 1024) or %s%s (powers of 1000)", number, prefix, number, strings.ReplaceAll(prefix, "K", "k"))
}

// bytesOf is a quantity in whole bytes, or 0 for none.
func bytesOf(quantity string) int64 {
	parsed, _ := resource.ParseQuantity(quantity)
	return parsed.Value()
}
