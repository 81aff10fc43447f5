package kube

import (
	"errors"
	"math"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/api/resource"

	"settle/pkg/pattern"
)

const longestQuantity = 64

var hugeExponent = pattern.Lazy(`[eE][+-]?0*[1-9]\d\d+$`)

// ParseQuantity is resource.ParseQuantity for any text. That function, and comparing what it returns, work
// through every digit of a number such as 1e999999999, and cannot be interrupted.
func ParseQuantity(text string) (resource.Quantity, error) {
	if len(text) > longestQuantity || hugeExponent().MatchString(text) {
		return resource.Quantity{}, errors.New("the quantity is out of range")
	}
	return resource.ParseQuantity(text)
}

// Amount is a quantity of storage, which unlike a resource.Quantity is safe to decode. The zero value is one not given.
type Amount struct {
	// Bytes stops at the largest int64.
	Bytes int64
	// Text is as it was spelled, so that a message quotes a user's 1.5Gi and not a Quantity's 1536Mi.
	Text string
}

// AmountOf has no Bytes if the text is no quantity.
func AmountOf(text string) (Amount, error) {
	quantity, err := ParseQuantity(strings.TrimSpace(text))
	if quantity.CmpInt64(math.MaxInt64) > 0 {
		return Amount{math.MaxInt64, text}, err
	}
	return Amount{quantity.Value(), text}, err
}

// UnmarshalJSON takes a string or a number.
func (a *Amount) UnmarshalJSON(encoded []byte) (err error) {
	*a, err = AmountOf(gjson.ParseBytes(encoded).String())
	return err
}

func (a Amount) String() string { return a.Text }

// Given reports whether the object has this amount at all.
func (a Amount) Given() bool { return a.Text != "" }
