package dependents

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
	"settle/pkg/lists"
)

// findClones names the unfinished DataVolumes and claims that copy the claim at ref, as far as this user may list them.
func findClones(ctx context.Context, client *kube.Client, ref kube.Ref) ([]string, error) {
	clones, err := listDataVolumes(ctx, client, ref.Namespace, func(object kube.Object) clone { return cloneOf(object, ref) })
	if err != nil {
		return nil, err
	}
	var direct, indirect []string
	leadsHere := map[kube.Ref]bool{}
	for _, found := range clones {
		if _, read := leadsHere[found.dataSource]; !read && found.dataSource != (kube.Ref{}) {
			if leadsHere[found.dataSource], err = dataSourceLeadsTo(ctx, client, found.dataSource, ref); err != nil {
				return nil, err
			}
		}
		if found.direct {
			direct = append(direct, found.name)
		} else if leadsHere[found.dataSource] {
			indirect = append(indirect, found.name)
		}
	}
	// Only a DataVolume can clone from another namespace.
	plain, err := listVisible(ctx, client, kube.Claims.In(ref.Namespace), func(object kube.Object) string {
		// A namespace may have thousands, so only those that mention the source are decoded.
		if strings.Contains(object.Raw, ref.Name+`"`) && isPlainClone(pvc.ClaimOf(object), ref) {
			return ref.Named(object.Name()).String()
		}
		return ""
	})
	return slices.Concat(direct, indirect, plain), err
}

// clone is an unfinished DataVolume whose source is the claim, or a DataSource that may lead to it.
type clone struct {
	name       string
	direct     bool
	dataSource kube.Ref
}

// cloneOf gives the zero clone for any other DataVolume.
func cloneOf(object kube.Object, ref kube.Ref) clone {
	volume, namespace := cdi.DataVolume{Object: object}, object.Text("metadata.namespace")
	name, dataSource := namespace+"/"+volume.Name(), volume.Get("spec.sourceRef")
	switch {
	case volume.Phase() == cdi.PhaseSucceeded, volume.Terminating():
	case refersTo(volume.Get("spec.source.pvc"), namespace, ref), hasDataSource(volume.Storage().Result, namespace, ref):
		return clone{name: name, direct: true}
	case dataSource.Exists():
		dataSources := cdi.DataSources.In(cmp.Or(dataSource.Get("namespace").Str, namespace))
		return clone{name: name, dataSource: dataSources.Named(dataSource.Get("name").Str)}
	}
	return clone{}
}

// dataSourceLeadsTo also reads the status, in which CDI resolves a DataSource that points at another.
func dataSourceLeadsTo(ctx context.Context, client *kube.Client, dataSource, ref kube.Ref) (bool, error) {
	object, err := client.Get(ctx, dataSource)
	if kube.IsForbidden(err) {
		return false, nil
	}
	return refersTo(object.Get("spec.source.pvc"), dataSource.Namespace, ref) ||
		refersTo(object.Get("status.source.pvc"), dataSource.Namespace, ref), err
}

// isPlainClone reports a claim with no DataVolume that CDI or its CSI driver has yet to fill from ref.
func isPlainClone(claim pvc.Claim, ref kube.Ref) bool {
	if claim.Terminating() || cdi.DataVolumeOf(claim) != "" {
		return false
	}
	return cdi.AwaitsFilling(claim) && cdi.SourceOf(claim).String() == ref.String() ||
		claim.Pending() && hasDataSource(claim.JSON.Get("spec"), claim.Namespace, ref)
}

// hasDataSource reports whether a claim's spec asks its CSI driver to clone ref.
func hasDataSource(spec gjson.Result, namespace string, ref kube.Ref) bool {
	return slices.ContainsFunc([]gjson.Result{spec.Get("dataSource"), spec.Get("dataSourceRef")}, func(source gjson.Result) bool {
		return source.Get("kind").Str == "PersistentVolumeClaim" && refersTo(source, namespace, ref)
	})
}

// refersTo reads a name, and a namespace that defaults to that of the object which holds the reference.
func refersTo(reference gjson.Result, namespace string, ref kube.Ref) bool {
	return reference.Get("name").Str == ref.Name && cmp.Or(reference.Get("namespace").Str, namespace) == ref.Namespace
}

// listDataVolumes reads those of the whole cluster, or else of each namespace that may be listed, or else of own.
func listDataVolumes(ctx context.Context, client *kube.Client, own string, reduce func(kube.Object) clone) ([]clone, error) {
	all, hidden, err := listInstalled(ctx, client, cdi.DataVolumes.In(""), reduce)
	if !hidden {
		return all, err
	}
	namespaces, err := listVisible(ctx, client, kube.Namespaces.In(""), kube.Object.Name)
	if err != nil {
		return nil, err
	}
	others := lists.Keep(namespaces, func(name string) bool { return name != own })
	for _, namespace := range append([]string{own}, others...) {
		found, err := listVisible(ctx, client, cdi.DataVolumes.In(namespace), reduce)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// listInstalled takes a collection that the cluster lacks for an empty one. hidden says that this user may not list one that it has.
func listInstalled[V any](ctx context.Context, client *kube.Client, collection kube.Ref, reduce func(kube.Object) V) (values []V, hidden bool, err error) {
	values, _, err = kube.List(ctx, client, kube.Query{Ref: collection}, reduce)
	switch {
	case kube.IsUnserved(err):
		err = nil
	case kube.IsForbidden(err):
		// RBAC refuses a request before the server looks whether it has such a resource.
		hidden, err = client.Serves(ctx, collection.API)
	}
	return values, hidden, err
}

// listVisible takes a collection that the cluster lacks, or that this user may not list, for an empty one.
// It leaves out the objects of which reduce makes a zero value.
func listVisible[V comparable](ctx context.Context, client *kube.Client, collection kube.Ref, reduce func(kube.Object) V) ([]V, error) {
	values, _, err := kube.List(ctx, client, kube.Query{Ref: collection}, reduce)
	if kube.IsForbidden(err) || kube.IsUnserved(err) {
		return nil, nil
	}
	return lists.Keep(values, func(value V) bool { return value != *new(V) }), err
}
