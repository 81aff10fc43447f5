package ansible

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"

	"settle/pkg/ansible/python"
)

// Defaulted is an option with a default whose job must know whether the user gave it.
// An option with no default is a pointer instead.
type Defaulted[T any] struct {
	Value T
	Given bool
}

func (Defaulted[T]) defaulted() {}

// Validator is an options struct with rules that tags cannot state. Validate is called once the struct's
// own fields are valid. It may join several errors.
type Validator interface{ Validate() error }

var (
	defaultedType = reflect.TypeFor[interface{ defaulted() }]()
	textType      = reflect.TypeFor[encoding.TextUnmarshaler]()
)

// Option is one option as its struct tags declare it.
type Option struct {
	Name string
	Doc  string
	// Type and Elements are Ansible's names: str, path, int, float, bool, list, dict or raw.
	Type     string
	Elements string
	Default  *string
	Min      string
	Aliases  []string
	Choices  []string
	Env      []string
	// Excludes and Requires name sibling options. With Or, this option or one of those must be given.
	Excludes []string
	Requires []string
	Or       []string
	// SecretKeys names the keys that hold secrets, at any depth of a free-form value.
	SecretKeys []string
	Required   bool
	Secret     bool
	// Open makes an unknown suboption a warning instead of an error.
	Open       bool
	Suboptions []Option

	// truthyEnv reads any environment value but 0, false and no as true, as kubernetes.core does.
	truthyEnv bool
	// bare reads a key with no value, as in "blank:", as true instead of unset.
	bare   bool
	isPath bool
	// isAddress marks a server or a proxy, in which all between the first colon and the last @ is a password.
	isAddress bool
	// isDocument marks paths that may be a file's content instead.
	isDocument bool
	// notNull refuses a key with no value, where the default would do harm.
	notNull bool
	// exact refuses a boolean for a number, and a list or a dictionary for a text, which Ansible would convert.
	exact bool
	// orOne takes a dictionary in place of a list that has only that.
	orOne bool
	// deferred leaves a bad value to the module, which is a Deferrer.
	deferred bool
	index    []int
}

// optionsOf reads a struct's declarations. Embedded structs contribute theirs.
func optionsOf(structure reflect.Type) []Option {
	var options []Option
	for _, field := range reflect.VisibleFields(structure) {
		if _, declared := field.Tag.Lookup("option"); declared {
			options = append(options, declare(field))
		}
	}
	return options
}

var knownOptions sync.Map

// sharedOptionsOf spares a worker the reading of the tags for each task. The list must not be changed.
func sharedOptionsOf(structure reflect.Type) []Option {
	options, known := knownOptions.Load(structure)
	if !known {
		options, _ = knownOptions.LoadOrStore(structure, slices.Clip(optionsOf(structure)))
	}
	return options.([]Option)
}

func declare(field reflect.StructField) Option {
	list := func(key string) []string {
		if text := field.Tag.Get(key); text != "" {
			return strings.Split(text, ",")
		}
		return nil
	}
	words := list("option")
	option := Option{
		Name: words[0], Doc: field.Tag.Get("doc"), Min: field.Tag.Get("min"), index: field.Index,
		Aliases: list("aliases"), Choices: list("choices"), Env: list("env"), SecretKeys: list("secret_keys"),
		Excludes: list("excludes"), Requires: list("requires"), Or: list("or"),
	}
	flags := map[string]*bool{
		"required": &option.Required, "secret": &option.Secret, "open": &option.Open,
		"path": &option.isPath, "address": &option.isAddress, "document": &option.isDocument,
		"truthy_env": &option.truthyEnv, "bare": &option.bare,
		"not_null": &option.notNull, "exact": &option.exact, "deferred": &option.deferred, "or_one": &option.orOne,
	}
	for _, word := range words[1:] {
		flag, known := flags[word]
		if !known {
			panic("option " + option.Name + " has the unknown flag " + word)
		}
		*flag = true
	}
	if text, ok := field.Tag.Lookup("default"); ok {
		option.Default = &text
	}
	held := heldType(field.Type)
	option.Type = option.typeName(held)
	if option.Type == "list" {
		held = heldType(held.Elem())
		option.Elements = option.typeName(held)
	}
	if held.Kind() == reflect.Struct && !isText(held) {
		option.Suboptions = optionsOf(held)
	}
	return option
}

// heldType looks through a pointer or a Defaulted.
func heldType(holder reflect.Type) reflect.Type {
	switch {
	case holder.Kind() == reflect.Pointer:
		return heldType(holder.Elem())
	case holder.Implements(defaultedType):
		return holder.Field(0).Type
	}
	return holder
}

func isText(held reflect.Type) bool {
	return reflect.PointerTo(held).Implements(textType)
}

func (o Option) typeName(held reflect.Type) string {
	name := typeName(held)
	if name == "str" && o.isPath {
		return "path"
	}
	return name
}

func typeName(held reflect.Type) string {
	if isText(held) {
		return "str"
	}
	if held == reflect.TypeFor[json.RawMessage]() {
		return "dict"
	}
	switch held.Kind() {
	case reflect.String:
		return "str"
	case reflect.Bool:
		return "bool"
	case reflect.Int, reflect.Int16, reflect.Int32, reflect.Int64:
		return "int"
	case reflect.Float64:
		return "float"
	case reflect.Slice:
		return "list"
	case reflect.Map, reflect.Struct:
		return "dict"
	default:
		return "raw"
	}
}

// spellings lists the name and then the aliases.
func (o Option) spellings() []string {
	return slices.Concat([]string{o.Name}, o.Aliases)
}

// DefaultValue is the default in the option's own type, or nil.
func (o Option) DefaultValue() any {
	if o.Default == nil {
		return nil
	}
	return o.Typed(*o.Default)
}

// Typed converts the text of a tag, such as a choice, to the option's own type.
func (o Option) Typed(text string) any {
	value, err := python.Coerce(o.Type, text)
	if err != nil {
		panic("option " + o.Name + " declares " + text + ": " + err.Error())
	}
	return python.Plain(value)
}
