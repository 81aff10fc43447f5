package judge

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/client-go/util/jsonpath"

	"settle/pkg/kube"
	"settle/pkg/kube/fieldpath"
	"settle/pkg/pattern"
	"settle/pkg/phrase"
	"settle/pkg/wait"
)

const longestPath = 1000

// Path is a path as hidden_fields takes it, or kubectl's JSONPath.
type Path struct {
	text string
	// own finds the fields, and parents the objects that hold them or would. parents is nil unless the last step is a key.
	own, parents finder
}

type finder func(kube.Object) []any

var lastKey = pattern.Lazy(`^(.*[^.\\])?\.[\w-]+$|^[\w-]+$`)

// UnmarshalText lets an option be a Path.
func (p *Path) UnmarshalText(text []byte) (err error) {
	p.text = strings.TrimSpace(string(text))
	parse, expression := plainFinder, p.text
	switch {
	case len(text) > longestPath:
		return fmt.Errorf("is longer than %d characters", longestPath)
	case strings.IndexAny(p.text, "{.$") == 0:
		parse = jsonPathFinder
		if strings.HasPrefix(p.text, "{") && strings.HasSuffix(p.text, "}") {
			expression = strings.TrimSpace(p.text[1 : len(p.text)-1])
		}
	case strings.Contains(p.text, "[?"), strings.Contains(p.text, "[*]"):
		return errors.New("has a filter or a *, which only a JSONPath may; start it with a dot")
	case strings.Contains(p.text, "=") && !strings.Contains(p.text, "["):
		return errors.New("has a =; give what the field must be as value")
	}
	if p.own, err = parse(expression); err != nil {
		return err
	}
	switch parts := lastKey().FindStringSubmatch(expression); {
	case parts == nil:
	case parts[1] == "":
		p.parents = func(kube.Object) []any { return []any{map[string]any{}} }
	default:
		p.parents, err = parse(parts[1])
	}
	return err
}

func plainFinder(text string) (finder, error) {
	path, err := fieldpath.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("cannot be used: %w", err)
	}
	return func(object kube.Object) []any {
		if found := path.Get(object.Result); found.Exists() {
			return []any{found.Value()}
		}
		return nil
	}, nil
}

func jsonPathFinder(expression string) (finder, error) {
	template := "{" + expression + "}"
	if err := checkJSONPath(template); err != nil {
		return nil, fmt.Errorf(`is not a JSONPath such as .status.conditions[?(@.type=="Ready")].status: %w`, err)
	}
	return func(object kube.Object) (values []any) {
		path := jsonpath.New("").AllowMissingKeys(true)
		_ = path.Parse(template)
		// An index past the end of a list is an error, and the list may yet grow.
		results, _ := path.FindResults(object.Tree())
		for _, value := range slices.Concat(results...) {
			values = append(values, value.Interface())
		}
		return values
	}, nil
}

// checkJSONPath refuses what is a template for printing, and what would only fail once there is something to filter.
func checkJSONPath(template string) error {
	parsed, err := jsonpath.Parse("", template)
	if err != nil {
		return err
	}
	if len(parsed.Root.Nodes) != 1 || strings.Trim(template, "{$}") == "" || strings.Count(template, "..") > 1 {
		return errors.New("it must be one expression, with .. once at most")
	}
	return checkSteps(parsed.Root.Nodes[0].(*jsonpath.ListNode))
}

func checkSteps(steps *jsonpath.ListNode) error {
	for _, step := range steps.Nodes {
		switch step := step.(type) {
		case *jsonpath.IdentifierNode, *jsonpath.TextNode, *jsonpath.IntNode, *jsonpath.FloatNode, *jsonpath.BoolNode:
			return errors.New("it has a word that is no field; a field follows a dot")
		case *jsonpath.FieldNode:
			if step.Value == "" || strings.Contains(step.Value, "=") {
				return errors.New("a key is empty or has a =; give what the field must be as value")
			}
		case *jsonpath.FilterNode:
			if !slices.Contains([]string{"exists", "==", "!=", "<", "<=", ">", ">="}, step.Operator) {
				return fmt.Errorf("a filter cannot compare with %s", step.Operator)
			}
			if len(step.Right.Nodes) > 1 && step.Right.Nodes[0].Type() != jsonpath.NodeField ||
				slices.ContainsFunc(step.Right.Nodes, func(node jsonpath.Node) bool { return node.Type() == jsonpath.NodeIdentifier }) {
				return errors.New("a filter makes one comparison, and its text needs quotes")
			}
		}
	}
	return nil
}

// String is the path as it was written.
func (p Path) String() string { return phrase.Shorten(p.text) }

// Under reports whether the path starts with one of an object's top-level keys.
func (p Path) Under(key string) bool {
	return strings.HasPrefix(strings.TrimLeft(p.text, `{$.['" `), key)
}

// InStatus reports a path to what a controller writes.
func (p Path) InStatus() bool { return p.Under("status") }

// values has a nil for each parent that lacks the field, since the server leaves out a 0 or a false.
func (p Path) values(object kube.Object) []any {
	found := p.own(object)
	if p.parents == nil {
		return found
	}
	holders := 0
	for _, parent := range p.parents(object) {
		if _, isObject := parent.(map[string]any); isObject {
			holders++
		}
	}
	return append(found, make([]any, max(0, holders-len(found)))...)
}

// staleConditions is Ready unless the path leads to or into a condition of an earlier generation.
func (p Path) staleConditions(object kube.Object) wait.Verdict {
	if !p.InStatus() || !strings.Contains(p.text, "conditions") {
		return wait.Done
	}
	reached := p.own(object)
	if p.parents != nil {
		reached = append(reached, p.parents(object)...)
	}
	for _, value := range reached {
		if condition := kube.ObjectOf(value); condition.Get("type").Exists() {
			if stale := staleCondition(object, condition.Result); stale.Cause != "" {
				return stale
			}
		}
	}
	return wait.Done
}
