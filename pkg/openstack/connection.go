// Package openstack logs in to Keystone and calls the services in its catalog.
package openstack

import (
	"errors"
	"strconv"
	"strings"

	"settle/pkg/openstack/cloudconfig"
)

// Connection holds openstack.cloud's connection options. An empty string counts as left out.
type Connection struct {
	Cloud         any       `option:"cloud" secret_keys:"password,token,auth_token,auth-token,application_credential_secret,application-credential-secret,client_secret,access_token,passcode" doc:"The name of a cloud in clouds.yaml, or a dictionary shaped like one. The name envvars, or the one in OS_CLOUD_NAME, stands for the OS_* variables. The other connection options override its settings. Left out, it is the cloud that OS_CLOUD names, or else the OS_* variables of an openrc, or else the only cloud in clouds.yaml."`
	Auth          *Auth     `option:"auth" doc:"Credentials. They are merged over those of the cloud, so the password alone is enough when the cloud has the rest. A password or token from the environment, or from the cloud that OS_CLOUD names, goes only to the Keystone that is named there."`
	FallbackAuth  *Auth     `option:"fallback_auth" doc:"Credentials for a host where no clouds.yaml has the named cloud. The task then runs as if cloud were left out, with auth merged over these. They need an auth_url."`
	AuthType      string    `option:"auth_type" doc:"One of password, token and v3applicationcredential; v3password and v3token mean the same as the first two. Left out, it follows from the credentials."`
	RegionName    string    `option:"region_name" doc:"The region whose endpoints are called. Left out, it is the cloud's setting. With neither, the task fails if a service other than Keystone is in several regions."`
	Interface     Interface `option:"interface" aliases:"endpoint_type" doc:"Which endpoints are called: public, internal or admin, with or without the suffix URL. Left out, it is the cloud's setting, or else public."`
	ValidateCerts *bool     `option:"validate_certs" aliases:"verify" doc:"Whether to verify TLS certificates. Left out, it is the cloud's setting, or else true. But ca_cert and extra_ca_certs turn verification on, whatever clouds.yaml or OS_INSECURE says."`
	CACert        string    `option:"ca_cert,path" aliases:"cacert" doc:"A PEM file, or a folder of them, with the authorities to trust in place of the system's. It is read for the first https request. Left out, it is the cloud's setting, or else REQUESTS_CA_BUNDLE or CURL_CA_BUNDLE."`
	ExtraCACerts  string    `option:"extra_ca_certs" doc:"PEM text with more authorities to trust, besides those of ca_cert or the system."`
	ClientCert    string    `option:"client_cert,path" aliases:"cert" doc:"A PEM file with a client certificate."`
	ClientKey     string    `option:"client_key,path" aliases:"key" doc:"A PEM file with the client certificate's key, unless client_cert holds it too."`
	APITimeout    *float64  `option:"api_timeout" min:"0.1" doc:"The seconds that one request may take. Left out, it is the cloud's setting, or else 30, and 75 for nova's list of services."`
}

// Auth is the auth option.
type Auth struct {
	AuthURL                     string `option:"auth_url,address" doc:"Keystone's URL, with or without /v3."`
	Username                    string `option:"username" aliases:"user_name" doc:"The user's name."`
	UserID                      string `option:"user_id" doc:"The user's id."`
	Password                    string `option:"password,secret" doc:"The user's password."`
	UserDomainName              string `option:"user_domain_name" doc:"The name of the user's domain."`
	UserDomainID                string `option:"user_domain_id" doc:"The id of the user's domain."`
	Token                       string `option:"token,secret" aliases:"auth_token" doc:"A token to log in with. It cannot be renewed when it expires."`
	ApplicationCredentialID     string `option:"application_credential_id" doc:"An application credential's id. It brings its own scope."`
	ApplicationCredentialName   string `option:"application_credential_name" doc:"An application credential's name. It needs the user too."`
	ApplicationCredentialSecret string `option:"application_credential_secret,secret" doc:"The application credential's secret."`
	ProjectName                 string `option:"project_name" aliases:"tenant_name" doc:"The name of the project to scope to."`
	ProjectID                   string `option:"project_id" aliases:"tenant_id" doc:"The id of the project to scope to."`
	ProjectDomainName           string `option:"project_domain_name" doc:"The name of the project's domain."`
	ProjectDomainID             string `option:"project_domain_id" doc:"The id of the project's domain."`
	SystemScope                 string `option:"system_scope" doc:"Set it to all for system scope."`
	DomainName                  string `option:"domain_name" doc:"The name of the domain of the user and the project. With no other scope, the domain to scope to."`
	DomainID                    string `option:"domain_id" doc:"The same, by id."`
	DefaultDomainName           string `option:"default_domain_name" doc:"The name of the domain of the user and the project, when nothing else gives one."`
	DefaultDomainID             string `option:"default_domain_id" aliases:"default_domain" doc:"The same, by id. With neither, it is the domain whose id is default."`
	TrustID                     string `option:"trust_id" doc:"The id of the trust to scope to."`
}

// Interface is public, internal or admin, or empty.
type Interface string

// UnmarshalText also takes the names of Identity v2, such as internalURL.
func (i *Interface) UnmarshalText(text []byte) error {
	name := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(string(text))), "url")
	if name != "" && name != "public" && name != "internal" && name != "admin" {
		return errors.New("must be one of public, internal, admin")
	}
	*i = Interface(name)
	return nil
}

// settings gives the options under the names that they have in clouds.yaml.
func (c *Connection) settings() cloudconfig.Settings {
	given := c.Auth.settings()
	given.SetAll(map[string]string{
		"auth_type": c.AuthType, "region_name": c.RegionName, "interface": string(c.Interface),
		"cacert": c.CACert, "cert": c.ClientCert, "key": c.ClientKey, "extra_ca_certs": c.ExtraCACerts,
	})
	if c.ValidateCerts != nil {
		given["verify"] = strconv.FormatBool(*c.ValidateCerts)
	}
	if c.APITimeout != nil {
		given["api_timeout"] = strconv.FormatFloat(*c.APITimeout, 'f', -1, 64)
	}
	return given
}

func (a *Auth) settings() cloudconfig.Settings {
	given := cloudconfig.Settings{}
	if a != nil {
		given.SetAll(map[string]string{
			"auth_url": a.AuthURL, "username": a.Username, "user_id": a.UserID, "password": a.Password, "token": a.Token,
			"user_domain_name": a.UserDomainName, "user_domain_id": a.UserDomainID,
			"application_credential_id": a.ApplicationCredentialID, "application_credential_name": a.ApplicationCredentialName,
			"application_credential_secret": a.ApplicationCredentialSecret,
			"project_name":                  a.ProjectName, "project_id": a.ProjectID,
			"project_domain_name": a.ProjectDomainName, "project_domain_id": a.ProjectDomainID,
			"system_scope": a.SystemScope, "domain_name": a.DomainName, "domain_id": a.DomainID, "trust_id": a.TrustID,
			"default_domain_name": a.DefaultDomainName, "default_domain_id": a.DefaultDomainID,
		})
	}
	return given
}
