// Package fieldpath reads and cuts the fields of an object by paths such as a.b[0].c and metadata.annotations[x.y/z].
package fieldpath

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/phrase"
)

const (
	// every is the step that stands for each item or key.
	every     = "*"
	mostSteps = 100
)

// Path leads to one field.
type Path struct {
	text  string
	steps steps
}

// steps are keys, and in a list indexes.
type steps []string

// Parse reads a path. A key in brackets may be quoted, and a dot at either end is ignored.
func Parse(text string) (Path, error) {
	parsed, err := split(text)
	switch {
	case err != nil:
	case len(parsed) == 0:
		err = errors.New("it is empty")
	case slices.Contains(parsed, every):
		err = errors.New("it must name one field, so it cannot have a *")
	}
	if err != nil {
		return Path{}, fmt.Errorf("%q is %w", phrase.Shorten(text), malformed(err))
	}
	return Path{strings.TrimSpace(text), parsed}, nil
}

func malformed(why error) error {
	return fmt.Errorf("not a path such as a.b[0].c or metadata.annotations[x.y/z]: %w", why)
}

func split(text string) (parsed steps, err error) {
	rest := strings.ReplaceAll(strings.TrimSpace(text), `\.`, ".")
	for rest = strings.TrimPrefix(rest, "."); rest != ""; rest = strings.TrimPrefix(rest, ".") {
		var step string
		if inside, bracketed := strings.CutPrefix(rest, "["); bracketed {
			var closed bool
			if step, rest, closed = strings.Cut(inside, "]"); !closed {
				return nil, errors.New("a [ is not closed")
			}
			step = strings.Trim(step, `"' `)
		} else {
			end := strings.IndexAny(rest, ".[")
			if end < 0 {
				end = len(rest)
			}
			step, rest = rest[:end], rest[end:]
		}
		switch {
		case step == "":
			return nil, errors.New("a key is empty; put a key that starts with a dot in brackets")
		case strings.ContainsAny(step, "[]"):
			return nil, errors.New("its brackets do not match")
		case strings.HasPrefix(step, "?("):
			return nil, errors.New("it cannot have a filter")
		case len(parsed) == mostSteps:
			return nil, fmt.Errorf("it has more than %d keys", mostSteps)
		}
		parsed = append(parsed, step)
	}
	return parsed, nil
}

// String is the path as it was written.
func (p Path) String() string { return p.text }

// Get gives the field of an object. Its Exists tells a missing one.
func (p Path) Get(object gjson.Result) gjson.Result { return p.steps.get(object) }

func (s steps) get(value gjson.Result) (found gjson.Result) {
	if len(s) == 0 {
		return value
	}
	members(value, func(key string, _, member gjson.Result) {
		if rest, leads := s.after(key); leads && !found.Exists() {
			found = rest.get(member)
		}
	})
	return found
}

// after gives what is left of the steps below a key. A key with dots matches even if it was not put in brackets.
func (s steps) after(key string) (rest steps, leads bool) {
	if s[0] == every {
		return s[1:], true
	}
	for i, step := range s {
		if key == step {
			return s[i+1:], true
		}
		if !strings.HasPrefix(key, step) || key[len(step)] != '.' {
			break
		}
		key = key[len(step)+1:]
	}
	return nil, false
}

// members visits each field of an object, with its key as it is written, or each item of a list.
func members(value gjson.Result, visit func(key string, written, member gjson.Result)) {
	if !value.IsObject() && !value.IsArray() {
		return
	}
	value.ForEach(func(key, member gjson.Result) bool {
		if key.Type == gjson.Number {
			key.Str = strconv.Itoa(int(key.Num))
		}
		visit(key.Str, key, member)
		return true
	})
}

// Pattern is a path in which * stands for each item or key. An empty one matches nothing.
type Pattern struct{ steps steps }

// UnmarshalText lets an option be a Pattern.
func (p *Pattern) UnmarshalText(text []byte) (err error) {
	if p.steps, err = split(string(text)); err != nil {
		return fmt.Errorf("is %w", malformed(err))
	}
	return nil
}

// Cut gives an object's JSON without the fields that the patterns match, and without the parents that this leaves
// empty. Indexes count in the list as it was. What no pattern leads into is copied as it is, and never decoded.
func Cut(object gjson.Result, patterns []Pattern) string {
	var paths []steps
	for _, pattern := range patterns {
		if len(pattern.steps) > 0 {
			paths = append(paths, pattern.steps)
		}
	}
	return cut(object, paths)
}

func cut(value gjson.Result, paths []steps) string {
	if len(paths) == 0 || !value.IsObject() && !value.IsArray() {
		return value.Raw
	}
	var kept []string
	members(value, func(key string, written, member gjson.Result) {
		var below []steps
		for _, path := range paths {
			switch rest, leads := path.after(key); {
			case leads && len(rest) == 0:
				return
			case leads:
				below = append(below, rest)
			}
		}
		switch text := cut(member, below); {
		case below != nil && (text == "{}" || text == "[]"):
		case value.IsArray():
			kept = append(kept, text)
		default:
			kept = append(kept, written.Raw+":"+text)
		}
	})
	if value.IsArray() {
		return "[" + strings.Join(kept, ",") + "]"
	}
	return "{" + strings.Join(kept, ",") + "}"
}
