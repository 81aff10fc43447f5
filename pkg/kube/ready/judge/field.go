package judge

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/ansible/mask"
	"settle/pkg/ansible/python"
	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/wait"
)

// Field is one item of the option wait_for.
type Field struct {
	Path  Path `option:"path,required,exact" doc:"The field, as in status.phase, spec.ports[0].nodePort or metadata.annotations[x.y/z]. A path that starts with a brace, a dot or a dollar sign is kubectl's JSONPath, which may have a filter."`
	Value any  `option:"value,not_null" doc:"What the field must be. Without it, the field must exist and not be empty, 0 or false."`
}

// Judge is Ready if the path leads to something, and all that it leads to has the value.
func (f Field) Judge(object kube.Object) wait.Verdict {
	if stale := staleStatus(object); stale.Cause != "" && f.Path.InStatus() {
		return stale
	}
	secret := object.Text("kind") == "Secret"
	found := f.Path.values(object)
	if len(found) > 0 && !slices.ContainsFunc(found, func(have any) bool { return !f.accepts(have, secret) }) {
		return f.Path.staleConditions(object)
	}
	var state string
	switch missing := !slices.ContainsFunc(found, func(have any) bool { return have != nil }); {
	case missing:
		state = "is not set"
	case secret && f.Value == nil:
		state = "is empty"
	case secret:
		state = "has another value"
	default:
		state = "is " + phrase.List(lists.Map(found, quote))
	}
	if f.Value != nil && !secret {
		state += ", and should be " + quote(f.Value)
	}
	return wait.NotYet("field_unmet", "its field %s %s", f.Path, state)
}

func (f Field) accepts(have any, secret bool) bool {
	if f.Value == nil {
		return !isEmpty(have)
	}
	// A Secret's value may be given as stringData has it, too.
	return equal(have, f.Value) || secret && have == base64.StdEncoding.EncodeToString([]byte(python.Text(f.Value)))
}

// Screen keeps the value out of the invocation wherever it could be a Secret's, which has no spec and no status.
func (f Field) Screen(_ *ansible.Run, invocation map[string]any) {
	if f.Value != nil && !f.Path.InStatus() && !f.Path.Under("spec") {
		invocation["value"] = mask.HiddenOption
	}
}

// AboutDeletion reports a field or a value that shows that an object is being deleted.
func (f Field) AboutDeletion() bool { return mentionsDeletion(fmt.Sprint(f.Path, f.Value)) }

func quote(value any) string {
	encoded, _ := json.Marshal(value)
	return phrase.Shorten(string(encoded))
}

// isEmpty is true of all that the server leaves out of a built-in object.
func isEmpty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	}
	return value == nil || value == "" || value == false || value == 0.0 || value == int64(0)
}

// equal compares a field with a value that YAML or a template may have given another type.
func equal(have, want any) bool {
	switch want := want.(type) {
	case []any:
		items, isList := have.([]any)
		return (isList || have == nil) && slices.EqualFunc(items, want, equal)
	case map[string]any:
		members, isMap := have.(map[string]any)
		for key := range want {
			if !equal(members[key], want[key]) {
				return false
			}
		}
		return (isMap || have == nil) && len(members) <= len(want)
	}
	haveText, haveIsText := have.(string)
	wantText, wantIsText := want.(string)
	haveNumber, haveIsNumber := numberOf(have)
	wantNumber, wantIsNumber := numberOf(want)
	haveTruth, haveIsTruth := truthOf(have)
	wantTruth, wantIsTruth := truthOf(want)
	switch {
	case have == nil:
		return isEmpty(want) || want == "0" || strings.EqualFold(wantText, "false")
	case haveIsText && wantIsText:
		isBoolean := strings.EqualFold(wantText, "true") || strings.EqualFold(wantText, "false")
		return haveText == wantText || isBoolean && strings.EqualFold(haveText, wantText)
	case haveIsNumber && wantIsNumber:
		return haveNumber == wantNumber
	}
	return haveIsTruth && wantIsTruth && haveTruth == wantTruth
}

func numberOf(value any) (float64, bool) {
	switch value := value.(type) {
	case float64:
		return value, true
	case int64:
		return float64(value), true
	case string:
		number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		return number, err == nil && !math.IsInf(number, 0) && !math.IsNaN(number)
	}
	return 0, false
}

// truthOf also reads the words, such as on and no, that YAML takes for booleans.
func truthOf(value any) (truth, isTruth bool) {
	switch value := value.(type) {
	case bool:
		return value, true
	case string:
		truth, err := python.Bool(value)
		return truth, err == nil && len(value) > 1
	}
	return false, false
}
