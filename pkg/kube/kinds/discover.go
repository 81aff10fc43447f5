package kinds

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
	"settle/pkg/lists"
)

// aggregated asks for all groups' kinds in one reply. A server before 1.30 answers with the groups' names alone.
const aggregated = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json"

// API is one version of one group.
type API struct {
	Group, Version string
	// Preferred marks the version that the server recommends for the group.
	Preferred bool
	Kinds     []Kind
	// Down is why its kinds are not known.
	Down error
}

// All asks the server for every API, the core group first. One that does not answer is Down, and is no error.
func (f *Finder) All(ctx context.Context) ([]API, error) {
	core, err := f.readKinds(ctx, "", "v1", f.session.ReadText)
	if err != nil {
		return nil, err
	}
	text, err := f.session.ReadText(ctx, kube.Request{Ref: kube.Resource{API: "apis"}.In(""), Accept: aggregated})
	if err != nil {
		return nil, fmt.Errorf("cannot list the cluster's API groups: %w", err)
	}
	all := []API{{Version: "v1", Preferred: true, Kinds: core}}
	switch reply := gjson.ParseBytes(text); reply.Get("kind").Str {
	case "APIGroupDiscoveryList":
		return append(all, aggregatedAPIs(reply)...), nil
	case "APIGroupList":
		return append(all, f.readEach(ctx, reply)...), context.Cause(ctx)
	}
	return nil, f.session.NotKubernetes()
}

func aggregatedAPIs(reply gjson.Result) (all []API) {
	for _, group := range reply.Get("items").Array() {
		for rank, version := range group.Get("versions").Array() {
			api := API{Group: group.Get("metadata.name").Str, Version: version.Get("version").Str, Preferred: rank == 0}
			if version.Get("freshness").Str == "Stale" {
				api.Down = errors.New("the API server cannot reach the service behind it")
			}
			for _, entry := range version.Get("resources").Array() {
				if name := entry.Get("responseKind.kind").Str; name != "" {
					kind := kindOf(api.Group, api.Version, name, entry.Get("resource").Str, entry)
					kind.Singular, kind.Namespaced = entry.Get("singularResource").Str, entry.Get("scope").Str == "Namespaced"
					api.Kinds = append(api.Kinds, kind)
				}
			}
			all = append(all, api)
		}
	}
	return all
}

// readEach tries each API once, so that one which is down delays no task.
func (f *Finder) readEach(ctx context.Context, groups gjson.Result) (all []API) {
	for _, group := range groups.Get("groups").Array() {
		for _, version := range group.Get("versions.#.version").Array() {
			preferred := version.Str == group.Get("preferredVersion.version").Str
			all = append(all, API{Group: group.Get("name").Str, Version: version.Str, Preferred: preferred})
		}
	}
	var reading sync.WaitGroup
	places := make(chan struct{}, 8)
	for i := range all {
		places <- struct{}{}
		reading.Add(1)
		f.session.Run.Go(func() {
			defer func() { <-places; reading.Done() }()
			all[i].Kinds, all[i].Down = f.readKinds(ctx, all[i].Group, all[i].Version, f.session.ReadTextOnce)
		})
	}
	reading.Wait()
	return all
}

// readKinds gives none for a group or version that is not served.
func (f *Finder) readKinds(
	ctx context.Context, group, version string, read func(context.Context, kube.Request) ([]byte, error),
) (served []Kind, err error) {
	text, err := read(ctx, kube.Request{Ref: kube.Resource{API: apiOf(group, version)}.In("")})
	reply := gjson.ParseBytes(text)
	switch {
	case kube.IsUnserved(err) && group != "":
		return nil, nil
	case kube.IsUnserved(err), err == nil && reply.Get("kind").Str != "APIResourceList":
		return nil, f.session.NotKubernetes()
	case err != nil:
		return nil, fmt.Errorf("cannot list the kinds of %s: %w", Kind{Group: group, Version: version}.APIVersion(), err)
	}
	for _, entry := range reply.Get("resources").Array() {
		if plural := entry.Get("name").Str; !strings.Contains(plural, "/") {
			kind := kindOf(group, version, entry.Get("kind").Str, plural, entry)
			kind.Singular, kind.Namespaced = entry.Get("singularName").Str, entry.Get("namespaced").Bool()
			served = append(served, kind)
		}
	}
	return served, nil
}

func kindOf(group, version, name, plural string, entry gjson.Result) Kind {
	texts := func(key string) []string { return lists.Map(entry.Get(key).Array(), gjson.Result.String) }
	return Kind{
		Resource: kube.Resource{API: apiOf(group, version), Plural: plural}, Group: group, Version: version, Name: name,
		ShortNames: texts("shortNames"), Categories: texts("categories"), Verbs: texts("verbs"),
	}
}
