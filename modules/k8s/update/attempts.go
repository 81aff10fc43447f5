package update

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"settle/modules/k8s/merge"
	"settle/pkg/ansible"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/web"
)

const serverSideApply = "application/apply-patch+yaml"

// attempt is one way to send a write.
type attempt struct {
	method      string
	ref         kube.Ref
	contentType kube.PatchType
	body        jsontree.Tree
	// restsOnLive says that the body repeats list items as they were read, and so must not overtake another write.
	restsOnLive bool
	// loses names what this attempt would drop and the one before it keeps.
	loses string
}

// attempts lists the ways to change live, the best first. It gives none if nothing can change.
func (j Job) attempts(live jsontree.Tree) ([]attempt, error) {
	schema := j.schema()
	patch := attempt{method: http.MethodPatch, ref: j.Found.Ref, contentType: kube.MergePatch, body: j.Wanted}
	switch {
	case j.Way.Manager != "":
		// The UID keeps the server from making an object that has just been deleted.
		patch.contentType, patch.body = serverSideApply, schema.Folded(j.Wanted)
		if metadataOf(j.Wanted)["uid"] == nil {
			patch.body = withMetadata(patch.body, "uid", j.Found.Object.UID())
		}
		return []attempt{patch}, nil
	case j.Way.Method == Apply:
		return j.applyAttempts(live, patch)
	case j.Way.Method == Replace:
		return []attempt{{method: http.MethodPut, ref: j.Found.Ref, body: j.replacement(live)}}, nil
	}
	// A null for data empties it before the server adds stringData.
	data, namesData := j.Wanted["data"]
	if (data != nil || !namesData) && schema.Covers(live, schema.Folded(j.Wanted), j.Way.Types[0] == kube.StrategicPatch) {
		return nil, nil
	}
	return lists.Map(j.Way.Types, func(kind kube.PatchType) attempt {
		next := patch
		switch {
		case kind == kube.MergePatch:
			next.loses = schema.Loses(live, j.Wanted)
		case schema.ConfusesServer(live, j.Wanted):
			next.body, next.restsOnLive = merge.Diff(live, schema.Predict(live, j.Wanted, merge.ByKey)), true
		default:
			next.contentType = kind
		}
		return next
	}), nil
}

// applyAttempts has a second for an object that was not applied before. No record then says that a port with a new
// number, or a variable with a new source, takes the place of the old.
func (j Job) applyAttempts(live jsontree.Tree, patch attempt) (_ []attempt, err error) {
	schema, whole := j.schema(), patch
	if patch.body, err = schema.Apply(live, j.Wanted, merge.ByKey); err != nil || len(patch.body) == 0 {
		return nil, err
	}
	whole.body, err = schema.Apply(live, j.Wanted, merge.Replaced)
	if len(merge.Diff(patch.body, whole.body)) == 0 {
		patch.restsOnLive = hasList(patch.body)
		return []attempt{patch}, err
	}
	patch.restsOnLive, whole.loses = true, schema.Loses(live, j.Wanted)
	return []attempt{patch, whole}, err
}

func hasList(value any) bool {
	object, _ := value.(jsontree.Tree)
	for _, member := range object {
		if hasList(member) {
			return true
		}
	}
	_, isList := value.([]any)
	return isList
}

// replacement keeps what controllers would put back at once, which would make every run a change.
func (j Job) replacement(live jsontree.Tree) jsontree.Tree {
	kept := jsontree.Tree{}
	for _, key := range []string{"deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation"} {
		if value := j.Found.Object.Annotation(key); value.Exists() {
			jsontree.Branch(kept, "annotations")[key] = value.Str
		}
	}
	finalizers, _ := metadataOf(live)["finalizers"].([]any)
	protects := func(finalizer any) bool { return strings.HasPrefix(fmt.Sprint(finalizer), "kubernetes.io/") }
	if finalizers = lists.Keep(finalizers, protects); len(finalizers) > 0 {
		kept["finalizers"] = finalizers
	}
	whole, wanted := maps.Clone(j.schema().Folded(j.Wanted)), maps.Clone(metadataOf(j.Wanted))
	maps.DeleteFunc(wanted, func(_ string, value any) bool { return value == nil })
	// The null of a label stays, as it does when the object is created.
	whole["metadata"] = jsontree.Rules{KeepNulls: true}.Merge(kept, wanted)
	if j.schema().Aggregates(whole) {
		whole["rules"] = live["rules"]
	}
	return whole
}

// unguarded gives a replacement as the patch that does the same, since a custom kind takes no PUT without a version.
func (j Job) unguarded(a attempt) attempt {
	if a.method != http.MethodPut || j.pinned() {
		return a
	}
	live := withoutStatus(j.Found.Object).Tree()
	for _, key := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
		delete(metadataOf(live), key)
	}
	return attempt{method: http.MethodPatch, ref: a.ref, contentType: kube.MergePatch, body: merge.Diff(live, a.body)}
}

// sender is the client's Write or DryRun.
type sender func(context.Context, kube.Request) (kube.Object, error)

// send goes on to the next attempt only if the server does not take this one's type, or finds it invalid and the next
// loses nothing. It also gives the attempts from the last one made.
func (j Job) send(ctx context.Context, do sender, attempts []attempt, guarded bool) (kube.Object, []attempt, error) {
	var refusal error
	for {
		reply, err := do(ctx, j.request(attempts[0], guarded))
		unsupported, last := web.Status(err) == http.StatusUnsupportedMediaType, len(attempts) == 1
		switch {
		case unsupported && last && refusal == nil:
			return reply, attempts, fmt.Errorf("%w; a custom kind takes only merge_type: merge", err)
		case !unsupported && !IsInvalid(err), kube.RefusesDryRun(err):
			return reply, attempts, err
		case !unsupported:
			refusal = cmp.Or(refusal, err)
		}
		if last {
			return reply, attempts, refusal
		}
		if attempts = attempts[1:]; !unsupported && attempts[0].loses != "" {
			return reply, attempts, withWayOut(refusal, attempts[0].loses)
		}
	}
}

// withWayOut adds advice to a refusal that merging has caused, by leaving an old item or field beside its successor.
func withWayOut(refusal error, lost string) error {
	if !strings.Contains(refusal.Error(), "Duplicate value") && !strings.Contains(refusal.Error(), "may not") {
		return refusal
	}
	return fmt.Errorf("%w. The old value has stayed beside the new, and to replace the lists whole would drop %s. "+
		"Set the old value to null, or give the lists in full with merge_type: merge", refusal, lost)
}

func (j Job) request(a attempt, guarded bool) kube.Request {
	if guarded || j.ownVersion() != "" {
		a.body = withMetadata(a.body, "resourceVersion", cmp.Or(j.ownVersion(), j.Found.Object.ResourceVersion()))
	} else {
		a = j.unguarded(a)
	}
	r := kube.Request{Method: a.method, Ref: a.ref, ContentType: string(a.contentType), Query: url.Values{}, Body: a.body}
	if j.Way.Validation != "" {
		r.Query.Set("fieldValidation", j.Way.Validation)
	}
	if a.contentType == serverSideApply {
		r.Query.Set("fieldManager", j.Way.Manager)
		r.Query.Set("force", fmt.Sprint(j.Way.ForceConflicts))
		r.Body = json.RawMessage(jsontree.Encode(a.body, unfitForYAML))
	}
	return r
}

// unfitForYAML picks what JSON may hold raw, and the server's YAML parser refuses or takes for a line break.
func unfitForYAML(r rune) bool {
	return r >= 0x7f && r <= 0x9f || slices.Contains([]rune{0xfeff, 0xfffe, 0xffff}, r)
}

// Creation is the change that makes the object. It makes no request.
func (j Job) Creation() (*Change, error) {
	create := attempt{method: http.MethodPost, ref: j.Found.Ref.Named(""), body: j.Wanted}
	switch {
	case j.Way.Manager != "":
		create = attempt{method: http.MethodPatch, ref: j.Found.Ref, contentType: serverSideApply, body: j.schema().Folded(j.Wanted)}
	case j.Way.Method == Apply:
		var err error
		if create.body, err = j.schema().Annotated(j.Wanted); err != nil {
			return nil, ansible.Fail(ansible.OpValidate, fmt.Errorf("cannot apply %s: %w", j.Found.Subject(), err))
		}
	}
	// The server would store a null, or an empty text for it, which the next run's patch would remove.
	if j.Way.Method == Update || j.Way.Method == Apply && j.Way.Manager == "" && !j.schema().IsCustom() {
		create.body = merge.WithoutNulls(j.schema().Folded(create.body))
	}
	return &Change{Job: j, Drifts: true, attempts: []attempt{create}}, nil
}

// CreationThrough is Creation by posting another object to another collection, as OpenShift makes a project.
func (j Job) CreationThrough(collection kube.Ref, request jsontree.Tree) *Change {
	return &Change{Job: j, Drifts: true, attempts: []attempt{{method: http.MethodPost, ref: collection, body: request}}}
}
