package k8s

import (
	"errors"
	"slices"
	"strings"

	"settle/modules/k8s/update"
	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/manifest"
	"settle/pkg/kube/ready"
	"settle/pkg/kube/selector"
	"settle/pkg/kube/shown"
	"settle/pkg/lists"
	"settle/pkg/optional"
)

const (
	present = "present"
	patched = "patched"
	absent  = "absent"
)

type options struct {
	State string `option:"state" default:"present" choices:"absent,present,patched" doc:"present creates or updates each object, patched only updates those that exist, and absent deletes."`
	manifest.Templated
	Kind         string  `option:"kind" doc:"The kind, for a definition that has none. A plural, singular or short name will do."`
	APIVersion   string  `option:"api_version" aliases:"api,version" default:"v1" doc:"The API version, for a definition that has none. A version without its group searches every group."`
	Name         *string `option:"name" excludes:"generate_name" doc:"The name, for a definition that has none."`
	Namespace    *string `option:"namespace" doc:"The namespace, for a definition that has none. The kubeconfig's is never used."`
	GenerateName string  `option:"generate_name" doc:"The start of a random name, for a definition that has no name. Each run creates another object."`

	MergeType       []string                `option:"merge_type" choices:"merge,strategic-merge" doc:"The kinds of patch to try, in order. The default is strategic-merge, which merges lists such as containers by key, and then merge, which replaces them. It cannot go with apply."`
	Force           bool                    `option:"force" default:"false" doc:"Replace an existing object with the definition, so that the fields which it leaves out go."`
	Apply           ansible.Defaulted[bool] `option:"apply" default:"false" doc:"Apply as kubectl does: also remove the fields that an earlier apply set and the definition no longer has."`
	ServerSideApply *serverSideApply        `option:"server_side_apply" doc:"Have the server apply the definition and track who owns each field. It implies apply."`
	AppendHash      bool                    `option:"append_hash" default:"false" doc:"Add a hash of the content to the name of each ConfigMap and Secret, so that new content makes a new object."`
	Validation      *validation             `option:"validate" doc:"Have the server check each definition against its schema."`

	LabelSelectors []string       `option:"label_selectors" doc:"Selectors that must all hold. With state absent, only objects that match are deleted, and with no name all that match. Otherwise a definition whose own labels do not match is skipped."`
	DeleteAll      bool           `option:"delete_all" aliases:"all" default:"false" doc:"With state absent, kind and no name or definition, delete every object of the kind in the namespace."`
	DeleteOptions  *deleteOptions `option:"delete_options" doc:"How to delete."`

	ContinueOnError bool `option:"continue_on_error" default:"false" doc:"Go on after an object fails, give its result an error, and succeed."`
	ready.Options
	shown.Hiding
	kube.Connection

	nulls ansible.Nulls
}

type serverSideApply struct {
	FieldManager   string `option:"field_manager,required" doc:"The name under which the task owns its fields."`
	ForceConflicts bool   `option:"force_conflicts" default:"false" doc:"Take over the fields that another manager owns, instead of failing."`
}

func (s *serverSideApply) Validate() error {
	if strings.TrimSpace(s.FieldManager) == "" {
		return errors.New("field_manager is empty")
	}
	return nil
}

type validation struct {
	FailOnError bool   `option:"fail_on_error" doc:"Check every definition before the first write, and write nothing if one is invalid. Otherwise an unknown field only warns."`
	Strict      bool   `option:"strict" default:"true" doc:"Count an unknown field as an error."`
	Version     string `option:"version" doc:"The Kubernetes version that the definitions are for, such as 1.34. The server knows only its own schema, so the task warns if its version is another."`
}

type deleteOptions struct {
	PropagationPolicy  string         `option:"propagationPolicy" choices:"Foreground,Background,Orphan" doc:"Whether the objects that it owns go before it, go after it, or stay."`
	GracePeriodSeconds *int64         `option:"gracePeriodSeconds" min:"0" doc:"How long it has to stop. This may also shorten the time of a pod that is stopping already."`
	Preconditions      *preconditions `option:"preconditions" doc:"Fail instead of deleting an object that is not this one."`
}

type preconditions struct {
	UID             *string `option:"uid,not_null" doc:"The UID that it must have."`
	ResourceVersion *string `option:"resourceVersion,not_null" doc:"The version that it must have."`
}

func (o *options) Validate() error {
	_, err := selector.Labels(o.LabelSelectors)
	if o.Apply.Value && len(o.MergeType) > 0 {
		err = errors.Join(err, errors.New("merge_type and apply are mutually exclusive"))
	}
	return err
}

// ValidateNulls only keeps them, since it takes the documents to tell whether one would widen a delete.
func (o *options) ValidateNulls(nulls ansible.Nulls) error {
	o.nulls = nulls
	return nil
}

func (o *options) defaults() manifest.Defaults {
	return manifest.Defaults{
		APIVersion: o.APIVersion, Kind: o.Kind, GenerateName: o.GenerateName,
		Name: optional.ValueOr(o.Name, ""), Namespace: optional.ValueOr(o.Namespace, ""),
	}
}

// deletesAll reports that delete_all counts, which it does only where nothing else says what to delete.
func (o *options) deletesAll() bool {
	return o.DeleteAll && o.State == absent && optional.ValueOr(o.Name, "") == "" && o.GenerateName == "" &&
		o.Definition == nil && o.Src == nil && o.Template == nil
}

// way settles how objects are written, and warns of the options that another overrules.
func (o *options) way(run *ansible.Run) update.Way {
	way := update.Patching()
	if o.State == absent {
		return way
	}
	if len(o.MergeType) > 0 {
		way.Types = lists.Map(slices.Compact(o.MergeType), func(name string) kube.PatchType {
			return kube.PatchType("application/" + name + "-patch+json")
		})
	}
	if o.Force {
		way.Method = update.Replace
	}
	overruling := o.overrulingServerSide()
	if o.Apply.Value || o.ServerSideApply != nil && overruling == "" {
		way.Method = update.Apply
	}
	switch {
	case o.ServerSideApply != nil && way.Method == update.Apply:
		way.Manager, way.ForceConflicts = o.ServerSideApply.FieldManager, o.ServerSideApply.ForceConflicts
	case o.ServerSideApply != nil:
		run.Warn("server_side_apply has no effect, since the task has %s.", overruling)
	}
	switch {
	case o.Force && way.Method == update.Apply:
		run.Warn("force has no effect, since the task has apply.")
	case o.Force && len(o.MergeType) > 0:
		run.Warn("merge_type has no effect, since the task has force.")
	}
	switch {
	case o.Validation == nil:
	case !o.Validation.Strict:
		way.Validation = "Ignore"
	case o.Validation.FailOnError:
		way.Validation = "Strict"
	}
	return way
}

func (o *options) overrulingServerSide() string {
	switch {
	case o.Apply.Given && !o.Apply.Value:
		return "apply: false"
	case o.Force:
		return "force"
	case len(o.MergeType) > 0:
		return "merge_type"
	case o.GenerateName != "":
		return "generate_name"
	}
	return ""
}
