package pvc

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"settle/pkg/ansible"
	"settle/pkg/ansible/python"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/pattern"
)

// NormalizeLabels checks labels as a task gives them, and makes their values strings. A null stays.
func NormalizeLabels(option string, labels jsontree.Tree) error {
	return stringify(option, labels, content.IsLabelValue)
}

// NormalizeMetadata is NormalizeLabels for an object's labels and annotations.
func NormalizeMetadata(metadata jsontree.Tree) error {
	return errors.Join(NormalizeLabels("labels", jsontree.Branch(metadata, "labels")), stringify("annotations", jsontree.Branch(metadata, "annotations"), nil))
}

// stringify gives YAML's whole numbers and booleans the spelling that they were typed in.
// A fraction is refused, since 1.10 has become 1.1 by now.
func stringify(option string, values jsontree.Tree, checkValue func(string) []string) error {
	var problems []error
	for _, key := range slices.Sorted(maps.Keys(values)) {
		switch value := values[key].(type) {
		case nil:
			continue
		case string, bool, int64:
			values[key] = fmt.Sprint(value)
		default:
			problems = append(problems, fmt.Errorf("%s.%s must be a string; put it in quotes", option, key))
			continue
		}
		if checkValue == nil {
			// An annotation's key may have capitals anywhere.
			key = strings.ToLower(key)
		} else if len(checkValue(values[key].(string))) > 0 {
			problems = append(problems, fmt.Errorf("%s.%s must be at most 63 letters, digits, -, _ and ., with a letter or digit at each end", option, key))
		}
		if len(content.IsLabelKey(key)) > 0 {
			problems = append(problems, fmt.Errorf("%s has the key %q, which is not a name with an optional DOMAIN/ before it", option, key))
		}
	}
	return errors.Join(problems...)
}

// Wish is what a task's options say of a claim's spec. An empty one says nothing, except for Class.
type Wish struct {
	Size        Size     `json:"-"`
	Class       *string  `json:"storageClassName,omitempty"`
	AccessModes []string `json:"accessModes,omitempty"`
	VolumeMode  string   `json:"volumeMode,omitempty"`
	VolumeName  string   `json:"volumeName,omitempty"`
}

// LayOver writes it into a spec.
func (w Wish) LayOver(spec jsontree.Tree) {
	maps.Copy(spec, kube.ObjectOf(w).Tree())
	if w.Size != "" {
		jsontree.Branch(spec, "resources", "requests")["storage"] = string(w.Size)
	}
}

// CheckKind names each value of an option that is given, and is not a dictionary or a list as kind says.
func CheckKind(option string, given kube.Object, kind string, paths ...string) (err error) {
	for _, path := range paths {
		value := given.Get(path)
		if fits := kind == "dictionary" && value.IsObject() || kind == "list" && value.IsArray(); !fits && value.Type != gjson.Null {
			err = errors.Join(err, fmt.Errorf("%s.%s must be a %s", option, path, kind))
		}
	}
	return err
}

// Size is a storage request in the spelling that is sent, or "".
type Size string

var exponentForm = pattern.Lazy(`^[+-]?[\d.]+[eE][+-]?\d+$`)

// UnmarshalText refuses what Kubernetes would refuse with a regular expression, or accept as a fraction of a byte.
func (s *Size) UnmarshalText(typed []byte) error {
	text := strings.TrimSpace(string(typed))
	if text == "" {
		return nil
	}
	number := strings.TrimRightFunc(text, unicode.IsLetter)
	unit := text[len(number):]
	number = strings.TrimSpace(number)
	text = number + unit
	quantity, err := kube.ParseQuantity(text)
	switch {
	case unit == "m":
		return fmt.Errorf("is in thousandths of a byte; write %[1]sMi or %[1]sM", number)
	case err != nil && exponentForm().MatchString(text):
		return errors.New("is out of range")
	case err != nil || number == "" || unit == "n" || unit == "u":
		return errors.New("is not a Kubernetes quantity; write " + suggestSize(number, unit))
	case quantity.Sign() <= 0:
		return errors.New("must be more than zero")
	case quantity.CmpInt64(math.MaxInt64) >= 0:
		return errors.New("is too large")
	}
	if bytes := quantity.Value(); quantity.CmpInt64(bytes) != 0 {
		text = fmt.Sprint(bytes)
	}
	*s = Size(text)
	return nil
}

func suggestSize(number, unit string) string {
	if _, err := kube.ParseQuantity(number); err != nil || unit == "" || !strings.ContainsAny(strings.ToUpper(unit[:1]), "KMGTP") {
		return "a number and a unit, such as 10Gi"
	}
	prefix := strings.ToUpper(unit[:1])
	return fmt.Sprintf("%s%si (powers of 1024) or %s%s (powers of 1000)", number, prefix, number, strings.ReplaceAll(prefix, "K", "k"))
}

// NormalizeSizes checks every quantity in the claim spec at path, since one such as 1e999999999 would hang the API server too.
func NormalizeSizes(path string, spec jsontree.Tree) error {
	resources, _ := spec["resources"].(jsontree.Tree)
	for _, kind := range []string{"requests", "limits"} {
		sizes, _ := resources[kind].(jsontree.Tree)
		for _, name := range slices.Sorted(maps.Keys(sizes)) {
			var size Size
			typed := python.Text(sizes[name])
			if err := size.UnmarshalText([]byte(typed)); err != nil {
				return fmt.Errorf("the size %q in %s.resources.%s.%s %w", typed, path, kind, name, err)
			}
			sizes[name] = string(size)
		}
	}
	return nil
}

// CheckNames refuses what cannot be a claim's namespace and name.
func CheckNames(namespace, name string) (err error) {
	if len(content.IsDNS1123Subdomain(name)) > 0 {
		err = fmt.Errorf("name %q is not a Kubernetes name: use lower-case letters, digits, - and ., at most 253", name)
	}
	if len(content.IsDNS1123Label(namespace)) > 0 {
		err = errors.Join(err, fmt.Errorf("namespace %q is not a Kubernetes name: use lower-case letters, digits and -, at most 63", namespace))
	}
	return err
}

// Refuse is a failure before any write, with its cause. A nil err stays nil.
func Refuse(cause string, err error) error {
	if err == nil {
		return nil
	}
	return ansible.Fail(ansible.OpValidate, ansible.Diagnose(err, cause, nil))
}
