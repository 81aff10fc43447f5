package watch

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"settle/pkg/kube"
	"settle/pkg/lists"
)

// ReadNamed reads the object that a query names, for a user who may get it but perhaps not list its kind.
// It gives the zero Object if the query's Labels or FieldSelector do not hold. The server's 404 is an error.
func ReadNamed(ctx context.Context, client *kube.Client, query kube.Query) (kube.Object, error) {
	var refusal error
	if query.FieldSelector != "" {
		// Only the server knows which fields select, and what a missing one counts as.
		matches, _, err := kube.List(ctx, client, query, kube.Whole)
		if refusal = err; !kube.IsForbidden(err) {
			return lists.First(matches, func(match kube.Object) bool { return match.Name() == query.Name }), err
		}
	}
	object, err := client.Read(ctx, kube.Request{Ref: query.Ref})
	if err != nil {
		return kube.Object{}, err
	}
	wantedLabels, labelsErr := labels.Parse(query.Labels)
	wantedFields, fieldsErr := fields.ParseSelector(query.FieldSelector)
	if err := errors.Join(labelsErr, fieldsErr); err != nil {
		return kube.Object{}, err
	}
	ownLabels, ownFields := labels.Set{}, fields.Set{}
	for key, value := range object.Get("metadata.labels").Map() {
		ownLabels[key] = value.Str
	}
	for _, term := range wantedFields.Requirements() {
		value := object.Get(strings.Join(lists.Map(strings.Split(term.Field, "."), gjson.Escape), "."))
		if !value.Exists() {
			return kube.Object{}, fmt.Errorf("the object has no %s, so only the server can judge that selector: %w",
				term.Field, refusal)
		}
		ownFields[term.Field] = value.String()
	}
	if !wantedLabels.Matches(ownLabels) || !wantedFields.Matches(ownFields) {
		return kube.Object{}, nil
	}
	return object, nil
}
