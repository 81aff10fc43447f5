package openstack_test

import (
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

func TestWaysToLogIn(t *testing.T) {
	t.Parallel()
	k := nova(t)
	credential := k.Call(t, http.MethodPost, "users/"+k.ID(t, "users?name=admin")+"/application_credentials",
		lab.Args{"application_credential": lab.Args{"name": "deploy"}}).Get("application_credential")
	id, secret, token := credential.Get("id").String(), credential.Get("secret").String(), k.Token(t, "admin", openstacklab.Password, "admin")
	dir := t.TempDir()
	files := []string{
		"OS_CLIENT_CONFIG_FILE=" + lab.WriteFile(t, filepath.Join(dir, "clouds.yml"), lab.JSON(t, lab.Args{"clouds": lab.Args{
			"toolbox": k.Connection(lab.Args{"password": nil}), "split": k.Connection(lab.Args{"password": nil}),
		}})),
		"OS_CLIENT_SECURE_FILE=" + lab.WriteFile(t, filepath.Join(dir, "secure.yaml"), "clouds: {split: {auth: {password: "+openstacklab.Password+"}}}"),
	}
	openrc := []string{
		"OS_AUTH_URL=" + k.URL + "/v3/", "OS_USERNAME=admin", "OS_PASSWORD=" + openstacklab.Password, "OS_PROJECT_NAME=admin", "OS_TENANT_NAME=admin",
		"OS_USER_DOMAIN_NAME=Default", "OS_PROJECT_DOMAIN_NAME=Default", "OS_INTERFACE=internal", "OS_ENDPOINT_TYPE=internalURL",
		"OS_IDENTITY_API_VERSION=3", "OS_REGION_NAME=RegionOne", "OS_AUTH_PLUGIN=password", "OS_CACERT=",
	}
	for name, test := range map[string]struct {
		args lab.Args
		env  []string
	}{
		"kolla's openrc":         {nil, openrc},
		"Horizon's openrc":       {nil, append(openrc, "OS_PROJECT_ID="+k.ID(t, "projects?name=admin"), "OS_PROJECT_DOMAIN_ID=default")},
		"secure.yaml":            {nil, append(files, "OS_CLOUD=split")},
		"a cloud and a password": {lab.Args{"cloud": "toolbox", "auth": lab.Args{"password": openstacklab.Password}}, files},
		"a dictionary":           {lab.Args{"cloud": k.Connection()}, nil},
		"a token":                {k.Connection(lab.Args{"username": nil, "password": nil, "token": token}), nil},
		"an application credential, over an openrc's scope": {
			lab.Args{"auth_type": "v3applicationcredential", "auth": lab.Args{"application_credential_id": id, "application_credential_secret": secret}}, openrc},
		"an application credential by name": {
			k.Connection(lab.Args{"password": nil, "application_credential_name": "deploy", "application_credential_secret": secret}), nil},
		"an endpoint override": {lab.Args{"cloud": k.Connection().With(lab.Args{"region_name": "Nowhere", "compute_endpoint_override": k.API})}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			module := lab.Spawn(t, "nova_service_wait", test.args.With(lab.Args{"hosts": "quiet", "wait_timeout": 0}), test.env...)
			module.Result(t).Unchanged(t).Expect(t, lab.Args{"registered": []string{"quiet"}})
			noSecrets(t, module.Printed(), secret)
		})
	}
}

func TestCatalogErrorsListWhatItHas(t *testing.T) {
	t.Parallel()
	waitFor(t, lab.Args{"hosts": "quiet", "region_name": "regionone"}).Failed(t, "connect", `in the region "regionone"`, "RegionOne (internal), RegionOne (public)")
	waitFor(t, lab.Args{"hosts": "quiet", "interface": "adminURL"}).Failed(t, "connect", "no admin endpoint", "RegionOne (internal)")
	waitFor(t, lab.Args{"hosts": "quiet", "interface": "internl"}).Failed(t, "args", "public, internal, admin")
}

func TestCustomAuthorityAndClientCertificate(t *testing.T) {
	t.Parallel()
	upstream, err := url.Parse(nova(t).URL)
	lab.Must(t, err)
	ca := lab.NewCA(t)
	front := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(upstream))
	front.Config.ErrorLog = log.New(io.Discard, "", 0)
	// Under TLS 1.3 a client learns of a refused certificate only after it has sent its request, which may fail first.
	front.TLS = &tls.Config{
		Certificates: []tls.Certificate{ca.Issue(t, "keystone").TLS}, ClientCAs: ca.Pool(), ClientAuth: tls.RequireAndVerifyClientCert, MaxVersion: tls.VersionTLS12,
	}
	front.StartTLS()
	t.Cleanup(front.Close)
	client := ca.Issue(t, "deployer")
	args := nova(t).Connection(lab.Args{"auth_url": front.URL}).With(lab.Args{"hosts": "quiet"})
	certified := lab.Args{"cert": client.CertFile, "key": client.KeyFile}

	waitFor(t, args, certified).Failed(t, "connect", "not signed by a trusted authority")
	waitFor(t, args, lab.Args{"ca_cert": ca.CertFile}).Failed(t, "connect", "check the client certificate")
	waitFor(t, args, certified, lab.Args{"cacert": ca.CertFile}).Unchanged(t)
	waitFor(t, args, certified, lab.Args{"verify": "no"}).Unchanged(t)
}

func TestWaysToNameAnAuthority(t *testing.T) {
	t.Parallel()
	proxy, dir := lab.NewProxy(t), t.TempDir()
	cloud := nova(t).Through(t, proxy).With(lab.Args{"ca_cert": nil})
	right, wrong, missing := proxy.CA.CertFile, lab.NewCA(t).CertFile, filepath.Join(dir, "missing.pem")
	lab.WriteFile(t, filepath.Join(dir, "ca", "1a2b3c4d.0"), lab.ReadFile(t, right))
	notes := lab.WriteFile(t, filepath.Join(dir, "ca", "old", "notes"), "no certificate")
	const untrusted = "not signed by a trusted authority"
	shell, insecure := cloud.With(lab.Args{"cloud": nil}), []string{"OS_INSECURE=true"}
	laxClouds := lab.JSON(t, lab.Args{"clouds": lab.Args{"lax": cloud.With(lab.Args{"verify": false})}})
	lax := []string{"OS_CLIENT_CONFIG_FILE=" + lab.WriteFile(t, filepath.Join(dir, "clouds.yaml"), laxClouds)}
	for name, test := range map[string]struct {
		cloud, args lab.Args
		env         []string
		failure     string
	}{
		"verify":                             {cloud: lab.Args{"verify": right}},
		"verify, and validate_certs":         {cloud: lab.Args{"verify": right}, args: lab.Args{"validate_certs": true}},
		"cacert beats verify":                {cloud: lab.Args{"verify": right, "cacert": wrong}, failure: untrusted},
		"a folder":                           {cloud: lab.Args{"cacert": filepath.Join(dir, "ca")}},
		"REQUESTS_CA_BUNDLE":                 {env: []string{"REQUESTS_CA_BUNDLE=" + right, "CURL_CA_BUNDLE=" + wrong}},
		"CURL_CA_BUNDLE":                     {env: []string{"CURL_CA_BUNDLE=" + right}},
		"ca_cert beats the environment":      {args: lab.Args{"ca_cert": right}, env: []string{"REQUESTS_CA_BUNDLE=" + missing}},
		"text beside a file":                 {args: lab.Args{"ca_cert": wrong, "extra_ca_certs": lab.ReadFile(t, right)}},
		"a file beside text":                 {args: lab.Args{"ca_cert": right, "extra_ca_certs": lab.ReadFile(t, wrong)}},
		"a missing file":                     {env: []string{"REQUESTS_CA_BUNDLE=" + missing}, failure: "cannot read REQUESTS_CA_BUNDLE"},
		"a file of something else":           {args: lab.Args{"ca_cert": notes}, failure: "holds no PEM certificate"},
		"ca_cert beats OS_INSECURE":          {args: shell.With(lab.Args{"ca_cert": wrong}), env: insecure, failure: untrusted},
		"so does extra_ca_certs":             {args: shell.With(lab.Args{"extra_ca_certs": lab.ReadFile(t, wrong)}), env: insecure, failure: untrusted},
		"ca_cert beats clouds.yaml":          {args: lab.Args{"cloud": "lax", "ca_cert": wrong}, env: lax, failure: untrusted},
		"the right ca_cert, and clouds.yaml": {args: lab.Args{"cloud": "lax", "ca_cert": right}, env: lax},
		"OS_INSECURE alone":                  {args: shell, env: insecure},
		"ca_cert, and validate_certs off":    {args: shell.With(lab.Args{"ca_cert": wrong, "validate_certs": false})},
		"ca_cert, and the task's own verify": {cloud: lab.Args{"verify": false}, args: lab.Args{"ca_cert": wrong}},
		"missing files, and http":            {cloud: nova(t).Connection(), args: lab.Args{"ca_cert": missing, "client_cert": missing}},
	} {
		t.Run(name, func(t *testing.T) {
			result := lab.Spawn(t, "nova_service_wait", lab.Args{"cloud": cloud.With(test.cloud), "hosts": "quiet"}.With(test.args), test.env...).Result(t)
			if test.failure == "" {
				result.Unchanged(t)
			} else {
				result.Failed(t, "connect", test.failure)
			}
		})
	}
}
