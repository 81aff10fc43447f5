// Package optional reads and makes values that may be left out.
package optional

// ValueOr reads an optional value.
func ValueOr[T any](value *T, fallback T) T {
	if value == nil {
		return fallback
	}
	return *value
}

// IsTrue reports whether an optional switch is given and on.
func IsTrue(value *bool) bool {
	return ValueOr(value, false)
}

// Given makes an empty string a value that is not there.
func Given(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// OrNil is Given for a free-form result.
func OrNil(text string) any {
	if text == "" {
		return nil
	}
	return text
}
