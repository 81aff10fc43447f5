package dependents

import (
	"cmp"
	"context"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
)

// findClones names the unfinished DataVolumes and claims that copy the claim at ref, as far as this user may list them.
func findClones(ctx context.Context, client *kube.Client, ref kube.Ref) (names []string, err error) {
	type indirect struct {
		clone      string
		dataSource kube.Ref
	}
	var indirects []indirect
	err = eachDataVolume(ctx, client, ref.Namespace, func(object kube.Object) {
		volume, namespace := cdi.DataVolume{Object: object}, object.Text("metadata.namespace")
		name, dataSource := namespace+"/"+volume.Name(), volume.Get("spec.sourceRef")
		switch {
		case volume.Phase() == cdi.PhaseSucceeded, volume.Terminating():
		case refersTo(volume.Get("spec.source.pvc"), namespace, ref), hasDataSource(volume.Storage().Result, namespace, ref):
			names = append(names, name)
		case dataSource.Exists():
			dataSources := cdi.DataSources.In(cmp.Or(dataSource.Get("namespace").Str, namespace))
			indirects = append(indirects, indirect{name, dataSources.Named(dataSource.Get("name").Str)})
		}
	})
	if err != nil {
		return nil, err
	}
	leadsHere := map[kube.Ref]bool{}
	for _, found := range indirects {
		if _, read := leadsHere[found.dataSource]; !read {
			if leadsHere[found.dataSource], err = dataSourceLeadsTo(ctx, client, found.dataSource, ref); err != nil {
				return nil, err
			}
		}
		if leadsHere[found.dataSource] {
			names = append(names, found.clone)
		}
	}
	// Only a DataVolume can clone from another namespace.
	err = eachVisible(ctx, client, kube.Claims.In(ref.Namespace), func(object kube.Object) {
		// A namespace may have thousands, so only those that mention the source are decoded.
		if strings.Contains(object.Raw, ref.Name+`"`) && isPlainClone(pvc.ClaimOf(object), ref) {
			names = append(names, ref.Named(object.Name()).String())
		}
	})
	return names, err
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
	for _, field := range []string{"dataSource", "dataSourceRef"} {
		if source := spec.Get(field); source.Get("kind").Str == "PersistentVolumeClaim" && refersTo(source, namespace, ref) {
			return true
		}
	}
	return false
}

// refersTo reads a name, and a namespace that defaults to that of the object which holds the reference.
func refersTo(reference gjson.Result, namespace string, ref kube.Ref) bool {
	return reference.Get("name").Str == ref.Name && cmp.Or(reference.Get("namespace").Str, namespace) == ref.Namespace
}

// eachDataVolume visits those of the whole cluster, or else of each namespace that may be listed, or else of own.
func eachDataVolume(ctx context.Context, client *kube.Client, own string, visit func(kube.Object)) error {
	_, err := client.Each(ctx, kube.Query{Ref: cdi.DataVolumes.In("")}, visit)
	if kube.IsUnserved(err) {
		return nil
	}
	if !kube.IsForbidden(err) {
		return err
	}
	if installed, err := client.Serves(ctx, cdi.DataVolumes.API); err != nil || !installed {
		return err
	}
	namespaces := []string{own}
	err = eachVisible(ctx, client, kube.Namespaces.In(""), func(namespace kube.Object) {
		if namespace.Name() != own {
			namespaces = append(namespaces, namespace.Name())
		}
	})
	for _, namespace := range namespaces {
		if err == nil {
			err = eachVisible(ctx, client, cdi.DataVolumes.In(namespace), visit)
		}
	}
	return err
}

// eachVisible takes a collection that the cluster lacks, or that this user may not list, for an empty one.
func eachVisible(ctx context.Context, client *kube.Client, collection kube.Ref, visit func(kube.Object)) error {
	_, err := client.Each(ctx, kube.Query{Ref: collection}, visit)
	if kube.IsForbidden(err) || kube.IsUnserved(err) {
		return nil
	}
	return err
}
