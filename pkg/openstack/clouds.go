package openstack

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"settle/pkg/ansible"
)

// namedCloud reads a cloud from clouds.yaml and secure.yaml. With no name, it must be the only one.
func namedCloud(name, region string) (settings, error) {
	clouds, path, err := readSection("clouds", "OS_CLIENT_CONFIG_FILE", "clouds")
	if err != nil {
		return nil, err
	}
	secure, securePath, err := readSection("secure", "OS_CLIENT_SECURE_FILE", "clouds")
	if err != nil {
		return nil, err
	}
	clouds, path = mergeTrees(clouds, secure), cmp.Or(path, securePath)
	names := slices.Sorted(maps.Keys(clouds))
	switch {
	case name == "" && len(names) == 1:
		name = names[0]
	case name == "" && len(names) == 0:
		return nil, errors.New("no cloud is configured; give cloud, or auth with an auth_url, or set the OS_* variables of an openrc")
	case name == "":
		return nil, fmt.Errorf("%s has the clouds %s; choose one with cloud or OS_CLOUD", path, strings.Join(names, ", "))
	case path == "":
		return nil, fmt.Errorf("the cloud %q is not defined: there is no readable clouds.yaml in %s", name, strings.Join(configFolders(), ", "))
	case !slices.Contains(names, name):
		return nil, fmt.Errorf("%s has no cloud %q; under clouds it has: %s", path, name, cmp.Or(strings.Join(names, ", "), "nothing"))
	}
	where := fmt.Sprintf("the cloud %q in %s", name, path)
	cloud, ok := clouds[name].(map[string]any)
	if !ok {
		return nil, fmt.Errorf("%s has no settings; check the indentation", where)
	}
	return cloudSettings(where, cloud, region)
}

// cloudSettings flattens one cloud, with its profile below it and its region's values above it.
func cloudSettings(where string, cloud map[string]any, region string) (settings, error) {
	cloud, err := withProfile(cloud)
	if err != nil {
		return nil, fmt.Errorf("%s %w", where, err)
	}
	region, values, err := chooseRegion(cloud, region)
	if err != nil {
		return nil, fmt.Errorf("%s %w", where, err)
	}
	cloud = mergeTrees(cloud, values)
	auth, ok := cloud["auth"].(map[string]any)
	if !ok && cloud["auth"] != nil {
		return nil, fmt.Errorf("%s has an auth that is not a dictionary", where)
	}
	for key, value := range auth {
		if _, scalar := scalarText(value); !scalar && slices.Contains(secretKeys, key) {
			return nil, fmt.Errorf("%s has a %s that is not text; put it in quotes", where, key)
		}
	}
	flat := settings{}
	flat.setAll(scalars(cloud))
	flat.setAll(scalars(auth))
	flat.setAll(map[string]string{"region_name": region})
	return flat, nil
}

func withProfile(cloud map[string]any) (map[string]any, error) {
	name, _ := cloud["profile"].(string)
	if name == "" {
		return cloud, nil
	}
	profiles, _, err := readSection("clouds-public", "", "public-clouds")
	if err != nil {
		return nil, fmt.Errorf("has a profile, but %w", err)
	}
	profile, found := profiles[name].(map[string]any)
	if auth, _ := cloud["auth"].(map[string]any); !found && auth["auth_url"] == nil {
		return nil, fmt.Errorf("has the profile %q, which no clouds-public.yaml defines; give its auth_url", name)
	}
	return mergeTrees(profile, cloud), nil
}

// chooseRegion picks the wanted entry of regions, or else the first.
func chooseRegion(cloud map[string]any, wanted string) (name string, values map[string]any, err error) {
	regions, _ := cloud["regions"].([]any)
	if regions == nil {
		regions, _ = cloud["region_name"].([]any)
	}
	if len(regions) == 0 {
		return wanted, nil, nil
	}
	var names []string
	for _, region := range regions {
		entry, detailed := region.(map[string]any)
		if detailed {
			region = entry["name"]
		}
		if name, _ = scalarText(region); wanted == "" || wanted == name {
			values, _ = entry["values"].(map[string]any)
			return name, values, nil
		}
		names = append(names, name)
	}
	return "", nil, fmt.Errorf("has no region %q; it has %s", wanted, strings.Join(names, ", "))
}

func scalarText(value any) (text string, scalar bool) {
	switch value.(type) {
	case nil:
		return "", true
	case map[string]any, map[any]any, []any:
		return "", false
	}
	return fmt.Sprint(value), true
}

func scalars(tree map[string]any) map[string]string {
	texts := make(map[string]string, len(tree))
	for key, value := range tree {
		texts[key], _ = scalarText(value)
	}
	return texts
}

// mergeTrees puts higher over lower at every depth, and changes neither.
func mergeTrees(lower, higher map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, lower)
	for key, value := range higher {
		below, _ := merged[key].(map[string]any)
		if above, nested := value.(map[string]any); nested {
			merged[key] = mergeTrees(below, above)
		} else if value != nil || merged[key] == nil {
			merged[key] = value
		}
	}
	return merged
}

func configFolders() []string {
	folders := []string{"."}
	if user, err := os.UserConfigDir(); err == nil {
		folders = append(folders, filepath.Join(user, "openstack"))
	}
	return slices.Compact(append(folders, ansible.ExpandPath("~/.config/openstack"), "/etc/xdg/openstack", "/etc/openstack"))
}

// readSection reads one top-level key of the file that the variable names, or else of the first
// readable file with that base name. The path is empty when there is none.
func readSection(base, variable, section string) (_ map[string]any, path string, _ error) {
	if path = ansible.ExpandPath(strings.TrimSpace(os.Getenv(variable))); path != "" {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, "", fmt.Errorf("cannot read the file that %s names: %w", variable, err)
		}
		return parseSection(path, content, section)
	}
	for _, folder := range configFolders() {
		for _, suffix := range []string{".yaml", ".yml", ".json"} {
			path = filepath.Join(folder, base+suffix)
			content, err := os.ReadFile(path)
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
		err = document.Decode(&tree)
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

// yamlProblem leaves out the parser's messages that quote a value, which may be an unquoted password.
func yamlProblem(err error) string {
	text := strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " ")
	if strings.Contains(text, "anchor '") || strings.Contains(text, "invalid map key") {
		return "a value starts with * or {; put it in quotes"
	}
	return text
}
