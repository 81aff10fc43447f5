package openstack

import (
	"strings"
	"testing"
)

const (
	nearOpenrc = "OS_AUTH_URL=http://127.0.0.1:1/v3/ OS_USERNAME=rené OS_PASSWORD=s3cret OS_PROJECT_NAME=one "
	// twoClouds has no passwords, like the files that Horizon hands out.
	twoClouds = `clouds:
  near: {auth: {auth_url: "http://127.0.0.1:1", username: u}}
  twin: {auth: {auth_url: "http://127.0.0.1:1/v3", username: u}}
  far: {auth: {auth_url: "http://127.0.0.1:2", username: u}}
`
)

func at(address string) Connection { return Connection{Auth: &Auth{AuthURL: address, Username: "u"}} }

func TestASecretOfTheEnvironmentGoesToNoOtherKeystone(t *testing.T) {
	far := at("http://127.0.0.1:2")
	for name, test := range map[string]setting{
		"an openrc, and another auth_url": {env: nearOpenrc, connection: far},
		"an openrc, and another cloud":    clouds(twoClouds).with(nearOpenrc, Connection{Cloud: "far"}),
		"an openrc, and a dictionary": {env: nearOpenrc, connection: Connection{
			Cloud: map[string]any{"auth": map[string]any{"auth_url": "http://127.0.0.1:2", "username": "u"}}}},
		"an openrc, and a fallback":       {env: nearOpenrc, connection: Connection{Cloud: "none", FallbackAuth: far.Auth}},
		"an openrc, and another OS_CLOUD": clouds(twoClouds).with(nearOpenrc+"OS_CLOUD=far", Connection{}),
		"the cloud envvars":               {env: nearOpenrc, connection: Connection{Cloud: "envvars", Auth: far.Auth}},
		"a token":                         {env: "OS_AUTH_URL=http://127.0.0.1:1 OS_TOKEN=s3cret", connection: far},
		"an application credential": {connection: far,
			env: "OS_AUTH_URL=http://127.0.0.1:1 OS_APPLICATION_CREDENTIAL_ID=1 OS_APPLICATION_CREDENTIAL_SECRET=s3cret"},
		"OS_CLOUD's own password":        clouds(labCloud).with("OS_CLOUD=lab", far),
		"OS_PASSWORD beside OS_CLOUD":    clouds(twoClouds).with("OS_CLOUD=near OS_PASSWORD=s3cret", far),
		"the same, and another cloud":    clouds(twoClouds).with("OS_CLOUD=near OS_PASSWORD=s3cret", Connection{Cloud: "far"}),
		"the same host, and without TLS": {env: "OS_AUTH_URL=https://127.0.0.1:1 OS_PASSWORD=s3cret", connection: at("http://127.0.0.1:1")},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := test.client(t)
			if err == nil || !strings.Contains(err.Error(), "is for another Keystone") ||
				!strings.Contains(err.Error(), "in the option auth") || strings.Contains(err.Error(), "s3cret") {
				t.Fatalf("got %v", err)
			}
		})
	}
}

func TestASecretOfTheEnvironmentGoesToItsOwnKeystone(t *testing.T) {
	near := at("http://127.0.0.1:1")
	for name, test := range map[string]setting{
		"an openrc, and its auth_url":    {env: nearOpenrc, connection: near},
		"an openrc, and its cloud":       clouds(twoClouds).with(nearOpenrc, Connection{Cloud: "near"}),
		"another spelling of the host":   {env: "OS_AUTH_URL=HTTPS://LocalHost:443/v3 OS_PASSWORD=s3cret", connection: at("https://localhost")},
		"a lone OS_PASSWORD":             {env: "OS_PASSWORD=s3cret", connection: near},
		"the same, and a cloud":          clouds(twoClouds).with("OS_PASSWORD=s3cret", Connection{Cloud: "far"}),
		"OS_CLOUD's own password":        clouds(labCloud).with("OS_CLOUD=lab", near),
		"the same, beside an old openrc": clouds(labCloud).with("OS_CLOUD=lab OS_AUTH_URL=http://127.0.0.1:2", Connection{}),
		"OS_PASSWORD beside OS_CLOUD":    clouds(twoClouds).with("OS_CLOUD=near OS_PASSWORD=s3cret", Connection{}),
		"the same, and a second cloud":   clouds(twoClouds).with("OS_CLOUD=near OS_PASSWORD=s3cret", Connection{Cloud: "twin"}),
		"the task names both":            clouds(labCloud).with("", Connection{Cloud: "lab", Auth: &Auth{AuthURL: "http://127.0.0.1:2"}}),
		"the task has its own": {env: "OS_AUTH_URL=http://127.0.0.1:2 OS_PASSWORD=other",
			connection: Connection{Auth: &Auth{AuthURL: "http://127.0.0.1:1", Username: "u", Password: "s3cret"}}},
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := test.login(t); err != nil || !strings.Contains(got, `"s3cret"`) {
				t.Fatalf("got %s (%v)", got, err)
			}
		})
	}
}

func TestAnOverrideOfTheEnvironmentGetsNoOtherKeystonesToken(t *testing.T) {
	for address, want := range map[string]string{"http://127.0.0.1:1": "http://127.0.0.1:3", "http://127.0.0.1:2": ""} {
		t.Run(address, func(t *testing.T) {
			client, err := setting{
				env:        nearOpenrc + "OS_COMPUTE_ENDPOINT_OVERRIDE=http://127.0.0.1:3",
				connection: Connection{Auth: &Auth{AuthURL: address, Password: "own"}},
			}.client(t)
			if err != nil {
				t.Fatal(err)
			}
			if got := client.settings["compute_endpoint_override"]; got != want {
				t.Errorf("nova is called at %q, want %q", got, want)
			}
		})
	}
}
