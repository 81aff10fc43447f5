// Package manual_test checks that the documentation hangs together: its links, its anchors and the paths that name it.
package manual_test

import (
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	fence        = regexp.MustCompile("^[\\s>]*(`{3,}|~{3,})(.*)")
	comment      = regexp.MustCompile(`(?s)<!--.*?-->`)
	codeSpan     = regexp.MustCompile("``.+?``|`[^`\n]*(?:\n[^`\n]+)?`")
	heading      = regexp.MustCompile(`(?m)^ {0,3}#{1,6}[ \t]+(.*?)(?:[ \t]+#+)?[ \t]*$`)
	linkInText   = regexp.MustCompile(`\[([^\]]*)\]\([^)]*\)`)
	notInAnchor  = regexp.MustCompile(`[^\pL\pN\pM_ -]`)
	namedAnchor  = regexp.MustCompile(`<a (?:id|name)="([^"]+)"`)
	linkTarget   = regexp.MustCompile(`(?m)\]\(\s*(?:<([^>]*)>|([^)\s]*))|^ {0,3}\[[^\]^]+\]:[ \t]+(\S+)|<(?:a|img)\b[^>]*\b(?:href|src)="([^"]*)"`)
	external     = regexp.MustCompile(`^(?:[a-zA-Z][a-zA-Z0-9+.-]*:|//)`)
	mentionedDoc = regexp.MustCompile(`(?:^|[^\w/.-])(?:\.\./)*(docs/[\w/.-]+\.md(?:#[\w-]+)?)`)
)

// manual is a tree's Markdown pages, and the source files that may name them.
type manual struct {
	tree           fs.FS
	pages, sources map[string]string
}

// readManual leaves out the folders whose paths are given. Links to folders are not followed.
func readManual(tree fs.FS, skipped ...string) (manual, error) {
	m := manual{tree, map[string]string{}, map[string]string{}}
	return m, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains(skipped, name) {
			return fs.SkipDir
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := fs.ReadFile(tree, name)
		text, ending := string(content), path.Ext(name)
		switch {
		case ending == ".md":
			m.pages[name] = withoutBlocks(text)
		case slices.Contains([]string{".go", ".py", ".yml", ".yaml", ".sh"}, ending), name == "Makefile", strings.HasPrefix(text, "#!"):
			m.sources[name] = text
		}
		return err
	})
}

// withoutBlocks drops fenced code and comments, in which nothing is a link or a heading.
func withoutBlocks(text string) string {
	var kept strings.Builder
	open := ""
	for line := range strings.Lines(text) {
		match := fence.FindStringSubmatch(line)
		switch {
		case open == "" && match != nil:
			open = match[1]
		case open == "":
			kept.WriteString(line)
		case match != nil && strings.HasPrefix(match[1], open) && strings.TrimSpace(match[2]) == "":
			open = ""
		}
	}
	return comment.ReplaceAllString(kept.String(), "")
}

// anchorsOf makes them as GitHub does, which numbers a heading that comes again.
func anchorsOf(page string) (anchors []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		title := strings.ToLower(linkInText.ReplaceAllString(match[1], "$1"))
		plain := strings.ReplaceAll(notInAnchor.ReplaceAllString(title, ""), " ", "-")
		anchor := plain
		for n := 1; slices.Contains(anchors, anchor); n++ {
			anchor = fmt.Sprintf("%s-%d", plain, n)
		}
		anchors = append(anchors, anchor)
	}
	for _, match := range namedAnchor.FindAllStringSubmatch(page, -1) {
		anchors = append(anchors, match[1])
	}
	return anchors
}

// linksOf lists the targets within the tree, as they are written.
func linksOf(page string) (targets []string) {
	for _, match := range linkTarget.FindAllStringSubmatch(codeSpan.ReplaceAllString(page, ""), -1) {
		if target := strings.Join(match[1:], ""); !external.MatchString(target) {
			targets = append(targets, target)
		}
	}
	return targets
}

// follow gives the file that a link in the file from shows, which for a folder is its README, or says why it is broken.
func (m manual) follow(from, target string) (file, problem string) {
	address, err := url.Parse(target)
	if err != nil || target == "" {
		return "", "is no address"
	}
	switch {
	case address.Path == "":
		file = from
	case path.IsAbs(address.Path):
		file = path.Join(".", address.Path)
	default:
		file = path.Join(path.Dir(from), address.Path)
	}
	info, err := fs.Stat(m.tree, file)
	if err != nil {
		return "", "does not exist"
	}
	if info.IsDir() {
		file = path.Join(file, "README.md")
	}
	page, isPage := m.pages[file]
	// An anchor in a source file is a line's number.
	if address.Fragment != "" && (isPage || info.IsDir()) && !slices.Contains(anchorsOf(page), address.Fragment) {
		return file, "has no such heading"
	}
	return file, ""
}

func (m manual) brokenLinks() (problems []string) {
	for _, name := range slices.Sorted(maps.Keys(m.pages)) {
		for _, target := range linksOf(m.pages[name]) {
			if _, problem := m.follow(name, target); problem != "" {
				problems = append(problems, fmt.Sprintf("%s: %s %s", name, target, problem))
			}
		}
	}
	return problems
}

func (m manual) brokenMentions() (problems []string) {
	for _, name := range slices.Sorted(maps.Keys(m.sources)) {
		for line := range strings.Lines(m.sources[name]) {
			if !strings.Contains(line, "docs/") {
				continue
			}
			for _, match := range mentionedDoc.FindAllStringSubmatch(line, -1) {
				if _, problem := m.follow("README.md", match[1]); problem != "" {
					problems = append(problems, fmt.Sprintf("%s: %s %s", name, match[1], problem))
				}
			}
		}
	}
	return problems
}

// unreachable lists the pages under docs to which no chain of links leads from README.md.
func (m manual) unreachable() []string {
	reached := []string{"README.md"}
	for i := 0; i < len(reached); i++ {
		for _, target := range linksOf(m.pages[reached[i]]) {
			if file, _ := m.follow(reached[i], target); !slices.Contains(reached, file) {
				reached = append(reached, file)
			}
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.pages)), func(name string) bool {
		return !strings.HasPrefix(name, "docs/") || slices.Contains(reached, name)
	})
}
