package cloudconfig

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"settle/pkg/ansible/python"
	"settle/pkg/web"
)

func configFolders() []string {
	folders := []string{"."}
	if user, err := os.UserConfigDir(); err == nil {
		folders = append(folders, filepath.Join(user, "openstack"))
	}
	return slices.Compact(append(folders, python.ExpandPath("~/.config/openstack"), "/etc/xdg/openstack", "/etc/openstack"))
}

// readSection reads one top-level key of the file that the variable names, or else of the first
// readable file with that base name. The path is empty when there is none.
func readSection(base, variable, section string) (_ map[string]any, path string, _ error) {
	path = python.ExpandPath(strings.TrimSpace(os.Getenv(variable)))
	if path != "" {
		content, err := web.ReadSettings(path)
		if err != nil && (strings.Contains(path, "\n") || holdsSecretSetting(path)) {
			return nil, "", fmt.Errorf("%s must be the path of a file, and not its content", variable)
		}
		if err != nil {
			return nil, "", fmt.Errorf("cannot read the file that %s names: %w", variable, err)
		}
		return parseSection(path, content, section)
	}
	for _, folder := range configFolders() {
		for _, suffix := range []string{".yaml", ".yml", ".json"} {
			path = filepath.Join(folder, base+suffix)
			content, err := web.ReadSettings(path)
			if err == nil {
				return parseSection(path, content, section)
			}
			if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
				return nil, "", err
			}
		}
	}
	return nil, "", nil
}

func parseSection(path string, content []byte, section string) (map[string]any, string, error) {
	var document yaml.Node
	var tree any
	err := yaml.Unmarshal(content, &document)
	if err == nil && !document.IsZero() {
		keepText(&document)
		err = cmp.Or(checkKeys(&document), document.Decode(&tree))
	}
	if err != nil {
		return nil, "", fmt.Errorf("%s is not valid YAML: %s", path, yamlProblem(err))
	}
	top, _ := tree.(map[string]any)
	found, _ := top[section].(map[string]any)
	return found, path, nil
}

// keepText makes every scalar a string, so that a password such as 0123 or 1e3 stays as it was typed.
func keepText(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode && node.Tag != "!!null" && node.Tag != "!!merge" {
		node.Tag = "!!str"
	}
	for _, child := range node.Content {
		keepText(child)
	}
}

// checkKeys refuses a repeated key, as the parser does. It names the key only if that has a value, since a
// password alone on its line is parsed as a key with no value.
func checkKeys(node *yaml.Node) error {
	lines := map[string]int{}
	for i, child := range node.Content {
		if err := checkKeys(child); err != nil {
			return err
		}
		if node.Kind != yaml.MappingNode || i%2 == 1 {
			continue
		}
		if child.Kind == yaml.MappingNode || child.Kind == yaml.SequenceNode {
			return fmt.Errorf("line %d: a value starts with { or [; put it in quotes", child.Line)
		}
		if first, repeated := lines[child.Value]; repeated {
			key := "a key"
			if node.Content[i+1].Tag != "!!null" && !holdsSecretSetting(child.Value) {
				key = fmt.Sprintf("mapping key %q", child.Value)
			}
			return fmt.Errorf("line %d: %s already defined at line %d", child.Line, key, first)
		}
		lines[child.Value] = child.Line
	}
	return nil
}

// yamlProblem adds the usual cause to the parser's message. It leaves out those that quote a value, which may be
// an unquoted password.
func yamlProblem(err error) string {
	switch text := strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " "); {
	case strings.Contains(text, "anchor '"), strings.Contains(text, "invalid map key"):
		return "a value starts with * or {; put it in quotes"
	case strings.Contains(text, "cannot start any token"):
		return text + "; look for a tab in the indentation, a Markdown fence, or an unquoted value that starts with @, % or `"
	case strings.Contains(text, "mapping values are not allowed"):
		return text + "; " + layoutHint
	default:
		return text
	}
}

const layoutHint = "check the indentation, and that an ordinary space, not a no-break one, follows each key's colon"
