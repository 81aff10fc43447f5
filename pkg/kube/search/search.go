// Package search reads the objects that a user describes by a kind, a name and selectors.
package search

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"settle/pkg/kube"
	"settle/pkg/kube/kinds"
	"settle/pkg/kube/selector"
	"settle/pkg/kube/watch"
	"settle/pkg/lists"
	"settle/pkg/phrase"
)

// Search describes objects. All that it gives must hold, and with no namespace it covers every one.
type Search struct {
	kinds.Sought
	name   string
	labels labels.Selector
	fields fields.Selector
}

// New checks what a user has written. It drops an empty selector, since a search harms nothing.
func New(sought kinds.Sought, name string, labelSelectors, fieldSelectors []string) (search Search, err error) {
	search.Sought = kinds.Sought{
		APIVersion: cmp.Or(trimmed(sought.APIVersion), "v1"), Kind: trimmed(sought.Kind), Namespace: trimmed(sought.Namespace),
	}
	search.name = trimmed(name)
	if err := (kube.Ref{Namespace: search.Namespace, Name: search.name}).Check(); err != nil {
		return search, err
	}
	if search.labels, err = selector.Labels(withoutBlanks(labelSelectors)); err != nil {
		return search, err
	}
	text := strings.Join(withoutBlanks(fieldSelectors), ",")
	// The server would take a space for a part of the value, and match nothing.
	search.fields, err = fields.ParseAndTransformSelector(text, func(field, value string) (string, string, error) {
		return strings.TrimSpace(field), strings.TrimSpace(value), nil
	})
	if err != nil {
		return search, fmt.Errorf("%q is no field selector such as status.phase=Running or spec.nodeName!=a: %w",
			phrase.Shorten(text), err)
	}
	return search, nil
}

// trimmed keeps a text of only spaces, which would otherwise come to mean "any".
func trimmed(text string) string { return cmp.Or(strings.TrimSpace(text), text) }

func withoutBlanks(items []string) []string {
	return lists.Keep(items, func(item string) bool { return strings.TrimSpace(item) != "" })
}

// OfItems turns a search for a kind such as PodList into one for Pod, unless the cluster has a kind of that very name.
func (s Search) OfItems(ctx context.Context, finder *kinds.Finder) (Search, error) {
	items := s
	if items.Kind = strings.TrimSuffix(s.Kind, "List"); items.Kind == s.Kind || items.Kind == "" {
		return s, nil
	}
	if _, err := finder.Confirm(ctx, s.Sought); kinds.Unknown(err) == nil {
		return s, err
	}
	_, err := finder.Confirm(ctx, items.Sought)
	if kinds.Unknown(err) != nil {
		return s, nil
	}
	return items, err
}

// Query is the search as a list or a watch.
func (s Search) Query(kind kinds.Kind) kube.Query {
	query := kube.Query{Ref: kind.Collection(s.Namespace), Labels: s.labels.String(), FieldSelector: s.fields.String()}
	if s.name != "" && kind.Namespaced && s.Namespace == "" {
		// Without its namespace, a name is no address.
		query.Fields = map[string]string{"metadata.name": s.name}
	} else {
		query.Name = s.name
	}
	return query
}

// Find keeps what reduce makes of each match, which has its kind and apiVersion. The kind is the zero one if it was not found.
func Find[V any](
	ctx context.Context, session *kube.Session, finder *kinds.Finder, s Search, reduce func(kube.Object) V,
) (kind kinds.Kind, found []V, err error) {
	kind, err = finder.Use(ctx, s.Sought, func(kind kinds.Kind) (err error) {
		query, typed := s.Query(kind), func(object kube.Object) V { return reduce(kind.Typed(object)) }
		if query.Name == "" {
			found, _, err = kube.List(ctx, session.Client, query, typed)
			return err
		}
		object, err := watch.ReadNamed(ctx, session.Client, query)
		if object.Exists() {
			found = []V{typed(object)}
		}
		return err
	})
	if kube.IsNotFound(err) {
		return kind, nil, nil
	}
	if kube.IsForbidden(err) && kind.Namespaced && s.Namespace == "" {
		err = fmt.Errorf("%w; to search only one namespace, give it", err)
	}
	return kind, found, err
}
