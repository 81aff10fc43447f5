// Package cloudconfig finds a cloud's settings where openstacksdk does: in options, clouds.yaml, secure.yaml and OS_*
// variables. It is our own because gophercloud's parser never reads a cloud's regions, and takes no OS_* credentials.
package cloudconfig

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/ansible/python"
)

// Settings are one cloud's values, flat, under clouds.yaml's names. None is empty.
type Settings map[string]string

// origin is the key that says which cloud the settings came from, for messages. No file can set it.
const origin = "-origin"

// modernName maps the older and alternative names that openstacksdk takes.
func modernName(key string) string {
	switch key {
	case "tenant_name", "tenant_id":
		return strings.Replace(key, "tenant", "project", 1)
	case "user_name":
		return "username"
	case "auth_token":
		return "token"
	case "auth_plugin":
		return "auth_type"
	case "default_domain":
		return "default_domain_id"
	case "ca_cert":
		return "cacert"
	}
	return strings.Replace(key, "endpoint_type", "interface", 1)
}

// SetAll adds values. Space around one is dropped, unless it is a password.
// A modern name wins over an older one, since an openrc sets both.
func (s Settings) SetAll(values map[string]string) {
	for _, modern := range []bool{false, true} {
		for key, value := range values {
			key = strings.ReplaceAll(key, "-", "_")
			name := modernName(key)
			if name != "password" {
				value = strings.TrimSpace(value)
			}
			if value != "" && modern == (name == key) {
				s[name] = value
			}
		}
	}
}

// HasAny reports whether one of those settings is given.
func (s Settings) HasAny(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return s[key] != "" })
}

// describe names a setting, and its cloud if it has one.
func (s Settings) describe(key string) string {
	if s.HasAny(origin) {
		return fmt.Sprintf("the %s for %s", key, s[origin])
	}
	return key
}

// alternatives are ways to say one thing. When a layer uses one, the others of a lower layer must not
// survive: a leftover OS_PROJECT_ID would otherwise beat the task's project_name.
var alternatives = [][]string{
	{"project_name", "project_id", "system_scope", "trust_id"},
	{"username", "user_id"},
	{"user_domain_name", "user_domain_id"},
	{"project_domain_name", "project_domain_id"},
	{"domain_name", "domain_id"},
	{"default_domain_name", "default_domain_id"},
	{"application_credential_name", "application_credential_id"},
	{"verify", "insecure"},
	secretKeys,
}

// overlay puts a higher layer over s.
func (s Settings) overlay(higher Settings) {
	for _, keys := range alternatives {
		if higher.HasAny(keys...) {
			for _, key := range keys {
				delete(s, key)
			}
		}
	}
	maps.Copy(s, higher)
}

// Resolve merges a task's options over the cloud that its option cloud selects, or over fallback if no file has that.
func Resolve(option any, given, fallback Settings) (Settings, error) {
	environment := environmentSettings()
	cloud, err := selectCloud(option, given, environment)
	if ansible.IsMissing(err) && fallback.HasAny("auth_url") {
		fallback.overlay(given)
		given = fallback
		cloud, err = selectCloud(nil, given, environment)
	}
	if err != nil {
		return nil, err
	}
	cloud.splitVerify()
	// Naming an authority asks for verification. Only the task itself may say otherwise.
	inTask, _ := option.(map[string]any)
	if given.HasAny("cacert", "extra_ca_certs") && !given.HasAny("verify") && inTask["verify"] == nil && inTask["insecure"] == nil {
		given["verify"] = "true"
	}
	return given.mergeOver(cloud, environment)
}

func selectCloud(option any, given, environment Settings) (Settings, error) {
	region := given["region_name"]
	switch cloud := option.(type) {
	case map[string]any:
		return cloudSettings("the cloud option", cloud, region)
	case []any:
		return nil, errors.New("cloud must be a name or a dictionary")
	case nil:
	default:
		if name := strings.TrimSpace(fmt.Sprint(cloud)); name != "" {
			return namedOrEnvironment(name, region, environment)
		}
	}
	region = cmp.Or(region, environment["region_name"])
	switch {
	case environment.HasAny("cloud"):
		return environmentsCloud(environment, region)
	case environment.HasAny("auth_url") || given.HasAny("auth_url"):
		// No cloud was named, so clouds.yaml is not read: its password must not be sent to another Keystone.
		return environment, nil
	}
	return namedCloud("", region)
}

// namedOrEnvironment also knows the name under which openstacksdk offers the OS_* variables as a cloud.
func namedOrEnvironment(name, region string, environment Settings) (Settings, error) {
	found, err := namedCloud(name, region)
	if ansible.IsMissing(err) && name == cmp.Or(environment["cloud_name"], "envvars") {
		return environment, nil
	}
	return found, err
}

// splitVerify turns a verify that is a path into the two settings that it stands for.
func (s Settings) splitVerify() {
	if _, err := python.Bool(s["verify"]); err != nil && strings.ContainsAny(s["verify"], "/.") {
		s["cacert"], s["verify"] = cmp.Or(s["cacert"], s["verify"]), "true"
	}
}
