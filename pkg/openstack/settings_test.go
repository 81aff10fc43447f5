package openstack

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"settle/pkg/ansible"
	"settle/pkg/openstack/cloudconfig"
)

const labCloud = `clouds:
  lab:
    auth:
      auth_url: http://127.0.0.1:1
      username: rené
      password: s3cret
      project_name: one
    region_name: Near
`

const labLogin = `http://127.0.0.1:1/v3/ rené@default "s3cret" on a project "one" in Near, public`

// setting is what a task finds around it. The files are in its working folder.
type setting struct {
	files      map[string]string
	env        string
	connection Connection
}

func clouds(text string) setting {
	return setting{files: map[string]string{"clouds.yaml": text}, connection: Connection{Cloud: "lab"}}
}

func edited(old, replacement string) setting {
	return clouds(strings.Replace(labCloud, old, replacement, 1))
}

func (s setting) file(name, text string) setting {
	s.files[name] = text
	return s
}

func (s setting) with(env string, connection Connection) setting {
	return setting{s.files, env, connection}
}

// isolate moves the test to an empty folder, where it finds none of the developer's settings.
func isolate(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "OS_") || strings.HasSuffix(name, "_CA_BUNDLE") || name == "XDG_CONFIG_HOME" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", "home")
}

func writeFiles(t *testing.T, files map[string]string) {
	for name, text := range files {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func (s setting) arrange(t *testing.T) {
	isolate(t)
	for variable := range strings.FieldsSeq(s.env) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	writeFiles(t, s.files)
}

func (s setting) client(t *testing.T) (*Client, error) {
	s.arrange(t)
	return NewClient(&s.connection, &ansible.Run{})
}

// login describes the login that the setting leads to. It makes no request.
func (s setting) login(t *testing.T) (string, error) {
	client, err := s.client(t)
	if err != nil {
		return "", err
	}
	face, err := client.interfaceOf(Compute)
	c := client.credentials
	return fmt.Sprintf("%s %s@%s %q on %s in %s, %s",
		c.IdentityEndpoint, c.Username, c.DomainID+c.DomainName, c.Password, describeScope(c.Scope), client.Region(), face), err
}

func asUTF16(text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

func TestWhereSettingsComeFrom(t *testing.T) {
	const openrc = "OS_AUTH_URL=http://127.0.0.1:1/v3/ OS_USERNAME=rené OS_PASSWORD=s3cret OS_REGION_NAME=Near "
	regions := edited("region_name: Near", "regions: [Near, {name: Far, values: {interface: admin}}]")
	for name, test := range map[string]struct {
		setting
		// The login differs from labLogin by this replacement.
		old, replacement string
	}{
		"clouds.yaml":            {setting: clouds(labCloud)},
		"the only cloud":         {setting: clouds(labCloud).with("", Connection{})},
		"clouds.yml in home":     {setting: setting{map[string]string{"home/.config/openstack/clouds.yml": labCloud}, "OS_CLOUD=lab", Connection{}}},
		"saved on Windows":       {setting: clouds("\ufeff" + strings.ReplaceAll(labCloud, "\n", "\r\n"))},
		"saved as UTF-16":        {setting: clouds(asUTF16(labCloud))},
		"secure.yaml as UTF-16":  {setting: edited("s3cret", "old").file("secure.yaml", asUTF16("clouds:\r\n  lab: {auth: {password: s3cret}}\r\n"))},
		"an anchor":              {setting: clouds(strings.Replace(labCloud, "lab:", "base: &base", 1) + "  lab: {<<: *base}\n")},
		"dashes and older names": {setting: edited("project_name", "tenant-name")},
		"secure.yaml":            {setting: edited("s3cret", "old").file("secure.yaml", "clouds: {lab: {auth: {password: s3cret}}}")},
		"an empty secure.yaml":   {setting: clouds(labCloud).file("secure.yaml", "")},
		"a profile": {setting: edited("auth:\n      auth_url: http://127.0.0.1:1", "profile: p\n    auth:").
			file("clouds-public.yaml", "public-clouds: {p: {auth: {auth_url: 'http://127.0.0.1:1/v2.0'}}}")},
		"OS_PASSWORD for a cloud without one": {setting: edited("s3cret", "").with("OS_PASSWORD=s3cret", Connection{Cloud: "lab"})},
		"a named cloud ignores an openrc":     {setting: clouds(labCloud).with("OS_USERNAME=x OS_PASSWORD=x OS_REGION_NAME=x", Connection{Cloud: "lab"})},
		"the first region":                    {setting: regions},
		"a region's own values":               {regions.with("", Connection{Cloud: "lab", RegionName: "Far"}), "Near, public", "Far, admin"},
		"a password like a number":            {edited("s3cret", "0123"), "s3cret", "0123"},
		"a password like a boolean":           {edited("s3cret", "yes"), "s3cret", "yes"},
		"a password with spaces":              {edited("s3cret", `" a #b "`), "s3cret", " a #b "},
		"an old interface":                    {edited("Near", "Near\n    endpoint_type: internalURL"), "public", "internal"},
		"an openrc":                           {setting{env: openrc + "OS_PROJECT_NAME=one OS_USER_DOMAIN_NAME=People"}, "@default", "@People"},
		"the task's project beats a leftover": {setting: setting{env: openrc + "OS_PROJECT_ID=123", connection: Connection{Auth: &Auth{ProjectName: "one"}}}},
		"a region in auth_url":                {edited("127.0.0.1:1", "127.0.0.1:1/{region_name}"), ":1/", ":1/Near/"},
		"the task's region in auth_url": {
			clouds(strings.NewReplacer(":1\n", ":1/{region_name}\n", "Near", "Far").Replace(labCloud)).with("", Connection{Cloud: "lab", RegionName: "Near"}), ":1/", ":1/Near/"},
		"the cloud envvars":                       {setting: edited("s3cret", "old").with(openrc+"OS_PROJECT_NAME=one", Connection{Cloud: "envvars"})},
		"OS_CLOUD_NAME":                           {setting: setting{env: openrc + "OS_PROJECT_NAME=one OS_CLOUD_NAME=shell OS_CLOUD=shell"}},
		"a cloud that is found needs no fallback": {setting: clouds(labCloud).with("", Connection{Cloud: "lab", FallbackAuth: &Auth{AuthURL: "http://127.0.0.1:2", Username: "x"}})},
		"a fallback for a cloud that is not found": {setting: setting{connection: Connection{Cloud: "lab", RegionName: "Near", Auth: &Auth{Password: "s3cret"},
			FallbackAuth: &Auth{AuthURL: "http://127.0.0.1:1", Username: "rené", Password: "old", ProjectName: "one"}}}},
		"system scope over a cloud's project": {
			clouds(labCloud).with("", Connection{Cloud: "lab", Auth: &Auth{SystemScope: "all"}}), `a project "one"`, "the system"},
	} {
		t.Run(name, func(t *testing.T) {
			want := strings.Replace(labLogin, test.old, test.replacement, 1)
			if got, err := test.login(t); got != want || err != nil {
				t.Fatalf("got %s (%v)\nwant %s", got, err, want)
			}
		})
	}
}

func TestBadSettingsNameTheirCause(t *testing.T) {
	for message, bad := range map[string]setting{
		`has no cloud "prod"; under clouds it has: lab`:                       clouds(labCloud).with("", Connection{Cloud: "prod"}),
		"has the clouds lab, two; choose one":                                 clouds(labCloud+"  two: {}\n").with("", Connection{}),
		"the file that OS_CLIENT_CONFIG_FILE names":                           clouds(labCloud).with("OS_CLIENT_CONFIG_FILE=typo.yaml", Connection{Cloud: "lab"}),
		"line 4: found character that cannot start any token; look for a tab": edited("      auth_url", "\tauth_url"),
		"a Markdown fence":                                         clouds("```yaml\n" + labCloud + "```\n"),
		"not a no-break one":                                       edited("auth_url: ", "auth_url:\u00a0"),
		"with secure.yaml has an auth that is not":                 clouds(labCloud).file("secure.yaml", "clouds:\n lab:\n  auth:\n   password:\u00a0s3cret"),
		"which clouds.yaml does not define, has no auth_url":       clouds("").file("secure.yaml", "clouds: {lab: {auth: {password: s3cret}}}"),
		"with secure.yaml has no password":                         edited("s3cret", "").file("secure.yaml", ""),
		"a value starts with *":                                    edited("s3cret", "*s3cret"),
		"password that is not text":                                edited("s3cret", "[s3cret]"),
		"starts with http://":                                      edited("http://", ""),
		`has no region "Far"; it has Near`:                         edited("region_name: Near", "regions: [Near]").with("", Connection{Cloud: "lab", RegionName: "Far"}),
		`(got "internl")`:                                          edited("Near", "Near\n    interface: internl"),
		`verify must be`:                                           edited("Near", "Near\n    verify: maybe"),
		`"v3oidcpassword" is not supported`:                        edited("Near", "Near\n    auth_type: v3oidcpassword"),
		"both system_scope and a project":                          edited("one", "one\n      system_scope: all"),
		"must be paths, and not PEM text":                          edited("Near", "Near\n    cert: a.pem\n    key: -----BEGIN PRIVATE KEY----- s3cret"),
		"extra_ca_certs holds no PEM":                              clouds(labCloud).with("", Connection{Cloud: "lab", ExtraCACerts: "/etc/ca.pem"}),
		`line 7: mapping key "password" already defined at line 6`: edited("s3cret", "s3cret\n      password: s3cret"),
		"username that runs on into a secret setting":              edited("rené", "rené\n        password:s3cret"),
		"percent-encode any password":                              edited("http://", "http://bob:1/s3cret@"),
		"no region is set":                                         clouds(strings.NewReplacer("127.0.0.1:1", "{region_name}.localhost", "Near", "").Replace(labCloud)),
		"that no setting fills":                                    edited("127.0.0.1:1", "127.0.0.1:1/{password}"),
		"or as OS_AUTH_URL":                                        clouds(labCloud).with("", Connection{Cloud: "envvars"}),
		`has no cloud "envvars"`:                                   clouds(labCloud).with("OS_CLOUD_NAME=shell", Connection{Cloud: "envvars"}),
		// The file's password must not go to a Keystone that the file does not name.
		"the credentials have no password": clouds(labCloud).with("", Connection{Auth: &Auth{AuthURL: "http://127.0.0.1:2", Username: "u"}}),
	} {
		t.Run(message, func(t *testing.T) {
			if _, err := bad.login(t); err == nil || !strings.Contains(err.Error(), message) || strings.Contains(err.Error(), "s3cret") {
				t.Fatalf("got %v", err)
			}
		})
	}
}

func TestARefusedLoginPointsAtWhatCannotBeSeen(t *testing.T) {
	for password, hint := range map[string]string{"pasted\n": "ends with white space", "two\u00a0words": "a no-break space", "rene\u0301": "accent as a separate character"} {
		options, err := cloudconfig.Settings{"auth_url": "http://127.0.0.1:1", "username": "u", "password": password}.Credentials()
		if text := explainRefusal(options); err != nil || !strings.Contains(text, hint) {
			t.Errorf("got %s (%v), want %q", text, err, hint)
		}
	}
}
