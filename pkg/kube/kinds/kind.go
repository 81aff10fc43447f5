// Package kinds finds where the API serves a kind that a user has named. It knows the common built-in kinds without asking.
package kinds

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
	"settle/pkg/lists"
)

// Kind is a kind of object in one version of its group.
type Kind struct {
	kube.Resource
	// Group is "" for the core group. Name is the kind as an object spells it.
	Group, Version, Name, Singular string
	Namespaced                     bool
	// These are empty for a built-in kind that was not asked for.
	ShortNames, Categories, Verbs []string
}

// APIVersion is as an object has it.
func (k Kind) APIVersion() string { return path.Join(k.Group, k.Version) }

// Collection addresses the objects of a namespace, or with "" all of them. A kind of the whole cluster ignores the namespace.
func (k Kind) Collection(namespace string) kube.Ref {
	if !k.Namespaced {
		namespace = ""
	}
	return k.In(namespace)
}

// ErrNoNamespace is wrapped by the error of Object.
var ErrNoNamespace = errors.New("give its namespace")

// Object addresses one object. The context's namespace is never assumed.
func (k Kind) Object(namespace, name string) (kube.Ref, error) {
	ref := k.Collection(namespace).Named(name)
	if k.Namespaced && namespace == "" {
		return ref, fmt.Errorf("%s belongs to a namespace; %w", k.Describe(ref), ErrNoNamespace)
	}
	return ref, ref.Check()
}

// Describe names an object in a message, as "Deployment shop/web" does.
func (k Kind) Describe(ref kube.Ref) string { return strings.TrimSpace(k.Name + " " + ref.String()) }

// Typed gives an item of a list the kind and apiVersion that the server leaves out of it.
func (k Kind) Typed(item kube.Object) kube.Object {
	if !item.IsObject() || item.Get("kind").Exists() {
		return item
	}
	members := item.Raw[1:]
	if !strings.HasPrefix(strings.TrimSpace(members), "}") {
		members = "," + members
	}
	item.Result = gjson.Parse(fmt.Sprintf(`{"kind":%q,"apiVersion":%q`, k.Name, k.APIVersion()) + members)
	return item
}

func apiOf(group, version string) string {
	if group == "" {
		return "api/" + version
	}
	return "apis/" + group + "/" + version
}

// spellings are the ways to name a kind, the surest first.
var spellings = []func(Kind, string) bool{
	func(k Kind, name string) bool { return k.Name == name },
	func(k Kind, name string) bool { return k.Plural == name },
	func(k Kind, name string) bool { return k.Singular == name },
	func(k Kind, name string) bool { return slices.Contains(k.ShortNames, name) },
}

// matching gives the kinds that have the name in the surest way in which any has it, one for each group.
// The core group outranks the other built-in ones, and those the rest.
func matching(served []Kind, name string) []Kind {
	for _, spells := range spellings {
		if found := lists.Keep(served, func(k Kind) bool { return spells(k, name) }); len(found) > 0 {
			return Distinct(lists.Prefer(lists.Prefer(found, isBuiltIn), func(k Kind) bool { return k.Group == "" }))
		}
	}
	return nil
}

// Distinct keeps the resource with the most verbs where several serve one kind, as two do OpenShift's Template.
func Distinct(served []Kind) []Kind {
	groups, keys := lists.Group(served, func(k Kind) string { return k.APIVersion() + " " + k.Name })
	return lists.Map(keys, func(key string) Kind {
		return slices.MaxFunc(groups[key], func(a, b Kind) int { return len(a.Verbs) - len(b.Verbs) })
	})
}
