package pvc

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/pkg/kube"
)

// The names of the writes.
const (
	opCreate  = "create"
	opPatch   = "patch"
	opReplace = "replace"
	opDelete  = "delete"
)

const (
	requestPath   = "spec.resources.requests.storage"
	importerLabel = "containerized-data-importer"
)

// plan is the one write that a task needs, if its change is not empty.
type plan struct {
	op       string
	target   tree
	change   change
	grows    bool
	resizes  bool
	warnings []string
}

// updateRules are the options that say how an existing claim is compared and written.
type updateRules struct {
	force, atLeast bool
}

func (o *Options) updateRules() updateRules {
	return updateRules{force: o.Force, atLeast: o.SizeMatch == "at_least"}
}

// planPresent is pure. observed is the zero Object when there is no claim.
func planPresent(wanted tree, observed kube.Object, rules updateRules) (plan, error) {
	var p plan
	var err error
	if observed.Exists() {
		p, err = planUpdate(wanted, observed, rules)
	} else {
		p, err = planCreate(wanted)
	}
	p.change = compare(observed.Tree(), p.target)
	if branch(wanted, "metadata", "annotations")[immediateBinding] != nil && workOf(kube.ObjectOf(p.target)) == noWork {
		err = errors.Join(err, errors.New("immediate_binding needs a cdi_source: only CDI binds a claim that way"))
	}
	return p, err
}

func planCreate(wanted tree) (plan, error) {
	p := plan{op: opCreate, target: pruned(wanted)}
	claim := kube.ObjectOf(p.target)
	var missing []string
	if size := claim.Text(requestPath); size == "" {
		missing = append(missing, "size")
	} else if bytesOf(size) < mebibyte {
		p.warnings = append(p.warnings, fmt.Sprintf("The size %s is under 1Mi; a number with no unit counts bytes.", size))
	}
	if claim.Get("spec.accessModes.#").Int() == 0 {
		missing = append(missing, "access_modes")
	}
	if len(missing) > 0 {
		return p, fmt.Errorf("the claim does not exist, and a new one needs %s", strings.Join(missing, " and "))
	}
	return p, checkClone(claim)
}

func planUpdate(wanted tree, observed kube.Object, rules updateRules) (plan, error) {
	p := plan{op: opPatch, target: observed.Tree()}
	metadata := branch(p.target, "metadata")
	if rules.force {
		p.op = opReplace
		for _, kind := range []string{"labels", "annotations"} {
			maps.DeleteFunc(branch(metadata, kind), func(key string, value any) bool { return !setByController(kind, key, value) })
		}
	}
	err := errors.Join(
		p.updateMetadata(metadata, branch(wanted, "metadata"), observed),
		p.updateSpec(branch(p.target, "spec"), branch(wanted, "spec"), observed, rules),
	)
	return p, err
}

// setByController picks out what Kubernetes and CDI keep their state in. Losing it can unbind or refill a claim.
func setByController(kind, key string, value any) bool {
	domain, _, qualified := strings.Cut(key, "/")
	within := func(parent string) bool { return qualified && strings.HasSuffix("."+domain, "."+parent) }
	if kind == "labels" {
		return within("kubevirt.io") || key == "app" && value == importerLabel
	}
	return within("kubernetes.io") || within("k8s.io") || within("kubevirt.io")
}

func (p *plan) updateMetadata(target, wanted tree, observed kube.Object) error {
	labels, annotations := maps.Clone(branch(wanted, "labels")), maps.Clone(branch(wanted, "annotations"))
	if app, given := labels["app"]; given && app != importerLabel && observed.Label("app").String() == importerLabel && workOf(observed) == importWork {
		p.warnings = append(p.warnings, "The label app was left as it is, because CDI resets it on every claim that it imports into.")
		delete(labels, "app")
	}
	if err := checkSameSource(annotations, observed); err != nil {
		return err
	}
	maps.DeleteFunc(annotations, func(key string, _ any) bool { return describesSource(key) })
	target["labels"] = pruned(merged(branch(target, "labels"), labels))
	target["annotations"] = pruned(merged(branch(target, "annotations"), annotations))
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
		switch at := slices.IndexFunc(have, func(other any) bool { return satisfies(other, identity) }); {
		case at < 0:
			metadata[key] = append(have, item)
		case !satisfies(have[at], item):
			have[at] = merged(have[at].(tree), item.(tree))
		}
	}
}

func (p *plan) updateSpec(target, wanted tree, observed kube.Object, rules updateRules) error {
	bound := phaseOf(observed) != "Pending"
	var problems []error
	for _, field := range slices.Sorted(maps.Keys(wanted)) {
		have, want := target[field], wanted[field]
		if field == "storageClassName" && classOf(observed) != "" {
			have = classOf(observed)
		}
		switch {
		case field == "resources":
			problems = append(problems, p.updateResources(target, kube.ObjectOf(tree{"spec": wanted}), observed, rules))
		case field == "storageClassName" && have == nil && !bound:
			// Even "" says something here: it keeps a later default class from being filled in.
			target[field] = want
		case satisfies(have, want):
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
	name, isOption := options[field]
	if !isOption {
		name = "spec." + field
	}
	values := kube.ObjectOf(tree{"have": have, "want": want})
	return fmt.Errorf("%s cannot be changed on an existing claim (it is %s, and the task asks for %s). "+
		"Use a new claim, or delete this one and its data first with state: absent",
		name, strings.Replace(values.Get("have").Raw, "null", "not set", 1), values.Get("want").Raw)
}

func (p *plan) updateResources(target tree, wanted, observed kube.Object, rules updateRules) error {
	const limitPath = "spec.resources.limits.storage"
	if limit := wanted.Text(limitPath); limit != "" && bytesOf(limit) != bytesOf(observed.Text(limitPath)) {
		return immutable("resources.limits.storage", observed.Get(limitPath).Value(), limit)
	}
	have, want, capacity := observed.Text(requestPath), wanted.Text(requestPath), observed.Text(capacityPath)
	switch {
	case want == "" || bytesOf(want) == bytesOf(have):
		return nil
	case rules.atLeast && bytesOf(want) <= max(bytesOf(have), bytesOf(capacity)):
		return nil
	case phaseOf(observed) != "Bound":
		return fmt.Errorf("size cannot be changed from %s to %s while the claim is %s; only a bound claim can be resized", have, want, phaseOf(observed))
	case bytesOf(want) < bytesOf(have) && bytesOf(want) <= bytesOf(capacity):
		// A request above the capacity may be lowered, which is how a failed expansion is retried.
		return fmt.Errorf("a claim cannot shrink: it asks for %s and holds %s, and the task asks for %s. To accept a larger claim, give size_match: at_least", have, capacity, want)
	}
	branch(target, "resources", "requests")["storage"] = want
	p.resizes, p.grows = true, bytesOf(want) > bytesOf(have)
	return nil
}

// checkExpansion refuses growth that the server would answer with a misleading 403.
func checkExpansion(className string, class kube.Object) error {
	switch {
	case className == "":
		return errors.New("the claim cannot grow, because it has no StorageClass")
	case !class.Exists():
		return fmt.Errorf("the claim cannot grow, because its StorageClass %q does not exist", className)
	case !class.Get("allowVolumeExpansion").Bool():
		return cannotExpand(className)
	}
	return nil
}

func cannotExpand(className string) error {
	return fmt.Errorf("the claim cannot grow, because its StorageClass %q does not have allowVolumeExpansion", className)
}
