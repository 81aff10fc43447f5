package kube

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/api/resource"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"settle/pkg/pattern"
)

// Decode reads an object into the fields of a struct that have json tags. It is for reading only: writing the result
// back would lose the rest. T may use the types of k8s.io/api. Each quantity goes through ParseQuantity.
//
// A value that does not fit its field is left zero, and the rest is read. In an object from the server that gives
// a warning. In a planned one it is the server's to refuse. The zero Object gives a zero T.
func Decode[T any](object Object) *T {
	decoded := new(T)
	if err := fill(reflect.ValueOf(decoded).Elem(), object.Result); err != nil && object.from != nil {
		object.from.run.Warn("A part of an object from the API server was not read: %v", err)
	}
	return decoded
}

// fill leaves the values to the JSON library, but finds them itself. The library scans the whole text twice,
// which takes most of the time when a small struct is read from each of a thousand Deployments.
func fill(target reflect.Value, value gjson.Result) (misfit error) {
	switch kind := target.Kind(); {
	case value.Type == gjson.Null:
	case kind == reflect.Pointer:
		made := reflect.New(target.Type().Elem())
		if misfit = fill(made.Elem(), value); misfit == nil || !made.Elem().IsZero() {
			target.Set(made)
		}
	case kind == reflect.String && value.Type == gjson.String:
		// The copy lets the object's text be freed.
		target.SetString(strings.Clone(value.Str))
	case kind == reflect.Slice && value.IsArray():
		for _, item := range value.ForEach {
			target.Set(reflect.Append(target, reflect.Zero(target.Type().Elem())))
			misfit = cmp.Or(misfit, fill(target.Index(target.Len()-1), item))
		}
	case kind == reflect.Map && value.IsObject():
		target.Set(reflect.MakeMap(target.Type()))
		for key, member := range value.ForEach {
			item := reflect.New(target.Type().Elem()).Elem()
			misfit = cmp.Or(misfit, fill(item, member))
			target.SetMapIndex(reflect.ValueOf(strings.Clone(key.Str)).Convert(target.Type().Key()), item)
		}
	case target.Type() == reflect.TypeFor[resource.Quantity]():
		quantity, err := ParseQuantity(strings.TrimSpace(value.String()))
		target.Set(reflect.ValueOf(quantity))
		return err
	case kind == reflect.Struct && value.IsObject() && !readsItself(target.Type()):
		fields := jsonFields(target.Type())
		for key, member := range value.ForEach {
			if index, known := fields[key.Str]; known {
				if err := fill(target.FieldByIndex(index), member); err != nil {
					misfit = cmp.Or(misfit, fmt.Errorf("%s: %w", key.Str, err))
				}
			}
		}
	case !target.CanInterface():
		// This is an embedded struct of an unexported type.
		return errors.New("it is not an object")
	default:
		return utiljson.Unmarshal([]byte(value.Raw), target.Addr().Interface())
	}
	return misfit
}

func readsItself(of reflect.Type) bool {
	return len(jsonFields(of)) == 0 && reflect.PointerTo(of).Implements(reflect.TypeFor[json.Unmarshaler]())
}

var jsonFieldCache sync.Map

// jsonFields gives the index of each field of a struct by its JSON key, with the fields of inlined structs.
func jsonFields(of reflect.Type) map[string][]int {
	if cached, ok := jsonFieldCache.Load(of); ok {
		return cached.(map[string][]int)
	}
	fields := map[string][]int{}
	for field := range of.Fields() {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" {
			fields[key] = field.Index
		} else if field.Anonymous {
			for key, index := range jsonFields(field.Type) {
				fields[key] = slices.Concat(field.Index, index)
			}
		}
	}
	jsonFieldCache.Store(of, fields)
	return fields
}

const longestQuantity = 64

var hugeExponent = pattern.Lazy(`[eE][+-]?0*[1-9]\d\d+$`)

// ParseQuantity is resource.ParseQuantity for any text. That function, and comparing what it returns, work
// through every digit of a number such as 1e999999999, and cannot be interrupted.
func ParseQuantity(text string) (resource.Quantity, error) {
	if len(text) > longestQuantity || hugeExponent().MatchString(text) {
		return resource.Quantity{}, errors.New("the quantity is out of range")
	}
	return resource.ParseQuantity(text)
}

// Amount is a quantity of storage. The zero value is one not given.
type Amount struct {
	// Bytes stops at the largest int64.
	Bytes int64
	// Text is as it was spelled, so that a message quotes a user's 1.5Gi and not a Quantity's 1536Mi.
	Text string
}

// UnmarshalJSON takes a string or a number. One that is no quantity leaves Bytes zero.
func (a *Amount) UnmarshalJSON(encoded []byte) error {
	a.Text, a.Bytes = gjson.ParseBytes(encoded).String(), math.MaxInt64
	quantity, err := ParseQuantity(strings.TrimSpace(a.Text))
	if quantity.CmpInt64(math.MaxInt64) <= 0 {
		a.Bytes = quantity.Value()
	}
	return err
}

func (a Amount) String() string { return a.Text }

// Given reports whether the object has this amount at all.
func (a Amount) Given() bool { return a.Text != "" }
