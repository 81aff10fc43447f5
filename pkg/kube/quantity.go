package kube

import (
	"errors"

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
