package cloudconfig

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
)

// Login methods.
const (
	byPassword              = "password"
	byToken                 = "token"
	byApplicationCredential = "v3applicationcredential"
)

const supportedMethods = "use password, token or v3applicationcredential"

// Credentials checks the settings and turns them into a login request. Where a thing has both an id and
// a name, as in Horizon's openrc, the id is used: gophercloud refuses to take both.
func (s Settings) Credentials() (options gophercloud.AuthOptions, err error) {
	// These checks come first, since their messages quote no value. If the secret is not under its own key,
	// a damaged file may have put it in any other value.
	if err := cmp.Or(s.require("auth_url"), s.requireSecret()); err != nil {
		return options, err
	}
	if options.IdentityEndpoint, err = s.Address("auth_url"); err != nil {
		return options, err
	}
	method, err := s.method()
	if err != nil {
		return options, err
	}
	switch method {
	case byToken:
		options.TokenID = s["token"]
		err = s.require("token")
	case byPassword:
		options.Password = s["password"]
		err = errors.Join(s.identifyUser(&options), s.require("password"))
	default:
		// Keystone refuses an application credential that comes with a scope.
		return options, s.applicationCredential(&options)
	}
	if err != nil {
		return options, err
	}
	options.Scope, err = s.scope()
	return options, err
}

func (s Settings) require(key string) error {
	switch {
	case s[key] != "":
		return nil
	case s.HasAny(origin):
		return fmt.Errorf("%s has no %s; give it there under auth, or in the option auth", s[origin], key)
	}
	return fmt.Errorf("the credentials have no %s; give it in auth, or as OS_%s", key, strings.ToUpper(key))
}

func (s Settings) requireSecret() error {
	if s.HasAny(secretKeys...) {
		return nil
	}
	switch method, err := s.method(); {
	case err != nil:
		return errors.New("auth_type is not supported; " + supportedMethods)
	case method == byToken:
		return s.require("token")
	case method == byApplicationCredential, s.HasAny("application_credential_id", "application_credential_name"):
		return s.require("application_credential_secret")
	}
	return errors.Join(s.identifyUser(&gophercloud.AuthOptions{}), s.require("password"))
}

func (s Settings) method() (string, error) {
	switch named := strings.ToLower(s["auth_type"]); {
	case named == "" && s.HasAny("application_credential_secret"), named == byApplicationCredential:
		return byApplicationCredential, nil
	case named == "" && s.HasAny("token") && !s.HasAny("password"), named == byToken, named == "v3token":
		return byToken, nil
	case named == "", named == byPassword, named == "v3password":
		return byPassword, nil
	}
	return "", fmt.Errorf("auth_type %q is not supported; %s", s["auth_type"], supportedMethods)
}

func (s Settings) identifyUser(options *gophercloud.AuthOptions) error {
	options.UserID = s["user_id"]
	if options.UserID != "" {
		return nil
	}
	options.Username = s["username"]
	options.DomainID, options.DomainName = s.domainOf("user_")
	return s.require("username")
}

func (s Settings) applicationCredential(options *gophercloud.AuthOptions) error {
	options.ApplicationCredentialSecret = s["application_credential_secret"]
	options.ApplicationCredentialID = s["application_credential_id"]
	unidentified := s.require("application_credential_id")
	if unidentified != nil && s.HasAny("application_credential_name") {
		options.ApplicationCredentialName = s["application_credential_name"]
		unidentified = s.identifyUser(options)
	}
	return errors.Join(unidentified, s.require("application_credential_secret"))
}

// domainOf gives the domain of the user or the project, by id or else by name.
func (s Settings) domainOf(owner string) (id, name string) {
	for _, prefix := range []string{owner, "", "default_"} {
		if id := s[prefix+"domain_id"]; id != "" {
			return id, ""
		}
		if name := s[prefix+"domain_name"]; name != "" {
			return "", name
		}
	}
	return "default", ""
}

func (s Settings) scope() (*gophercloud.AuthScope, error) {
	scope := &gophercloud.AuthScope{}
	switch system := s["system_scope"]; {
	case system != "" && s.HasAny("project_id", "project_name"):
		return nil, errors.New("the credentials have both system_scope and a project; a token has one scope, so remove one")
	case system != "" && system != "all":
		return nil, fmt.Errorf("system_scope must be all (got %q)", system)
	case system != "":
		scope.System = true
	case s.HasAny("trust_id"):
		scope.TrustID = s["trust_id"]
	case s.HasAny("project_id"):
		scope.ProjectID = s["project_id"]
	case s.HasAny("project_name"):
		scope.ProjectName = s["project_name"]
		scope.DomainID, scope.DomainName = s.domainOf("project_")
	case s.HasAny("domain_id", "domain_name"):
		scope.DomainID, scope.DomainName = s.domainOf("")
	}
	return scope, nil
}
