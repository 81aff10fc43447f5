package openstack

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"

	"settle/pkg/ansible"
	"settle/pkg/ansible/kept"
	"settle/pkg/lists"
	"settle/pkg/web"
)

// Token is what Keystone says of a login.
type Token struct {
	User    tokens.User           `json:"user"`
	Project tokens.Project        `json:"project"`
	Domain  tokens.Domain         `json:"domain"`
	System  map[string]bool       `json:"system"`
	Roles   []tokens.Role         `json:"roles"`
	Catalog []tokens.CatalogEntry `json:"catalog"`
}

// Connect logs in, outlasting a short outage, and checks that the catalog has those services. The task then looks things up.
func (c *Client) Connect(ctx context.Context, services ...Service) (*Token, error) {
	c.Run.Step(ansible.OpConnect)
	err := c.retryRead(ctx, func() error {
		_, err := c.Login(ctx)
		for i := 0; i < len(services) && err == nil; i++ {
			_, err = c.Endpoint(ctx, services[i])
		}
		return err
	})
	if err == nil {
		c.Run.Step(ansible.OpLookup)
	}
	return c.token, err
}

// Login returns the current token, and logs in if there is none.
func (c *Client) Login(ctx context.Context) (*Token, error) {
	c.adoptKept(ctx)
	if c.token != nil || c.refusal != nil {
		return c.token, c.refusal
	}
	keystoneWrites := kept.Changes(ctx, keystoneSystem)
	token, life, err := c.requestToken(ctx)
	switch web.Status(err) {
	case http.StatusUnauthorized:
		c.refusal = web.FailedLogin(&web.StatusError{Code: http.StatusUnauthorized, Message: "Keystone answered 401 to " + explainRefusal(c.credentials)})
		return nil, c.refusal
	case http.StatusNotFound:
		if c.credentials.TokenID != "" {
			err = &web.StatusError{Code: http.StatusUnauthorized, Message: "Keystone does not know the token: it has expired or was revoked, and a token cannot renew itself"}
		} else {
			err = fmt.Errorf("%w; check auth_url", err)
		}
	}
	if err != nil {
		return nil, web.FailedLogin(fmt.Errorf("cannot log in: %w", err))
	}
	c.token, c.answered = token, true
	c.keepToken(life, keystoneWrites)
	return token, nil
}

func (c *Client) requestToken(ctx context.Context) (token *Token, life time.Duration, err error) {
	scope, err := c.credentials.ToTokenV3ScopeMap()
	if err != nil {
		return nil, 0, err
	}
	body, err := c.credentials.ToTokenV3CreateMap(scope)
	if err != nil {
		return nil, 0, err
	}
	c.provider.SetToken("")
	reply, header, err := c.exchange(ctx, c.credentials.IdentityEndpoint, Request{Service: Identity, Method: http.MethodPost, Path: "auth/tokens", Body: body})
	if err != nil {
		return nil, 0, err
	}
	token, id := &Token{}, header.Get("X-Subject-Token")
	c.Run.AddSecret(id)
	if json.Unmarshal([]byte(reply.Get("token").Raw), token) != nil || id == "" {
		return nil, 0, fmt.Errorf("the reply of %s holds no token; check auth_url", c.credentials.IdentityEndpoint)
	}
	c.provider.SetToken(id)
	return token, reply.Get("token.expires_at").Time().Sub(reply.Get("token.issued_at").Time()), nil
}

func (t *Token) scope() string {
	switch {
	case t.System != nil:
		return "the system"
	case t.Project.ID != "":
		return fmt.Sprintf("the project %q", t.Project.Name)
	case t.Domain.ID != "":
		return fmt.Sprintf("the domain %q", t.Domain.Name)
	}
	return ""
}

// explainForbidden gives the likely cause of a 403, whose own text is the same for every cause.
func (t *Token) explainForbidden(service Service) string {
	roles := lists.Map(t.Roles, func(role tokens.Role) string { return role.Name })
	slices.Sort(roles)
	switch {
	case service == Compute && t.Project.ID == "":
		return fmt.Sprintf("The token is scoped to %s, and nova wants project scope when it enforces scope; give project_name in place of system_scope",
			cmp.Or(t.scope(), "nothing"))
	case !slices.Contains(roles, "admin"):
		return fmt.Sprintf("The user %q likely needs the role admin on %s, and has: %s",
			t.User.Name, cmp.Or(t.scope(), "a project"), cmp.Or(strings.Join(roles, ", "), "no role"))
	}
	return fmt.Sprintf("The user %q has the role admin on %s, so the policy may want another scope", t.User.Name, t.scope())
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
