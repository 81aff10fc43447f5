package cloudconfig

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/pkg/ansible"
)

// namedCloud reads a cloud from clouds.yaml and secure.yaml. With no name, it must be the only one.
// A name that no readable file defines is ansible.Missing.
func namedCloud(name, region string) (Settings, error) {
	public, path, err := readSection("clouds", "OS_CLIENT_CONFIG_FILE", "clouds")
	if err != nil {
		return nil, err
	}
	secure, securePath, err := readSection("secure", "OS_CLIENT_SECURE_FILE", "clouds")
	if err != nil {
		return nil, err
	}
	files := strings.Join(slices.DeleteFunc([]string{path, securePath}, func(path string) bool { return path == "" }), " with ")
	clouds := mergeTrees(public, secure)
	// A key with no settings below it may be a stray password, so no message lists it.
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(clouds)), func(name string) bool {
		_, isCloud := clouds[name].(map[string]any)
		return !isCloud || holdsSecretSetting(name)
	})
	_, defined := clouds[name]
	switch {
	case name == "" && len(names) == 1:
		name = names[0]
	case name == "" && len(names) == 0:
		return nil, errors.New("no cloud is configured; give cloud, or auth with an auth_url, or set the OS_* variables of an openrc")
	case name == "":
		return nil, fmt.Errorf("%s has the clouds %s; choose one with cloud or OS_CLOUD", files, strings.Join(names, ", "))
	case files == "":
		return nil, ansible.Missing(fmt.Errorf("the cloud %q is not defined: there is no readable clouds.yaml in %s", name, strings.Join(configFolders(), ", ")))
	case !defined:
		return nil, ansible.Missing(fmt.Errorf("%s has no cloud %q; under clouds it has: %s", files, name, cmp.Or(strings.Join(names, ", "), "nothing")))
	}
	where := fmt.Sprintf("the cloud %q in %s", name, files)
	if path != "" && securePath != "" && public[name] == nil {
		where = fmt.Sprintf("the cloud %q in %s, which %s does not define,", name, securePath, path)
	}
	cloud, ok := clouds[name].(map[string]any)
	if !ok {
		return nil, fmt.Errorf("%s has no settings; %s", where, layoutHint)
	}
	return cloudSettings(where, cloud, region)
}

// cloudSettings flattens one cloud, with its profile below it and its region's values above it.
func cloudSettings(where string, cloud map[string]any, region string) (Settings, error) {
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
		return nil, fmt.Errorf("%s has an auth that is not a dictionary; %s", where, layoutHint)
	}
	for key, value := range auth {
		if _, scalar := scalarText(value); !scalar && slices.Contains(secretKeys, key) {
			return nil, fmt.Errorf("%s has a %s that is not text; put it in quotes", where, key)
		}
	}
	flat := Settings{}
	flat.SetAll(scalars(cloud))
	flat.SetAll(scalars(auth))
	flat.SetAll(map[string]string{"region_name": region})
	if key := flat.runOnSetting(); key != "" {
		return nil, fmt.Errorf("%s has a %s that runs on into a secret setting; check its quotes, and the indentation below it", where, key)
	}
	flat[origin] = where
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
		return nil, errors.New("has a profile that no clouds-public.yaml defines; give its auth_url")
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
		name, _ = scalarText(region)
		if wanted == "" || wanted == name {
			values, _ = entry["values"].(map[string]any)
			return name, values, nil
		}
		names = append(names, name)
	}
	// If the secret is not under its own key, a damaged file may have put it in the list, so the list is not shown.
	auth, _ := cloud["auth"].(map[string]any)
	if !Settings(scalars(auth)).HasAny(secretKeys...) || slices.ContainsFunc(names, holdsSecretSetting) {
		return "", nil, fmt.Errorf("has no region %q among its regions", wanted)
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
