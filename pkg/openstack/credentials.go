package openstack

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

// credentials checks the settings and turns them into a login request. Where a thing has both an id and
// a name, as in Horizon's openrc, the id is used: gophercloud refuses to take both.
func (s settings) credentials() (options gophercloud.AuthOptions, err error) {
	// These checks come first, since their messages quote no value. If the secret is not under its own key,
	// a damaged file may have put it in any other value.
	if err := cmp.Or(s.require("auth_url"), s.requireSecret()); err != nil {
		return options, err
	}
	address, err := s.address("auth_url")
	if err != nil {
		return options, err
	}
	options.IdentityEndpoint = identityRoot(address)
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

func (s settings) require(key string) error {
	switch {
	case s[key] != "":
		return nil
	case s.hasAny(origin):
		return fmt.Errorf("%s has no %s; give it there under auth, or in the option auth", s[origin], key)
	}
	return fmt.Errorf("the credentials have no %s; give it in auth, or as OS_%s", key, strings.ToUpper(key))
}

func (s settings) requireSecret() error {
	if s.hasAny(secretKeys...) {
		return nil
	}
	switch method, err := s.method(); {
	case err != nil:
		return errors.New("auth_type is not supported; " + supportedMethods)
	case method == byToken:
		return s.require("token")
	case method == byApplicationCredential, s.hasAny("application_credential_id", "application_credential_name"):
		return s.require("application_credential_secret")
	}
	return errors.Join(s.identifyUser(&gophercloud.AuthOptions{}), s.require("password"))
}

func (s settings) method() (string, error) {
	switch named := strings.ToLower(s["auth_type"]); {
	case named == "" && s.hasAny("application_credential_secret"), named == byApplicationCredential:
		return byApplicationCredential, nil
	case named == "" && s.hasAny("token") && !s.hasAny("password"), named == byToken, named == "v3token":
		return byToken, nil
	case named == "", named == byPassword, named == "v3password":
		return byPassword, nil
	}
	return "", fmt.Errorf("auth_type %q is not supported; %s", s["auth_type"], supportedMethods)
}

func (s settings) identifyUser(options *gophercloud.AuthOptions) error {
	options.UserID = s["user_id"]
	if options.UserID != "" {
		return nil
	}
	options.Username = s["username"]
	options.DomainID, options.DomainName = s.domainOf("user_")
	return s.require("username")
}

func (s settings) applicationCredential(options *gophercloud.AuthOptions) error {
	options.ApplicationCredentialSecret = s["application_credential_secret"]
	options.ApplicationCredentialID = s["application_credential_id"]
	unidentified := s.require("application_credential_id")
	if unidentified != nil && s.hasAny("application_credential_name") {
		options.ApplicationCredentialName = s["application_credential_name"]
		unidentified = s.identifyUser(options)
	}
	return errors.Join(unidentified, s.require("application_credential_secret"))
}

// domainOf gives the domain of the user or the project, by id or else by name.
func (s settings) domainOf(owner string) (id, name string) {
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

func (s settings) scope() (*gophercloud.AuthScope, error) {
	scope := &gophercloud.AuthScope{}
	switch system := s["system_scope"]; {
	case system != "" && s.hasAny("project_id", "project_name"):
		return nil, errors.New("the credentials have both system_scope and a project; a token has one scope, so remove one")
	case system != "" && system != "all":
		return nil, fmt.Errorf("system_scope must be all (got %q)", system)
	case system != "":
		scope.System = true
	case s.hasAny("trust_id"):
		scope.TrustID = s["trust_id"]
	case s.hasAny("project_id"):
		scope.ProjectID = s["project_id"]
	case s.hasAny("project_name"):
		scope.ProjectName = s["project_name"]
		scope.DomainID, scope.DomainName = s.domainOf("project_")
	case s.hasAny("domain_id", "domain_name"):
		scope.DomainID, scope.DomainName = s.domainOf("")
	}
	return scope, nil
}

// explainRefusal words a 401 to a login. Keystone gives the same reply whatever the cause.
func explainRefusal(options gophercloud.AuthOptions) string {
	switch {
	case options.TokenID != "":
		return "the token: it has expired or was revoked, or its user has no role on " + describeScope(options.Scope)
	case options.Password == "":
		return "the application credential: its id, name or secret is wrong, or it has expired"
	}
	text := fmt.Sprintf("the user %q: the password or the user's domain is wrong, or the user is locked out or has no role on %s",
		cmp.Or(options.Username, options.UserID), describeScope(options.Scope))
	if options.Password != strings.TrimSpace(options.Password) {
		text += ". The password starts or ends with white space"
	} else if strings.ContainsRune(options.Password, '\u00a0') {
		text += ". The password holds a no-break space"
	}
	// Keystone compares code points, and may hold either Unicode form. Trying the other form could lock the user out.
	if strings.ContainsFunc(options.Username+options.Password+options.DomainName+options.Scope.ProjectName, isCombiningAccent) {
		text += ". A name or the password has an accent as a separate character (Unicode NFD), which Keystone may not match; type it again"
	}
	return text
}

func isCombiningAccent(r rune) bool { return r >= '\u0300' && r <= '\u036f' }

func describeScope(scope *gophercloud.AuthScope) string {
	switch {
	case scope.System:
		return "the system"
	case scope.TrustID != "":
		return "the trust"
	case scope.ProjectID != "" || scope.ProjectName != "":
		return fmt.Sprintf("a project %q", cmp.Or(scope.ProjectName, scope.ProjectID))
	case scope.DomainID != "" || scope.DomainName != "":
		return fmt.Sprintf("a domain %q", cmp.Or(scope.DomainName, scope.DomainID))
	}
	return "a default project"
}
