package kubevirtpvc

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/dependents"
	"settle/pkg/kube/diskjob"
	"settle/pkg/kube/pvc"
)

const opReplace = "replace"

// update is the one write that a task needs, if its change is not empty.
type update struct {
	diskjob.Edit
	grows, resizes bool
	warnings       []string
}

// updateRules are the options that say how an existing claim is compared and written.
type updateRules struct {
	force, atLeast bool
}

func (o *options) updateRules() updateRules {
	return updateRules{force: o.Force, atLeast: o.SizeMatch == "at_least"}
}

// claimFrom reads a claim that is wanted or planned.
func claimFrom(planned tree) pvc.Claim { return pvc.ClaimOf(kube.ObjectOf(planned)) }

// planPresent is pure. observed is the zero Claim when there is no claim.
func planPresent(wanted tree, observed pvc.Claim, rules updateRules) (update, error) {
	var p update
	var err error
	if observed.Exists() {
		p, err = planUpdate(wanted, observed, rules)
	} else {
		p, err = planCreate(wanted)
	}
	p.Change = jsontree.Diff(observed.JSON.Tree(), p.Target)
	if jsontree.Branch(wanted, "metadata", "annotations")[cdi.ImmediateBinding] != nil && cdi.WorkOf(claimFrom(p.Target)) == cdi.NoWork {
		err = errors.Join(err, errors.New("immediate_binding needs a cdi_source: only CDI binds a claim that way"))
	}
	return p, errors.Join(err, checkAppLabel(wanted, observed, claimFrom(p.Target)))
}

// checkAppLabel refuses a label that would not stay.
func checkAppLabel(wanted tree, observed, target pvc.Claim) error {
	app, given := jsontree.Branch(wanted, "metadata", "labels")["app"]
	cdiSetsIt := observed.Labels["app"] == cdi.AppLabel || cdi.AwaitsFilling(target) && !cdi.UsesPopulator(target)
	if !given || app == cdi.AppLabel || cdi.WorkOf(target) != cdi.Import || !cdiSetsIt {
		return nil
	}
	return errors.New("the label app cannot be set, because CDI resets it on every claim that it imports into. " +
		"Leave it out, or use another key such as app.kubernetes.io/name")
}

var errNoClaim = errors.New("the claim does not exist")

func planCreate(wanted tree) (update, error) {
	p := update{Edit: diskjob.Edit{Op: diskjob.OpCreate, Target: jsontree.WithoutNulls(wanted)}}
	claim := claimFrom(p.Target)
	var missing []string
	size := claim.Request()
	if !size.Given() {
		missing = append(missing, "size")
	} else if size.Bytes < pvc.Mebibyte {
		p.warnings = append(p.warnings, fmt.Sprintf("The size %s is under 1Mi; a number with no unit counts bytes.", size))
	}
	if len(claim.Spec.AccessModes) == 0 && !cdi.TakesStorageProfile(claim) {
		missing = append(missing, "access_modes")
	}
	if len(missing) > 0 {
		return p, fmt.Errorf("%w, and a new one needs %s", errNoClaim, strings.Join(missing, " and "))
	}
	return p, cdi.CheckClone(claim)
}

func planUpdate(wanted tree, observed pvc.Claim, rules updateRules) (update, error) {
	p := update{Edit: diskjob.Edit{Op: diskjob.OpPatch, Target: observed.JSON.Tree()}}
	metadata := jsontree.Branch(p.Target, "metadata")
	// CDI's webhook has made such a claim larger than it was asked for.
	rules.atLeast = rules.atLeast || cdi.TakesStorageProfile(observed) || cdi.TakesStorageProfile(claimFrom(wanted))
	if rules.force {
		p.Op = opReplace
		for _, kind := range []string{"labels", "annotations"} {
			maps.DeleteFunc(jsontree.Branch(metadata, kind), func(key string, value any) bool { return !setByController(kind, key, value) })
		}
	}
	err := errors.Join(
		updateMetadata(metadata, jsontree.Branch(wanted, "metadata"), observed),
		p.updateSpec(jsontree.Branch(p.Target, "spec"), jsontree.Branch(wanted, "spec"), observed, rules),
	)
	return p, err
}

// setByController picks out what Kubernetes, CDI and KubeVirt keep their state in.
// Losing it can unbind or refill a claim, or part it from its VM.
func setByController(kind, key string, value any) bool {
	domain, _, qualified := strings.Cut(key, "/")
	within := func(parent string) bool { return qualified && strings.HasSuffix("."+domain, "."+parent) }
	if kind == "labels" {
		return within("kubevirt.io") || key == dependents.StateLabel || key == "app" && value == cdi.AppLabel
	}
	return within("kubernetes.io") || within("k8s.io") || within("kubevirt.io")
}

func updateMetadata(target, wanted tree, observed pvc.Claim) error {
	labels, annotations := jsontree.Branch(wanted, "labels"), maps.Clone(jsontree.Branch(wanted, "annotations"))
	if err := cdi.CheckSameSource(annotations, observed); err != nil {
		return err
	}
	maps.DeleteFunc(annotations, func(key string, _ any) bool { return cdi.DescribesSource(key) })
	target["labels"] = jsontree.WithoutNulls(overlay(jsontree.Branch(target, "labels"), labels))
	target["annotations"] = jsontree.WithoutNulls(overlay(jsontree.Branch(target, "annotations"), annotations))
	for key, value := range wanted {
		switch value := value.(type) {
		case []any:
			addMissing(target, key, value)
		case string:
			target[key] = value
		}
	}
	return nil
}

// addMissing adds finalizers or owners without touching other people's. An owner is known by its uid.
func addMissing(metadata tree, key string, wanted []any) {
	for _, item := range wanted {
		have, _ := metadata[key].([]any)
		identity := item
		if owner, ok := item.(tree); ok {
			identity = tree{"uid": owner["uid"]}
		}
		switch at := slices.IndexFunc(have, func(other any) bool { return jsontree.Contains(other, identity) }); {
		case at < 0:
			metadata[key] = append(have, item)
		case !jsontree.Contains(have[at], item):
			have[at] = overlay(have[at].(tree), item.(tree))
		}
	}
}

func (p *update) updateSpec(target, wanted tree, observed pvc.Claim, rules updateRules) error {
	var problems []error
	for _, field := range slices.Sorted(maps.Keys(wanted)) {
		have, want := target[field], wanted[field]
		if field == "storageClassName" && observed.Class() != "" {
			have = observed.Class()
		}
		switch {
		case field == "resources":
			problems = append(problems, p.updateResources(target, claimFrom(tree{"spec": wanted}), observed, rules))
		case field == "storageClassName" && have == nil && observed.Pending():
			// Even "" says something here: it keeps a later default class from being filled in.
			target[field] = want
		case jsontree.Contains(have, want):
		case field == "volumeAttributesClassName", field == "volumeName" && have == nil:
			target[field] = want
		default:
			problems = append(problems, immutable(field, have, want))
		}
	}
	return errors.Join(problems...)
}

func immutable(field string, have, want any) error {
	options := map[string]string{
		"accessModes": "access_modes", "storageClassName": "storage_class_name", "volumeMode": "volume_mode",
		"volumeName": "volume_name", "selector": "selector",
	}
	name := cmp.Or(options[field], "spec."+field)
	values := kube.ObjectOf(tree{"have": have, "want": want})
	return fmt.Errorf("%s cannot be changed on an existing claim (it is %s, and the task asks for %s). "+
		"Use a new claim, or delete this one and its data first with state: absent",
		name, strings.Replace(values.Get("have").Raw, "null", "not set", 1), values.Get("want").Raw)
}

func (p *update) updateResources(target tree, wanted, observed pvc.Claim, rules updateRules) error {
	if limit := wanted.Limit(); limit.Given() && limit.Bytes != observed.Limit().Bytes {
		var have any
		if observed.Limit().Given() {
			have = observed.Limit().Text
		}
		return immutable("resources.limits.storage", have, limit.Text)
	}
	have, want, capacity := observed.Request(), wanted.Request(), observed.Capacity()
	switch {
	case !want.Given() || want.Bytes == have.Bytes:
		return nil
	case rules.atLeast && want.Bytes <= max(have.Bytes, capacity.Bytes):
		return nil
	case !observed.Bound():
		return fmt.Errorf("size cannot be changed from %s to %s while the claim is %s; only a bound claim can be resized", have, want, observed.Phase())
	case want.Bytes < have.Bytes && want.Bytes <= capacity.Bytes:
		// A request above the capacity may be lowered, which is how a failed expansion is retried.
		return fmt.Errorf("a claim cannot shrink: it asks for %s and holds %s, and the task asks for %s. To accept a larger claim, give size_match: at_least", have, capacity, want)
	}
	jsontree.Branch(target, "resources", "requests")["storage"] = want.Text
	p.resizes, p.grows = true, want.Bytes > have.Bytes
	return nil
}
