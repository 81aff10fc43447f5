package ansible

import (
	"encoding"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"settle/pkg/ansible/mask"
	"settle/pkg/ansible/python"
	"settle/pkg/phrase"
)

// binder fills option structs from arguments. It goes on after a problem, so that one message has them all.
// Its bind methods return the value as the result's invocation shows it.
type binder struct {
	run      *Run
	secrets  *mask.Secrets
	problems []string
	warnings []string
	// deferring says that the value being bound lies within an option that is flagged deferred.
	deferring bool
	deferred  []Problem
}

func (b *binder) problem(format string, args ...any) {
	b.problems = append(b.problems, fmt.Sprintf(format, args...))
}

func (b *binder) err() error {
	if len(b.problems) == 0 {
		return nil
	}
	all := slices.Clone(b.problems)
	for _, problem := range b.deferred {
		// Validate has already refused those that the run is certain to use.
		if !slices.Contains(all, problem.Text) {
			all = append(all, problem.Text)
		}
	}
	return errors.New("invalid options: " + phrase.Abridge(all, "; ", 20))
}

// refuseUnknown reports each argument that no option spells. Its value is never shown: it may be a misspelt secret.
func (b *binder) refuseUnknown(prefix string, options []Option, arguments python.Object, open bool) {
	var known []string
	for _, option := range options {
		known = append(known, option.spellings()...)
	}
	for _, m := range arguments {
		if slices.Contains(known, m.Key) {
			continue
		}
		text := prefix + phrase.Shorten(m.Key) + " is not an option" + phrase.HintAt(phrase.Misspelt(m.Key, known)).Aside()
		if open {
			b.warnings = append(b.warnings, text+", so it has no effect.")
		} else {
			b.problem("%s", text)
		}
	}
}

func (b *binder) bindStruct(prefix string, options []Option, arguments python.Object, target reflect.Value) map[string]any {
	shown := make(map[string]any, len(options))
	given := make(map[string]bool, len(options))
	problemsBefore := len(b.problems)
	for _, option := range options {
		path, field := prefix+option.Name, target.FieldByIndex(option.index)
		value := b.lookUp(path, option, arguments)
		if value == nil {
			value = option.environmentValue()
			if origins, kept := target.Addr().Interface().(originKeeper); kept && value != nil {
				origins.noteFromEnvironment(option.Name)
			}
		}
		given[option.Name] = value != nil
		if field.Type().Implements(defaultedType) {
			field.Field(1).SetBool(value != nil)
			field = field.Field(0)
		}
		b.learnSecrets(option, python.Plain(value))
		shown[option.Name] = b.bindOption(path, option, value, field)
	}
	for _, option := range options {
		b.checkSiblings(prefix, option, given)
	}
	if deferrer, ok := target.Addr().Interface().(Deferrer); ok {
		deferrer.Defer(b.deferred)
	}
	if validator, ok := target.Addr().Interface().(Validator); ok && len(b.problems) == problemsBefore {
		b.addValidation(prefix, validator.Validate())
	}
	if len(b.problems) == problemsBefore {
		b.addValidation(prefix, validateNulls(target.Addr().Interface(), options, arguments, given))
	}
	return shown
}

func (b *binder) bindOption(path string, option Option, value any, field reflect.Value) any {
	if option.deferred {
		b.deferring = true
		defer func() { b.deferring = false }()
	}
	switch {
	case value == nil && option.Default != nil:
		value = *option.Default
	case value == nil && option.Required:
		b.badValue(path, path+" is required")
		return nil
	case value == nil && field.Kind() == reflect.Struct && option.Suboptions != nil:
		// A struct that is not behind a pointer gets its suboptions' defaults even when it is left out.
		value = python.Object{}
	case value == nil:
		return nil
	}
	if _, isOne := value.(python.Object); isOne && option.orOne {
		value = []any{value}
	}
	shown := b.bindValue(path, option, value, field)
	if option.Secret {
		return mask.HiddenOption
	}
	if option.isDocument {
		return withoutDocuments(shown)
	}
	return shown
}

// lookUp finds an option's value under its name or an alias, which wins, as in Ansible.
func (b *binder) lookUp(path string, option Option, arguments python.Object) any {
	var found any
	for _, spelling := range option.spellings() {
		value := arguments.Get(spelling)
		if value == nil {
			continue
		}
		if found != nil {
			b.learnSecrets(option, python.Plain(found))
			b.warnings = append(b.warnings, fmt.Sprintf("%s is given under two names; the value of %s is used.", path, spelling))
		}
		found = value
	}
	if found != nil {
		return found
	}
	listed := slices.ContainsFunc(arguments, func(m python.Member) bool { return m.Key == option.Name })
	if listed && option.bare {
		return true
	}
	if listed && option.notNull {
		b.problem("%s has no value; give one, or leave it out", path)
	}
	return nil
}

func (o Option) environmentValue() any {
	for _, variable := range o.Env {
		if value := os.Getenv(variable); value != "" {
			if o.truthyEnv {
				return !slices.Contains([]string{"0", "false", "no"}, strings.ToLower(value))
			}
			return value
		}
	}
	return nil
}

func (b *binder) checkSiblings(prefix string, option Option, given map[string]bool) {
	if !given[option.Name] {
		if len(option.Or) > 0 && !slices.ContainsFunc(option.Or, func(name string) bool { return given[name] }) {
			b.problem("one of %s%s, %s is required", prefix, option.Name, strings.Join(option.Or, ", "))
		}
		return
	}
	for _, other := range option.Excludes {
		if given[other] {
			b.problem("the %s%s and %s parameters are mutually exclusive", prefix, option.Name, other)
		}
	}
	for _, other := range option.Requires {
		if !given[other] {
			b.problem("%s%s needs %s too", prefix, option.Name, other)
		}
	}
}

func (b *binder) addValidation(prefix string, err error) {
	if err == nil {
		return
	}
	where := ""
	if prefix != "" {
		where = strings.TrimSuffix(prefix, ".") + ": "
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		b.badValue(strings.TrimSuffix(prefix, "."), where+line)
	}
}

func (b *binder) bindValue(path string, option Option, argument any, target reflect.Value) any {
	holder := target
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	value, err := python.Coerce(option.typeName(target.Type()), argument)
	if err == nil && option.exact {
		err = checkExact(argument, value)
	}
	if err == nil {
		b.learnSecrets(option, python.Plain(value))
		switch value := value.(type) {
		case []any:
			if target.Kind() == reflect.Slice {
				return b.bindList(path, option, value, target)
			}
		case python.Object:
			if target.Kind() != reflect.Interface {
				return b.bindDict(path, option, value, target)
			}
		}
		err = setScalar(option, value, target)
	}
	if err != nil {
		holder.SetZero()
		b.badValue(path, fmt.Sprintf("%s %v%s", path, err, b.quoteRefused(option, argument)))
		return nil
	}
	return python.Plain(value)
}

// checkExact refuses the conversions that give a value which nobody has meant.
func checkExact(argument, converted any) error {
	switch argument.(type) {
	case bool:
		if _, isNumber := converted.(int64); isNumber {
			return errors.New("must be a whole number")
		}
	case []any, python.Object:
		if _, isText := converted.(string); isText {
			return errors.New("must be one text, and not a list or a dictionary")
		}
	}
	return nil
}

// quoteRefused shows a refused value, unless it could hold a secret that has not been found yet.
func (b *binder) quoteRefused(option Option, argument any) string {
	switch argument.(type) {
	case nil, python.Object, []any:
		return ""
	}
	if option.Secret || option.SecretKeys != nil || option.Suboptions != nil {
		return ""
	}
	return " (got " + phrase.Shorten(b.secrets.Text(python.Repr(argument))) + ")"
}

func (b *binder) bindList(path string, option Option, items []any, target reflect.Value) []any {
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	shown := make([]any, len(items))
	for i, item := range items {
		shown[i] = b.bindValue(fmt.Sprintf("%s[%d]", path, i), option, item, target.Index(i))
	}
	return shown
}

func (b *binder) bindDict(path string, option Option, members python.Object, target reflect.Value) map[string]any {
	if target.Kind() == reflect.Struct {
		shown := b.bindStruct(path+".", option.Suboptions, members, target)
		b.refuseUnknown(path+".", option.Suboptions, members, option.Open)
		if screener, ok := target.Addr().Interface().(Screener); ok {
			screener.Screen(b.run, shown)
		}
		return shown
	}
	target.Set(reflect.MakeMapWithSize(target.Type(), len(members)))
	shown := make(map[string]any, len(members))
	for _, m := range members {
		element := reflect.New(target.Type().Elem()).Elem()
		shown[m.Key] = b.bindValue(path+"."+m.Key, option, m.Value, element)
		target.SetMapIndex(reflect.ValueOf(m.Key), element)
	}
	return shown
}

func setScalar(option Option, value any, target reflect.Value) error {
	if value == "True" || value == "False" {
		value = python.BooleanChoice(option.Choices, value.(string))
	}
	if option.Choices != nil && !slices.Contains(option.Choices, python.Text(value)) {
		return errors.New("must be one of " + strings.Join(option.Choices, ", "))
	}
	if isText(target.Type()) {
		return target.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(value.(string)))
	}
	if value == nil {
		return nil
	}
	if whole, ok := value.(int64); ok && target.CanInt() && target.OverflowInt(whole) {
		return errors.New("is too large")
	}
	target.Set(reflect.ValueOf(python.Plain(value)).Convert(target.Type()))
	if least, err := strconv.ParseFloat(option.Min, 64); err == nil && target.Convert(reflect.TypeFor[float64]()).Float() < least {
		return errors.New("must be at least " + option.Min)
	}
	return nil
}

// learnSecrets learns those that an option's declaration says its value holds.
func (b *binder) learnSecrets(option Option, value any) {
	if text, ok := value.(string); ok && option.isAddress {
		b.secrets.AddPasswordOf(text)
	}
	if option.Secret || option.SecretKeys != nil {
		b.secrets.AddWithin(value, option.Secret, option.SecretKeys)
	}
}
