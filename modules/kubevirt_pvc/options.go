package kubevirtpvc

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
)

// options are community.kubevirt.kubevirt_pvc's, and a few more.
type options struct {
	Name               string         `option:"name,required" doc:"The claim's name."`
	Namespace          string         `option:"namespace,required" doc:"The claim's namespace."`
	State              string         `option:"state" default:"present" choices:"present,absent" doc:"Whether the claim should exist. A claim that is being deleted is not present: it is waited out and made again."`
	Size               pvc.Size       `option:"size" aliases:"storage" doc:"The storage to request, such as 10Gi. Needed for a new claim. A bound claim can grow if its class allows it."`
	SizeMatch          string         `option:"size_match" default:"exact" choices:"exact,at_least" doc:"With at_least, a claim that asks for or holds size or more is left as it is, so the task that made it can run again after it has grown. A claim with the label cdi.kubevirt.io/applyStorageProfile is always compared so, since CDI enlarges it."`
	AccessModes        []string       `option:"access_modes" choices:"ReadWriteOnce,ReadOnlyMany,ReadWriteMany,ReadWriteOncePod" doc:"How the volume may be mounted. Needed for a new claim, unless it has the label cdi.kubevirt.io/applyStorageProfile."`
	StorageClassName   *string        `option:"storage_class_name" doc:"The StorageClass. Left out, it is the cluster's default. An empty string asks for a volume with no class."`
	VolumeMode         string         `option:"volume_mode" doc:"Filesystem or Block. Left out, a new claim gets Filesystem."`
	VolumeName         string         `option:"volume_name" doc:"The PersistentVolume to bind to."`
	Selector           map[string]any `option:"selector" doc:"Limits the volumes to bind to, by matchLabels and matchExpressions."`
	Labels             map[string]any `option:"labels" doc:"Labels to set. A null value removes one. Others are kept."`
	Annotations        map[string]any `option:"annotations" secret_keys:"cdi.kubevirt.io/storage.clone.token,cdi.kubevirt.io/storage.extended.clone.token,cdi.kubevirt.io/storage.import.extraHeaders" doc:"Annotations to set. A null value removes one. Others are kept."`
	ResourceDefinition map[string]any `option:"resource_definition" aliases:"definition,inline" secret_keys:"cdi.kubevirt.io/storage.clone.token,cdi.kubevirt.io/storage.extended.clone.token,cdi.kubevirt.io/storage.import.extraHeaders" doc:"Any other part of the claim, as in its YAML. The options win where both say something."`
	CDISource          *cdiSource     `option:"cdi_source" doc:"What the Containerized Data Importer fills a new claim with. Give one source. It is never added to or changed on an existing claim, since that can overwrite its data."`
	ImmediateBinding   *bool          `option:"immediate_binding" doc:"Have CDI fill the claim now, even if its class waits for a first consumer. Left out, it does so for a task that gives a source and waits. Give false for node-local storage, where the volume must be on the node of its first pod; the disk is then empty until a pod uses it."`
	MaxImportRestarts  int64          `option:"max_import_restarts" default:"3" min:"0" doc:"The wait fails when CDI's worker is down and has been restarted this many times, and at least once. The restarts of a pod that was deleted before the task do not count."`
	Force              bool           `option:"force" default:"false" doc:"Replace an existing claim instead of patching it, which removes the labels and annotations that are not given. Controllers' annotations, finalizers, owners and the bound volume are kept, and the claim is never deleted."`
	DeleteInUse        bool           `option:"delete_in_use" default:"false" doc:"With state absent, delete the claim even if a VM, a pod or an unfinished clone needs it, or a DataVolume controls it. It then stays until its pods are gone."`
	MergeType          []string       `option:"merge_type" default:"strategic-merge,merge" choices:"json,merge,strategic-merge" doc:"The patch formats to try, in order, until the server supports one. All give the same claim."`
	Wait               bool           `option:"wait" default:"true" doc:"Wait until the claim is usable, or with state absent gone, even if nothing was written."`
	WaitTimeout        int64          `option:"wait_timeout" default:"300" min:"0" doc:"How many seconds to wait."`
	kube.Connection
}

// Subject names the claim in warnings and in the log.
func (o *options) Subject() string { return o.Namespace + "/" + o.Name }

// Validate checks all that can be checked without the server.
func (o *options) Validate() error {
	claim, err := o.wanted()
	err = errors.Join(err, pvc.CheckNames(o.Namespace, o.Name))
	// The task that made a claim with a bad source can still delete it.
	if o.State != "absent" {
		err = errors.Join(err, cdi.CheckImport(claimFrom(claim)))
	}
	if len(o.MergeType) == 0 {
		err = errors.Join(err, errors.New("merge_type must not be empty"))
	}
	return err
}

// tree is a claim, or a part of one, in the form in which it is edited and written.
type tree = jsontree.Tree

// overlay lays one wish over another. A null is kept, as a wish to remove.
func overlay(base, top tree) tree { return jsontree.Rules{KeepNulls: true}.Merge(base, top) }

// wanted is the part of the claim that the task speaks of. A null label or annotation is one to remove.
func (o *options) wanted() (tree, error) {
	if err := checkDefinition(kube.ObjectOf(o.ResourceDefinition)); err != nil {
		return nil, err
	}
	claim := overlay(o.ResourceDefinition, o.asClaim())
	// A definition may be pasted from the server, with fields that only the server sets.
	delete(claim, "status")
	metadata, spec := jsontree.Branch(claim, "metadata"), jsontree.WithoutNulls(jsontree.Branch(claim, "spec"))
	claim["spec"] = spec
	for _, key := range []string{"uid", "resourceVersion", "creationTimestamp", "generation", "managedFields", "selfLink",
		"deletionTimestamp", "deletionGracePeriodSeconds"} {
		delete(metadata, key)
	}
	return claim, errors.Join(
		pvc.NormalizeMetadata(metadata), pvc.NormalizeSizes("resource_definition.spec", spec),
		normalizeSelector(spec), checkVolumeMode(spec["volumeMode"]),
	)
}

// checkDefinition reads the JSON, since its job is to name the values that do not fit a claim's types.
func checkDefinition(definition kube.Object) error {
	var problems []error
	if kind := definition.Text("kind"); kind != "" && kind != "PersistentVolumeClaim" {
		problems = append(problems, fmt.Errorf("resource_definition is a %s, not a PersistentVolumeClaim", kind))
	}
	for key := range definition.Map() {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "spec", "status"}, key) {
			problems = append(problems, fmt.Errorf("resource_definition has %s at its top, where a claim has metadata and spec", key))
		}
	}
	return errors.Join(errors.Join(problems...),
		pvc.CheckKind("resource_definition", definition, "dictionary", "metadata", "metadata.labels", "metadata.annotations",
			"spec", "spec.selector", "spec.resources", "spec.resources.requests", "spec.resources.limits"),
		pvc.CheckKind("resource_definition", definition, "list", "metadata.finalizers", "metadata.ownerReferences", "spec.accessModes"))
}

// asClaim is what the options say. As in community.kubevirt, an empty one says nothing, except for storage_class_name.
func (o *options) asClaim() tree {
	spec := tree{}
	pvc.Wish{
		Size: o.Size, Class: o.StorageClassName, AccessModes: o.AccessModes, VolumeMode: o.VolumeMode, VolumeName: o.VolumeName,
	}.LayOver(spec)
	if len(o.Selector) > 0 {
		spec["selector"] = o.Selector
	}
	return tree{
		"apiVersion": "v1", "kind": "PersistentVolumeClaim", "spec": spec,
		"metadata": tree{"name": o.Name, "namespace": o.Namespace, "labels": o.Labels, "annotations": overlay(o.Annotations, o.cdiAnnotations())},
	}
}

func normalizeSelector(spec tree) error {
	selector, _ := spec["selector"].(tree)
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		if key != "matchLabels" && key != "matchExpressions" {
			return fmt.Errorf("selector takes matchLabels and matchExpressions, not %s", key)
		}
	}
	labels, _ := selector["matchLabels"].(tree)
	return pvc.NormalizeLabels("selector.matchLabels", labels)
}

func checkVolumeMode(mode any) error {
	if mode != nil && mode != "Filesystem" && mode != "Block" {
		return fmt.Errorf("volume_mode must be Filesystem or Block (got %v)", mode)
	}
	return nil
}
