// Package k8slookup does the reading for the lookup k8s.
package k8slookup

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/kinds"
	"settle/pkg/kube/manifest"
	"settle/pkg/kube/search"
	"settle/pkg/kube/shown"
	"settle/pkg/lists"
)

// Reader speaks the modules' protocol, and is no module: it is not in the catalog, so no task can name it.
var Reader = kube.Define(docs, inform)

type options struct {
	ClusterInfo   string `option:"cluster_info" choices:"version,api_groups" doc:"Return the server's version or the names of its API groups, in place of objects."`
	Kind          string `option:"kind" doc:"The kind, such as Deployment. Its plural, singular and short names work too. It is required unless cluster_info, resource_definition or src is given."`
	APIVersion    string `option:"api_version" default:"v1" doc:"The kind's group and version, such as apps/v1. A version alone searches every group."`
	Name          string `option:"resource_name" doc:"Return only the object of this name. With no namespace, each namespace may have one."`
	Namespace     string `option:"namespace" doc:"Search only this namespace. Left out, all are searched."`
	LabelSelector string `option:"label_selector,exact" doc:"Conditions on labels that must all hold, joined by commas, such as app=web,tier!=db."`
	FieldSelector string `option:"field_selector,exact" doc:"Conditions on fields that must all hold, joined by commas, such as status.phase=Running."`
	manifest.Source
	kube.Connection
}

type result struct {
	Values []any `json:"values" doc:"The matching objects, each with its kind and apiVersion. With cluster_info, one item: a dictionary with the key kubernetes, or a list of names in which the core group's is empty."`
}

func inform(ctx context.Context, s *kube.Session, want *options, out *result) error {
	finder := kinds.NewFinder(s)
	switch want.ClusterInfo {
	case "version":
		version, err := finder.ServerVersion(ctx)
		out.Values = []any{map[string]json.RawMessage{"kubernetes": version}}
		return err
	case "api_groups":
		apis, err := finder.All(ctx)
		out.Values = []any{slices.Compact(lists.Map(apis, func(api kinds.API) string { return api.Group }))}
		return err
	}
	wanted, err := want.search(ctx, s.Run)
	if err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	if wanted, err = wanted.OfItems(ctx, finder); err != nil {
		return err
	}
	_, out.Values, err = search.Find(ctx, s, finder, wanted, func(object kube.Object) any { return shown.Hiding{}.Object(object) })
	return err
}

// search describes the first object of the definition, whose gaps the other options fill.
func (o *options) search(ctx context.Context, run *ansible.Run) (search.Search, error) {
	if o.Src != nil && *o.Src == "" {
		o.Src = nil
	}
	documents, err := o.Load(ctx, run, manifest.Defaults{APIVersion: o.APIVersion, Kind: o.Kind, Name: o.Name, Namespace: o.Namespace})
	switch {
	case err != nil:
		return search.Search{}, err
	case len(documents) == 0:
		return search.Search{}, errors.New("the definition is empty, and so names no object")
	case len(documents) > 1:
		run.Warn("The definition has %d objects, and only the first is looked up.", len(documents))
	}
	return search.New(documents[0].Sought(), documents[0].Name(), []string{o.LabelSelector}, []string{o.FieldSelector})
}
