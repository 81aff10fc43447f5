package cloudconfig

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
)

// chosenBy is the key that names the variable through which the environment, and not the task, chose these settings.
// No file can set it.
const chosenBy = "-chosen-by"

func environmentSettings() Settings {
	variables := map[string]string{}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if key, ours := strings.CutPrefix(name, "OS_"); ours {
			variables[strings.ToLower(key)] = value
		}
	}
	found := Settings{chosenBy: "OS_AUTH_URL"}
	found.SetAll(variables)
	return found
}

// environmentsCloud is the cloud that OS_CLOUD names.
func environmentsCloud(environment Settings, region string) (Settings, error) {
	cloud, err := namedOrEnvironment(environment["cloud"], region, environment)
	if err == nil && !cloud.HasAny(chosenBy) {
		cloud[chosenBy] = "OS_CLOUD"
	}
	return cloud, err
}

// mergeOver puts the task's options over its cloud. What the environment holds for one Keystone goes to no other.
func (s Settings) mergeOver(cloud, environment Settings) (Settings, error) {
	merged := maps.Clone(cloud)
	merged.overlay(s)
	var withheldBy Settings
	if cloud.HasAny(chosenBy) && !cloud.fitsKeystoneOf(merged) {
		// An endpoint override would send the task's token to the environment's cloud.
		maps.DeleteFunc(merged, func(key, _ string) bool {
			return !s.HasAny(key) && (slices.Contains(secretKeys, key) || strings.HasSuffix(key, "_endpoint_override"))
		})
		if cloud.HasAny(secretKeys...) {
			withheldBy = cloud
		}
	}
	// The clouds.yaml that Horizon hands out has no password, and people supply it this way.
	if environment.HasAny("password") && !merged.HasAny(secretKeys...) {
		if withheldBy = ownerOfPassword(environment); withheldBy.fitsKeystoneOf(merged) {
			merged["password"] = environment["password"]
		}
	}
	if withheldBy == nil || merged.HasAny(secretKeys...) {
		return merged, nil
	}
	if _, err := merged.Address("auth_url"); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("the environment's password or token is for another Keystone, which %s names, and is not sent to this one; "+
		"give the password in the option auth", withheldBy[chosenBy])
}

// ownerOfPassword gives the settings that say which Keystone OS_PASSWORD is for.
func ownerOfPassword(environment Settings) Settings {
	if !environment.HasAny("auth_url") && environment.HasAny("cloud") {
		if cloud, err := environmentsCloud(environment, ""); err == nil {
			return cloud
		}
	}
	return environment
}

// fitsKeystoneOf reports that the two name the same server as Keystone, or that one of them names none.
func (s Settings) fitsKeystoneOf(other Settings) bool {
	if !s.HasAny("auth_url") || !other.HasAny("auth_url") || s["auth_url"] == other["auth_url"] {
		return true
	}
	server := s.keystoneServer()
	return server != "" && server == other.keystoneServer()
}

// keystoneServer is the scheme, host and port of auth_url, or "" if that is malformed.
func (s Settings) keystoneServer() string {
	address, addressErr := s.Address("auth_url")
	parsed, err := url.Parse(address)
	if addressErr != nil || err != nil {
		return ""
	}
	port := cmp.Or(parsed.Port(), map[string]string{"http": "80", "https": "443"}[parsed.Scheme])
	return strings.ToLower(parsed.Scheme + "://" + parsed.Hostname() + ":" + port)
}
