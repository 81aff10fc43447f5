package openstacklab

import (
	"crypto/rand"
	"crypto/tls"
	"encoding/base64"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"settle/tests/lab"
)

const (
	// Password is the password of admin, and of each user that AddUser makes.
	Password = "lab-s3cret-pw"
	// Region holds every service's endpoints.
	Region = "RegionOne"
)

// Keystone is a real Keystone with the user admin, who has the role admin on the project admin and on the system.
type Keystone struct {
	// URL has no /v3, as in a kolla deployment.
	URL   string
	state state
	token string
}

// StartKeystone makes a database and serves it.
func StartKeystone(t lab.T) *Keystone {
	t.Helper()
	return startKeystone(t)
}

// StartKeystoneForBenchmark hashes passwords as Keystone does by default, and a nova on it caches tokens as it does by default.
func StartKeystoneForBenchmark(t lab.T) *Keystone {
	t.Helper()
	return startKeystone(t, "OS_IDENTITY__PASSWORD_HASH_ROUNDS=12", "OS_KEYSTONE_AUTHTOKEN__TOKEN_CACHE_TIME=300")
}

func startKeystone(t lab.T, settings ...string) *Keystone {
	t.Helper()
	port := lab.Ports(t)
	k := &Keystone{URL: "http://" + lab.Address(port), state: newState(t)}
	k.state.settings = settings
	k.state.configure(t, map[string]string{}, "keystone.conf")
	lab.Must(t, os.Mkdir(k.state.path("keys"), 0o700))
	for _, name := range []string{"0", "1"} {
		lab.WriteFile(t, k.state.path("keys/"+name), base64.URLEncoding.EncodeToString([]byte(rand.Text() + rand.Text())[:32]))
	}
	lab.Output(t, k.state.command([]string{"LAB_PASSWORD=" + Password}, "keystone-setup", k.URL))
	k.serve(t, port, nil)
	k.token = k.Token(t, "admin", Password, "admin")
	return k
}

func (k *Keystone) serve(t lab.T, port int, env []string) {
	t.Helper()
	k.state.start(t, env, "keystone", strconv.Itoa(port)).Await(t, func() bool { return lab.Listening(port) })
}

// Twin serves the same database and keys with other settings, such as OS_TOKEN__EXPIRATION=5, and returns its URL.
func (k *Keystone) Twin(t lab.T, settings ...string) string {
	t.Helper()
	port := lab.Ports(t)
	k.serve(t, port, settings)
	return "http://" + lab.Address(port)
}

// Auth is the auth option for admin, scoped to a project.
func (k *Keystone) Auth() lab.Args {
	return lab.Args{
		"auth_url": k.URL, "username": "admin", "password": Password,
		"project_name": "admin", "user_domain_name": "Default", "project_domain_name": "Default",
	}
}

// SystemAuth is the auth option for admin, scoped to the system.
func (k *Keystone) SystemAuth() lab.Args {
	return lab.Args{"auth_url": k.URL, "username": "admin", "password": Password, "user_domain_name": "Default", "system_scope": "all"}
}

// Connection is a module's connection options, with any changes to Auth.
func (k *Keystone) Connection(auth ...lab.Args) lab.Args {
	return lab.Args{"auth": k.Auth().With(auth...), "region_name": Region, "interface": "internal"}
}

// Token logs in, and returns "" when Keystone refuses.
func (k *Keystone) Token(t lab.T, user, password, project string) string {
	t.Helper()
	domain := lab.Args{"id": "default"}
	header, _, _ := send(t, http.MethodPost, k.URL+"/v3/auth/tokens", "", lab.Args{"auth": lab.Args{
		"identity": lab.Args{"methods": []string{"password"}, "password": lab.Args{"user": lab.Args{"name": user, "domain": domain, "password": password}}},
		"scope":    lab.Args{"project": lab.Args{"name": project, "domain": domain}},
	}})
	return header.Get("X-Subject-Token")
}

// Call makes a request below /v3 as admin. It must succeed.
func (k *Keystone) Call(t lab.T, method, path string, body lab.Args) gjson.Result {
	t.Helper()
	return k.call(t, method, k.URL+"/v3/"+path, body)
}

func (k *Keystone) call(t lab.T, method, url string, body lab.Args) gjson.Result {
	t.Helper()
	_, status, reply := send(t, method, url, k.token, body)
	if status >= http.StatusMultipleChoices {
		t.Fatalf("%s %s: %d %s", method, url, status, reply.Raw)
	}
	return reply
}

// List returns the records of a query such as users?name=nova.
func (k *Keystone) List(t lab.T, query string) []gjson.Result {
	t.Helper()
	collection, _, _ := strings.Cut(query, "?")
	return k.Call(t, http.MethodGet, query, nil).Get(collection).Array()
}

// ID is the id of the one record that a query finds.
func (k *Keystone) ID(t lab.T, query string) string {
	t.Helper()
	found := k.List(t, query)
	if len(found) != 1 {
		t.Fatalf("%s finds %d records, want 1: %v", query, len(found), found)
	}
	return found[0].Get("id").String()
}

// Create makes a record of a kind such as "service", and returns its id.
func (k *Keystone) Create(t lab.T, kind string, fields lab.Args) string {
	t.Helper()
	return k.Call(t, http.MethodPost, kind+"s", lab.Args{kind: fields}).Get(kind + ".id").String()
}

// AddUser makes a user with a role on the project admin, and returns the user's id.
func (k *Keystone) AddUser(t lab.T, name, role string) string {
	t.Helper()
	user := k.Create(t, "user", lab.Args{"name": name, "password": Password, "domain_id": "default"})
	k.Call(t, http.MethodPut, "projects/"+k.ID(t, "projects?name=admin")+"/users/"+user+"/roles/"+k.ID(t, "roles?name="+role), nil)
	return user
}

// AddEndpoints gives a service a public and an internal endpoint. It makes the region if need be.
func (k *Keystone) AddEndpoints(t lab.T, service, region, url string) {
	t.Helper()
	for _, face := range []string{"public", "internal"} {
		k.Create(t, "endpoint", lab.Args{"service_id": service, "interface": face, "region": region, "url": url})
	}
}

// Through is Connection by way of an https front of the proxy, which replaces Keystone in the catalog too.
func (k *Keystone) Through(t lab.T, proxy *lab.Proxy, auth ...lab.Args) lab.Args {
	t.Helper()
	return k.Connection(lab.Args{"auth_url": interpose(t, proxy, k.URL)}.With(auth...)).With(lab.Args{"ca_cert": proxy.CA.CertFile})
}

func interpose(t lab.T, proxy *lab.Proxy, server string) string {
	t.Helper()
	front := proxy.Front(t, server, &tls.Config{})
	proxy.Rename(server, front)
	return front
}

func send(t lab.T, method, url, token string, body lab.Args) (http.Header, int, gjson.Result) {
	t.Helper()
	var content io.Reader
	if body != nil {
		content = strings.NewReader(lab.JSON(t, body))
	}
	request, err := http.NewRequest(method, url, content)
	lab.Must(t, err)
	request.Close = true
	request.Header.Set("Content-Type", "application/json")
	switch {
	case strings.Contains(url, "/v2.1/os-services"):
		// This version still takes a host's name in place of its service's id.
		request.Header.Set("OpenStack-API-Version", "compute 2.11")
	case strings.Contains(url, "/v2.1/"):
		request.Header.Set("OpenStack-API-Version", "compute 2.88")
	}
	if token != "" {
		request.Header.Set("X-Auth-Token", token)
	}
	response, err := http.DefaultClient.Do(request)
	lab.Must(t, err)
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	lab.Must(t, err)
	return response.Header, response.StatusCode, gjson.ParseBytes(reply)
}
