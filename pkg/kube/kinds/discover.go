package kinds

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/web"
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

// everyAPI is the key under which the login keeps the answer of All.
type everyAPI struct{}

// All asks the server for every API, the core group first. One that does not answer is Down, and is no error.
func (f *Finder) All(ctx context.Context) ([]API, error) {
	f.session.Discovered.Delete(everyAPI{})
	core, err := f.readKinds(ctx, "", "v1", f.session.ReadText)
	if err != nil {
		return nil, err
	}
	groups, err := f.readGroups(ctx, "")
	if err != nil {
		return nil, err
	}
	all := append([]API{{Version: "v1", Preferred: true, Kinds: core}}, groups...)
	if !slices.ContainsFunc(all, func(api API) bool { return api.Down != nil }) {
		f.session.Discovered.Store(everyAPI{}, all)
	}
	return all, nil
}

// Kept is All, unless the login has a whole answer from an earlier task. The list must not be changed.
func (f *Finder) Kept(ctx context.Context) ([]API, error) {
	if all, known := f.session.Discovered.Load(everyAPI{}); known {
		return all.([]API), nil
	}
	return f.All(ctx)
}

// ServerVersion is what the server says of its release and its build.
func (f *Finder) ServerVersion(ctx context.Context) (json.RawMessage, error) {
	text, err := f.session.ReadText(ctx, kube.Request{Ref: kube.Resource{API: "version"}.In("")})
	switch {
	case kube.IsUnserved(err), err == nil && (!gjson.ValidBytes(text) || !gjson.GetBytes(text, "gitVersion").Exists()):
		return nil, f.session.NotKubernetes()
	case err != nil:
		return nil, fmt.Errorf("cannot read the server's version: %w", err)
	}
	return text, nil
}

// readGroups gives the APIs outside the core group. If only is not "", it may leave out those of other groups.
func (f *Finder) readGroups(ctx context.Context, only string) ([]API, error) {
	text, err := f.session.ReadText(ctx, kube.Request{Ref: kube.Resource{API: "apis"}.In(""), Accept: aggregated})
	if err != nil && !kube.IsUnserved(err) {
		return nil, fmt.Errorf("cannot list the cluster's API groups: %w", err)
	}
	switch kindOfReply(text) {
	case "APIGroupDiscoveryList":
		return aggregatedAPIs(gjson.ParseBytes(text)), nil
	case "APIGroupList":
		return f.readEach(ctx, gjson.ParseBytes(text), only), context.Cause(ctx)
	}
	return nil, f.session.NotKubernetes()
}

// kindOfReply is "" for one that is not whole, which would seem to lack kinds.
func kindOfReply(text []byte) string {
	if !gjson.ValidBytes(text) {
		return ""
	}
	return gjson.GetBytes(text, "kind").Str
}

func aggregatedAPIs(reply gjson.Result) (all []API) {
	for _, group := range reply.Get("items").Array() {
		for rank, version := range group.Get("versions").Array() {
			api := API{Group: group.Get("metadata.name").Str, Version: version.Get("version").Str, Preferred: rank == 0}
			if version.Get("freshness").Str == "Stale" {
				// This is what a request to it would get, and so a wait goes on.
				api.Down = web.NewStatusError(http.StatusServiceUnavailable, nil,
					"the API server cannot reach the service behind it")
			}
			for _, entry := range version.Get("resources").Array() {
				// An entry with no kind only holds subresources.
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
func (f *Finder) readEach(ctx context.Context, groups gjson.Result, only string) (all []API) {
	for _, group := range groups.Get("groups").Array() {
		if only != "" && !strings.EqualFold(group.Get("name").Str, only) {
			continue
		}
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
	switch {
	case kube.IsUnserved(err) && group != "":
		return nil, nil
	case kube.IsUnserved(err), err == nil && kindOfReply(text) != "APIResourceList":
		return nil, f.session.NotKubernetes()
	case err != nil:
		return nil, fmt.Errorf("cannot list the kinds of %s: %w", Kind{Group: group, Version: version}.APIVersion(), err)
	}
	for _, entry := range gjson.GetBytes(text, "resources").Array() {
		if plural := entry.Get("name").Str; !strings.Contains(plural, "/") {
			kind := kindOf(group, version, entry.Get("kind").Str, plural, entry)
			// Before 1.27 the built-in kinds give no singular.
			kind.Singular = cmp.Or(entry.Get("singularName").Str, strings.ToLower(kind.Name))
			kind.Namespaced = entry.Get("namespaced").Bool()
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
