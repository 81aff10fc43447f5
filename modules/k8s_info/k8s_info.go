// Package k8sinfo is the module k8s_info.
package k8sinfo

import (
	"context"
	"time"

	"settle/pkg/kube"
	"settle/pkg/kube/kinds"
	"settle/pkg/kube/ready"
	"settle/pkg/kube/search"
	"settle/pkg/kube/shown"
)

// Module is k8s_info.
var Module = kube.Define(docs, inform)

type options struct {
	Kind           string   `option:"kind,required" doc:"The kind, such as Deployment. Its plural, singular and short names work too."`
	APIVersion     string   `option:"api_version" default:"v1" aliases:"api,version" doc:"The kind's group and version, such as apps/v1. A version alone searches every group."`
	Name           string   `option:"name" doc:"Return only the object of this name. With no namespace, each namespace may have one."`
	Namespace      string   `option:"namespace" doc:"Search only this namespace. Left out, all are searched."`
	LabelSelectors []string `option:"label_selectors" doc:"Conditions on labels that must all hold, such as app=web, env in (a, b) or !canary."`
	FieldSelectors []string `option:"field_selectors" doc:"Conditions on fields that must all hold, such as status.phase=Running. Each kind allows only a few fields."`
	shown.Hiding
	ready.Options
	kube.Connection

	search search.Search
}

func (o *options) Validate() (err error) {
	sought := kinds.Sought{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace}
	o.search, err = search.New(sought, o.Name, o.LabelSelectors, o.FieldSelectors)
	return err
}

func (o *options) Subject() string {
	return kinds.Kind{Name: o.Kind}.Describe(kube.Ref{Namespace: o.Namespace, Name: o.Name})
}

type result struct {
	Resources []shown.Object `json:"resources" doc:"The matching objects, each with its kind and apiVersion. After a failed wait, they are as last seen."`
	APIFound  bool           `json:"api_found" doc:"The cluster has the kind."`
	// Msg says which kind the cluster lacks. A failure's message replaces it.
	Msg string `json:"msg,omitempty"`
}

func inform(ctx context.Context, s *kube.Session, want *options, out *result) error {
	finder := kinds.NewFinder(s)
	wanted, err := want.search.OfItems(ctx, finder)
	if err != nil {
		return err
	}
	if goal, waits := want.Goal(s.Run); waits {
		return want.await(ctx, s, finder, wanted, goal, out)
	}
	kind, found, err := search.Find(ctx, s, finder, wanted, want.Object)
	out.APIFound, out.Resources = kind.Name != "", found
	unknown := kinds.Unknown(err)
	if unknown == nil {
		return err
	}
	out.Msg = "Nothing was found, since " + unknown.Error() + "."
	if unknown.Misnamed() {
		s.Run.Warn("%s", out.Msg)
	}
	return nil
}

func (o *options) await(
	ctx context.Context, s *kube.Session, finder *kinds.Finder, wanted search.Search, goal ready.Goal, out *result,
) error {
	began := time.Now()
	// A wait would take a kind that has moved for objects that are yet to come.
	finder.Doubt(wanted.Sought)
	kind, err := ready.Kind(ctx, finder, wanted.Sought, goal)
	if err != nil {
		return err
	}
	goal.Limit = max(goal.Limit-time.Since(began).Truncate(time.Second), 0)
	matches, err := ready.Matches(ctx, s, kind, wanted.Query(kind), goal)
	out.APIFound = true
	for i, match := range matches {
		// Hiding makes a copy, so each original is let go at once.
		out.Resources, matches[i] = append(out.Resources, o.Object(match)), kube.Object{}
	}
	return err
}
