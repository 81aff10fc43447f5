package k8s

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"settle/modules/k8s/merge"
	"settle/modules/k8s/update"
	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/pattern"
	"settle/pkg/phrase"
	"settle/pkg/web"
)

// validate has the server judge every definition before the first write. Without fail_on_error there is no need:
// the server warns of an unknown field as it takes the write, and refuses all else that is invalid.
func (t *task) validate(ctx context.Context) error {
	if t.want.Validation == nil {
		return nil
	}
	if err := t.compareVersion(ctx); err != nil || !t.want.Validation.FailOnError {
		return err
	}
	var faults []string
	var definitions []kube.Object
	named := map[string]bool{}
	for _, it := range lists.Keep(t.items, (*item).usable) {
		// The server cannot yet judge what rests on an earlier document. The write itself is as strict.
		restsOnEarlier := named[describe(it.Document)] && it.Name() != "" ||
			slices.ContainsFunc(definitions, func(definition kube.Object) bool { return defines(definition, it.Sought()) })
		named[describe(it.Document)] = true
		if it.Sought().Kind == "CustomResourceDefinition" {
			definitions = append(definitions, kube.ObjectOf(it.Tree))
		}
		if restsOnEarlier {
			continue
		}
		switch err := t.judge(ctx, it); {
		case update.IsInvalid(err):
			faults = append(faults, err.Error())
		case web.Transient(err) || ctx.Err() != nil && err != nil:
			return err
		}
	}
	if faults != nil {
		return ansible.Fail(ansible.OpValidate, errors.New("validation failed, so nothing was written: "+phrase.Abridge(faults, "; ", 5)))
	}
	return nil
}

func (t *task) judge(ctx context.Context, it *item) error {
	seen := t.look(ctx, it, true)
	if merge.For(seen.Found.Kind.Group, seen.Found.Kind.Name).IsCustom() {
		t.Run.Warn("%s is a custom kind, so validate checks only as much as its own schema states.", seen.Found.Kind.Name)
	}
	if seen.err != nil || seen.Found.Object.Exists() || t.want.State == patched {
		return seen.err
	}
	change, err := seen.Creation()
	if err != nil {
		return err
	}
	return change.RehearseCreation(ctx)
}

var release = pattern.Lazy(`^v?(\d+\.\d+)`)

func (t *task) compareVersion(ctx context.Context) error {
	given := strings.TrimSpace(t.want.Validation.Version)
	if given == "" {
		return nil
	}
	wanted := release().FindStringSubmatch(given)
	if wanted == nil {
		return ansible.Failf(ansible.OpValidate, "validate.version must be a Kubernetes version such as 1.34, and is %q", phrase.Shorten(given))
	}
	reply, err := t.ReadText(ctx, kube.Request{Ref: kube.Resource{API: "version"}.In("")})
	if err != nil {
		return fmt.Errorf("cannot read the server's version, for validate.version: %w", err)
	}
	served := gjson.GetBytes(reply, "gitVersion").Str
	// YAML reads a bare 1.30 as 1.3.
	if actual := release().FindStringSubmatch(served); actual == nil || actual[1] != wanted[1] && actual[1] != wanted[1]+"0" {
		t.Run.Warn("validate.version is %s, but the definitions were checked against the server's own schema, which is that of %s.",
			given, served)
	}
	return nil
}
