package pvc

import (
	"math"

	corev1 "k8s.io/api/core/v1"
)

// Mebibyte is 1Mi.
const Mebibyte = 1 << 20

// Amount is an amount of storage. The zero value is one that is not given.
type Amount struct {
	Bytes int64
	Text  string
}

func (a Amount) String() string { return a.Text }

// Given reports whether the object has this amount at all.
func (a Amount) Given() bool { return a.Text != "" }

// AmountIn is the storage in a list of resources. Bytes stops at the largest int64.
func AmountIn(resources corev1.ResourceList) Amount {
	quantity, given := resources[corev1.ResourceStorage]
	switch {
	case !given:
		return Amount{}
	case quantity.CmpInt64(math.MaxInt64) > 0:
		return Amount{math.MaxInt64, quantity.String()}
	}
	return Amount{quantity.Value(), quantity.String()}
}

// Request is the storage that it asks for.
func (c Claim) Request() Amount { return c.asSpelled("requests", c.Spec.Resources.Requests) }

// Limit is the most storage that it accepts.
func (c Claim) Limit() Amount { return c.asSpelled("limits", c.Spec.Resources.Limits) }

// Capacity is the storage that it holds.
func (c Claim) Capacity() Amount { return AmountIn(c.Status.Capacity) }

// Allocated is the size that the resizer last took up.
func (c Claim) Allocated() Amount { return AmountIn(c.Status.AllocatedResources) }

// asSpelled takes the text from the JSON, so that a message quotes a user's 1.5Gi and not a Quantity's 1536Mi.
func (c Claim) asSpelled(kind string, resources corev1.ResourceList) Amount {
	return Amount{AmountIn(resources).Bytes, c.JSON.Text("spec.resources." + kind + ".storage")}
}
