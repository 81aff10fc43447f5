// Package shown decides what a task shows of a Kubernetes object: in its result, in its diff and in a refusal.
package shown

import (
	"cmp"

	"settle/pkg/kube"
	"settle/pkg/kube/fieldpath"
)

// Hiding is the option hidden_fields. The zero value hides nothing.
type Hiding struct {
	HiddenFields []fieldpath.Pattern `option:"hidden_fields" doc:"Fields to leave out of the result and the diff, such as metadata.managedFields, spec.containers[0].env[*].value or metadata.annotations[example.com/key]. A parent that is left empty goes too. A write to a hidden field is still a change."`
}

// Object is an object as a result holds it. The zero value encodes as {}, and omitzero leaves it out.
type Object struct{ text string }

// MarshalJSON gives the server's own JSON, less what is hidden.
func (o Object) MarshalJSON() ([]byte, error) { return []byte(cmp.Or(o.text, "{}")), nil }

// Object gives an object for a result, in which a Secret keeps its data. One that does not exist is {}.
func (h Hiding) Object(object kube.Object) Object {
	return Object{cmp.Or(fieldpath.Cut(object.Result, h.HiddenFields), "{}")}
}
