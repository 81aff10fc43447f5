package manifest

import (
	"bytes"
	"cmp"
	"fmt"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"settle/pkg/pattern"
)

// fault is why a text cannot be read. It never quotes the text, which may be a Secret's.
type fault struct {
	// document and line count from 1. With no line, the problem is the whole text's, and completes a sentence about it.
	document, line int
	problem        string
}

func faultAt(node *yaml.Node, problem string) *fault {
	return &fault{line: node.Line, problem: problem}
}

func (f *fault) in(name string) error {
	if f.line == 0 {
		return fmt.Errorf("%s %s", name, f.problem)
	}
	return fmt.Errorf("cannot read document %d of %s, at line %d: %s", f.document, name, f.line, f.problem)
}

var lineBreak = pattern.Lazy(`\r\n|[\n\r\x{85}\x{2028}\x{2029}]`)

// readAhead is more than the library reads of a text before it needs to.
const readAhead = 4 << 10

var libraryError = pattern.Lazy(`^yaml: (?:line (\d+): )?(.*)`)

// syntaxFault places the library's error about text, which is as much as the library had read. The error's own line is
// the start of the enclosing block, so the fault is in the first line from there on that gives the same error.
func syntaxFault(err error, text []byte) *fault {
	parts := libraryError().FindStringSubmatch(err.Error())
	start, _ := strconv.Atoi(parts[1])
	breaks := lineBreak().FindAllIndex(text, -1)
	first := min(max(start-1, 0), len(breaks))
	if start == 0 {
		// With no block to start from, the fault is near where the library has stopped.
		first = sort.Search(len(breaks), func(i int) bool { return breaks[i][1] > len(text)-readAhead })
	}
	line := 1 + first + sort.Search(len(breaks)-first, func(i int) bool { return failsWith(err, text[:breaks[first+i][1]]) })
	// All of the library's words are constants, except for an anchor's name.
	problem := parts[2]
	switch {
	case strings.Contains(problem, "unknown anchor"):
		problem = "an alias has no anchor; quote a value that starts with *"
	case strings.Contains(problem, "UTF-8"), strings.Contains(problem, "Unicode character") && !strings.Contains(problem, "escape"),
		strings.Contains(problem, "control characters"):
		problem = "the text is not UTF-8, or has a control character; save it as UTF-8"
	case strings.Contains(problem, "max depth"):
		problem = fmt.Sprintf("the nesting is deeper than the limit of %d levels", maxDepth)
	}
	lines := lineBreak().Split(string(text), line+1)[:line]
	return &fault{documentOfLast(lines), line, problem + cmp.Or(strayIn(lines), adviceOn(problem))}
}

func failsWith(want error, text []byte) bool {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		if err := decoder.Decode(new(yaml.Node)); err != nil {
			return err.Error() == want.Error()
		}
	}
}

const noBreakSpace = "\u00a0"

// strayIn names what does not belong in YAML. The library may notice it a line late.
func strayIn(lines []string) string {
	for i := max(len(lines)-2, 0); i < len(lines); i++ {
		var stray string
		switch line := strings.TrimLeft(lines[i], " \t"); {
		case strings.HasPrefix(line, "```"):
			stray = "a Markdown fence; remove it"
		case strings.HasPrefix(line, "//"), strings.HasPrefix(line, "/*"):
			stray = "a comment that does not start with #"
		case strings.HasPrefix(line, "{%"), strings.HasPrefix(line, "{{"):
			stray = "a template's syntax; render the file first, as the option template does"
		case strings.Contains(line, noBreakSpace):
			stray = "a no-break space; replace it by a plain one"
		default:
			continue
		}
		return fmt.Sprintf("; line %d has %s", i+1, stray)
	}
	return ""
}

func adviceOn(problem string) string {
	switch {
	case strings.Contains(problem, "end of stream"), strings.Contains(problem, "document indicator"):
		return "; close the quote that starts there"
	case strings.Contains(problem, "tab character where an indentation space"):
		return "; indent with spaces, and if the text itself starts with a tab, state its indentation, as in |2"
	case strings.Contains(problem, "cannot start any token"):
		return "; indent with spaces and not tabs, and quote a value that starts with @, % or `"
	case strings.Contains(problem, "not allowed in this context"), strings.Contains(problem, "expected key"),
		strings.Contains(problem, "expected ':'"):
		return "; check the indentation, and quote a value that holds a colon"
	}
	return ""
}

// documentOfLast numbers the document of the last line. The decoder reads ahead, so it may fail while in the one before.
func documentOfLast(lines []string) int {
	count, open := 0, false
	for _, content := range lines {
		word, _, _ := strings.Cut(strings.ReplaceAll(content, "\t", " "), " ")
		trimmed := strings.TrimSpace(content)
		switch {
		case word == "...":
			open = false
		case word == "---", !open && trimmed != "" && trimmed[0] != '#' && content[0] != '%':
			count, open = count+1, true
		}
	}
	return max(count, 1)
}
