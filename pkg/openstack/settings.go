package openstack

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// settings are one cloud's values, flat, under clouds.yaml's names. None is empty.
type settings map[string]string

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

// setAll adds values. Space around one is dropped, unless it is a password.
// A modern name wins over an older one, since an openrc sets both.
func (s settings) setAll(values map[string]string) {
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

func (s settings) hasAny(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return s[key] != "" })
}

// describe names a setting, and its cloud if it has one.
func (s settings) describe(key string) string {
	if s.hasAny(origin) {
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
func (s settings) overlay(higher settings) {
	for _, keys := range alternatives {
		if higher.hasAny(keys...) {
			for _, key := range keys {
				delete(s, key)
			}
		}
	}
	maps.Copy(s, higher)
}

// resolve merges the options over the cloud that they select.
func (c *Connection) resolve() (settings, error) {
	given, environment := c.settings(), environmentSettings()
	cloud, err := selectCloud(c.Cloud, given, environment)
	fallback := c.FallbackAuth.settings()
	if isUnknownCloud(err) && fallback.hasAny("auth_url") {
		fallback.overlay(given)
		given = fallback
		cloud, err = selectCloud(nil, given, environment)
	}
	if err != nil {
		return nil, err
	}
	cloud.splitVerify()
	// Naming an authority asks for verification. Only the task itself may say otherwise.
	inTask, _ := c.Cloud.(map[string]any)
	if given.hasAny("cacert", "extra_ca_certs") && !given.hasAny("verify") && inTask["verify"] == nil && inTask["insecure"] == nil {
		given["verify"] = "true"
	}
	return given.mergeOver(cloud, environment)
}

func selectCloud(option any, given, environment settings) (settings, error) {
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
	case environment.hasAny("cloud"):
		return environmentsCloud(environment, region)
	case environment.hasAny("auth_url") || given.hasAny("auth_url"):
		// No cloud was named, so clouds.yaml is not read: its password must not be sent to another Keystone.
		return environment, nil
	}
	return namedCloud("", region)
}

// namedOrEnvironment also knows the name under which openstacksdk offers the OS_* variables as a cloud.
func namedOrEnvironment(name, region string, environment settings) (settings, error) {
	found, err := namedCloud(name, region)
	if isUnknownCloud(err) && name == cmp.Or(environment["cloud_name"], "envvars") {
		return environment, nil
	}
	return found, err
}
