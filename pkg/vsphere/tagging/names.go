package tagging

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/ansible/python"
	"settle/pkg/lists"
	"settle/pkg/phrase"
)

// Name is a tag as a task gives it: either Text, or Tag and perhaps Category.
type Name struct{ Text, Category, Tag string }

// ParseNames reads the entries of an option. Each is tag, category:tag, or a dict with the keys tag and category.
func ParseNames(option string, entries []any) (names []Name, err error) {
	var problems []error
	for i, entry := range entries {
		name, err := parseName(entry)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s[%d] %w", option, i, err))
		}
		names = append(names, name)
	}
	return names, errors.Join(problems...)
}

func parseName(entry any) (name Name, err error) {
	switch entry := entry.(type) {
	case []any:
		return name, errors.New("must be one tag, and not a list")
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(entry)) {
			if key != "tag" && key != "category" {
				return name, fmt.Errorf("has the key %s, and may have only tag and category; in category:tag, put no space after the colon", key)
			}
		}
		name = Name{Category: textOf(entry["category"]), Tag: textOf(entry["tag"])}
	default:
		name = Name{Text: textOf(entry)}
	}
	if strings.TrimSpace(name.Text+name.Tag) == "" {
		return name, errors.New("names no tag")
	}
	return name, nil
}

func textOf(value any) string {
	if value == nil {
		return ""
	}
	return python.Text(value)
}

func (n Name) String() string {
	if n.Category != "" {
		return n.Category + ":" + n.Tag
	}
	return n.Text + n.Tag
}

// Resolve finds the tag of each name, and gives each tag once. If IsMissing holds for its error, it gives those that exist.
func (c *Catalog) Resolve(names []Name) (found []*Tag, err error) {
	var problems []string
	tied := false
	for _, name := range names {
		switch matches := c.matching(name); {
		case len(matches) == 0:
			problems = append(problems, c.whyMissing(name))
		case len(matches) > 1:
			tied = true
			problems = append(problems, fmt.Sprintf("%d tags match %q: %s. Say which as category:tag, or with the keys category and tag",
				len(matches), name, phrase.List(Labels(matches))))
		case !slices.Contains(found, matches[0]):
			found = append(found, matches[0])
		}
	}
	if len(problems) == 0 {
		return found, nil
	}
	err = errors.New(strings.Join(problems, "; "))
	if tied {
		return nil, err
	}
	return found, ansible.Missing(err)
}

// matching does not split a text, since both a category's name and a tag's may hold a colon.
func (c *Catalog) matching(name Name) []*Tag {
	if name.Text == "" {
		return lists.Keep(c.Tags, func(tag *Tag) bool {
			return tag.Name == name.Tag && slices.Contains([]string{"", tag.Category.Name, tag.Category.ID}, name.Category)
		})
	}
	qualified := lists.Keep(c.Tags, func(tag *Tag) bool { return name.Text == tag.String() || name.Text == tag.WithCategoryID() })
	if len(qualified) > 0 {
		return qualified
	}
	return lists.Keep(c.Tags, func(tag *Tag) bool { return tag.Name == name.Text })
}

func (c *Catalog) whyMissing(name Name) string {
	if len(c.Tags) == 0 {
		return fmt.Sprintf("there is no tag %q; this user sees no tags at all, and needs a global permission to see them", name)
	}
	candidates := Labels(c.Tags)
	for _, tag := range c.Tags {
		candidates = append(candidates, tag.Name)
	}
	return fmt.Sprintf("there is no tag %q%s", name, phrase.HintAt(phrase.Misspelt(name.String(), candidates)).Aside())
}

// WithCategoryID is the tag as vmware_tag_manager returns it.
func (t *Tag) WithCategoryID() string { return t.Category.ID + ":" + t.Name }

// Labels gives each tag as category:tag. It is never nil.
func Labels(all []*Tag) []string {
	return append([]string{}, lists.Map(all, (*Tag).String)...)
}

// Without lists the tags that are not among others.
func Without(all, others []*Tag) []*Tag {
	return lists.Keep(all, func(tag *Tag) bool { return !slices.Contains(others, tag) })
}
