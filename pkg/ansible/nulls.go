package ansible

import (
	"fmt"
	"slices"

	"settle/pkg/ansible/python"
)

// NullValidator is an options struct for which a null does harm only beside certain other options, so that not_null
// would refuse too much. ValidateNulls is called after a Validate that succeeds, if any option is null.
type NullValidator interface{ ValidateNulls(nulls Nulls) error }

// Nulls are the options that a task lists with no value, as an unset variable gives them.
type Nulls []string

// Refuse fails for the first of the options that is null. harm completes "so the task could ...".
func (n Nulls) Refuse(harm string, options ...string) error {
	for _, option := range options {
		if slices.Contains(n, option) {
			return fmt.Errorf("%s has no value, so the task could %s; give one, or leave it out with default(omit, true)", option, harm)
		}
	}
	return nil
}

func validateNulls(target any, options []Option, arguments python.Object, given map[string]bool) error {
	validator, validates := target.(NullValidator)
	if !validates {
		return nil
	}
	var nulls Nulls
	for _, option := range options {
		listed := slices.ContainsFunc(arguments, func(m python.Member) bool { return slices.Contains(option.spellings(), m.Key) })
		if listed && !given[option.Name] {
			nulls = append(nulls, option.Name)
		}
	}
	if nulls == nil {
		return nil
	}
	return validator.ValidateNulls(nulls)
}
