package storagespec

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/util/validation"

	"settle/pkg/kube"
)

// Problems lists what the CRD lets through and the operator cannot use.
func (s Spec) Problems() []string {
	problems := filterProblems(s.Object)
	for _, kind := range []struct {
		key, noun string
		check     func(kube.Object) []string
	}{{SetsKey, "device set", setProblems}, {NodesKey, "node", nodeProblems}} {
		seen := map[string]bool{}
		for _, item := range s.Items(kind.key) {
			name, found := item.Text("name"), slices.Concat(kind.check(item), resourceProblems(item))
			if seen[name] {
				found = append(found, "it is a duplicate name")
			}
			seen[name] = true
			for _, problem := range found {
				problems = append(problems, fmt.Sprintf("%s %q: %s", kind.noun, name, problem))
			}
		}
	}
	return problems
}

func filterProblems(selection kube.Object) (problems []string) {
	for _, key := range []string{"deviceFilter", "devicePathFilter"} {
		if _, err := regexp.Compile(selection.Text(key)); err != nil {
			problems = append(problems, fmt.Sprintf("%s is not a valid regular expression (%s)", key, strings.TrimPrefix(err.Error(), "error parsing regexp: ")))
		}
	}
	return problems
}

func nodeProblems(node kube.Object) []string {
	problems, name := filterProblems(node), node.Text("name")
	if name == "" || len(validation.IsDNS1123Subdomain(name)) > 0 && len(validation.IsValidLabelValue(name)) > 0 {
		problems = append(problems, "the name is not valid for a node or a hostname label")
	}
	return problems
}

// resourceProblems lists what would keep an OSD's pod from being made.
func resourceProblems(item kube.Object) []string {
	problems := slices.Concat(quantityProblems(item, "resources"), LimitProblems(item))
	for _, template := range Templates(item) {
		problems = append(problems, quantityProblems(template, "spec.resources")...)
	}
	return problems
}

// LimitProblems lists each limit in an item's resources that is below its request.
func LimitProblems(item kube.Object) (problems []string) {
	for _, name := range slices.Sorted(maps.Keys(item.Part("resources.limits").Tree())) {
		request, limit := Quantity(item, "resources.requests."+gjson.Escape(name)), Quantity(item, "resources.limits."+gjson.Escape(name))
		if !limit.IsZero() && limit.Cmp(request) < 0 {
			problems = append(problems, fmt.Sprintf("the %s limit %s is below the request %s", name, &limit, &request))
		}
	}
	return problems
}

// quantityProblems also catches what the CRD's pattern lets through and the operator would hang on, such as 1e999999999.
func quantityProblems(object kube.Object, resources string) (problems []string) {
	for _, path := range []string{resources + ".requests", resources + ".limits"} {
		amounts := object.Get(path).Map()
		for _, name := range slices.Sorted(maps.Keys(amounts)) {
			amount, err := kube.ParseQuantity(amounts[name].String())
			if amounts[name].Type != gjson.Null && (err != nil || amount.Sign() < 0) {
				problems = append(problems, fmt.Sprintf("%s.%s is %.64q, and must be a quantity such as 500m or 4Gi", path, name, amounts[name].String()))
			}
		}
	}
	return problems
}

func setProblems(set kube.Object) (problems []string) {
	name, templates := set.Text("name"), Templates(set)
	validName := len(validation.IsDNS1123Subdomain(name)) == 0
	if !validName {
		problems = append(problems, "the name is not valid; use lower-case letters, digits, dashes and dots")
	}
	if set.Get("count").Int() < 1 {
		problems = append(problems, "it needs a count")
	}
	if len(templates) == 0 {
		problems = append(problems, "it has no volumeClaimTemplates")
	}
	var roles []string
	for _, template := range templates {
		role := TemplateName(template)
		// The operator names and labels each claim so.
		prefix := fmt.Sprintf("%s-%s-%d", strings.ReplaceAll(name, ".", "-"), strings.ReplaceAll(role, " ", "-"), max(0, set.Get("count").Int()-1))
		size := Quantity(template, SizePath)
		switch {
		case slices.Contains(roles, role):
			problems = append(problems, fmt.Sprintf("it has a duplicate template %q", role))
		case len(templates) > 1 && !slices.Contains([]string{"data", "metadata", "wal"}, role):
			problems = append(problems, fmt.Sprintf("the template %q must be named data, metadata or wal", role))
		case validName && (len(validation.IsDNS1123Subdomain(prefix)) > 0 || len(prefix) > validation.LabelValueMaxLength):
			problems = append(problems, fmt.Sprintf("the claim name %q is not valid, or is over 63 characters", prefix))
		case size.Sign() <= 0:
			problems = append(problems, fmt.Sprintf("the template %q needs a size such as 100Gi in %s", role, SizePath))
		case !template.Get("spec.accessModes.0").Exists():
			problems = append(problems, fmt.Sprintf("the template %q needs spec.accessModes", role))
		}
		roles = append(roles, role)
	}
	if len(templates) > 1 && !slices.Contains(roles, "data") {
		problems = append(problems, "it has no data template")
	}
	return problems
}
