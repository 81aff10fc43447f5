package openstack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/tidwall/gjson"

	"settle/pkg/clock"
	"settle/pkg/web"
)

// TryPassword reports whether Keystone takes a user's password. A refusal counts towards that user's lock-out, and
// looks the same for a user who is locked or disabled.
//
// The login is apart from the client's own, so no worker keeps it. Its token has no scope, and is revoked at once.
// After Login, several tries may run at once, while the client does nothing else.
func (c *Client) TryPassword(ctx context.Context, userID, password string) (works bool, err error) {
	loggedInWithIt := c.token != nil && !c.tokenIsKept && c.token.User.ID == userID && c.credentials.Password == password
	if loggedInWithIt {
		return true, nil
	}
	var header http.Header
	var refusal gophercloud.ErrUnexpectedResponseCode
	err = web.RetryRead(ctx, TryWasNotCounted, func() (err error) {
		header, err = c.callTokens(ctx, http.MethodPost, nil, map[string]any{"auth": map[string]any{
			"identity": map[string]any{
				"methods": []string{"password"}, "password": map[string]any{"user": map[string]string{"id": userID, "password": password}},
			},
			"scope": "unscoped",
		}})
		if errors.As(err, &refusal) && refusal.Actual == http.StatusUnauthorized {
			return nil
		}
		return explain(Identity, c.credentials.IdentityEndpoint, err)
	})
	token := header.Get("X-Subject-Token")
	switch {
	case err != nil:
		return false, err
	case refusal.Actual == http.StatusUnauthorized:
		return judgeRefusal(refusal)
	case token == "":
		return false, fmt.Errorf("the reply of %s holds no token", c.credentials.IdentityEndpoint)
	}
	c.Run.AddSecret(token)
	if err := c.revoke(ctx, token); err != nil {
		c.Run.Warn("The token from trying the password of the user %s could not be revoked, and stays valid until it expires: %v", userID, err)
	}
	return true, nil
}

// TryWasNotCounted reports whether a failed try of a password may be sent again. One whose reply was lost may have
// counted towards a lock-out.
func TryWasNotCounted(err error) bool {
	return web.Transient(err) && (web.NotApplied(err) || web.Status(err) == http.StatusServiceUnavailable)
}

// judgeRefusal reads a 401, which does not always speak against the password.
func judgeRefusal(refusal gophercloud.ErrUnexpectedResponseCode) (works bool, err error) {
	fault := gjson.GetBytes(refusal.Body, "error")
	switch {
	case refusal.ResponseHeader.Get("Openstack-Auth-Receipt") != "":
		// The password was right, and Keystone asks for a second factor.
		return true, nil
	case !fault.IsObject():
		return false, errors.New("something before Keystone answered 401 to the login")
	case strings.Contains(fault.Get("message").Str, "unsupported method"):
		return false, errors.New("Keystone takes no logins by password")
	}
	return false, nil
}

// revoke has the token end itself, which needs no role. It does so even if the run was cancelled.
func (c *Client) revoke(ctx context.Context, token string) error {
	ctx, cancel := clock.Cleanup(ctx)
	defer cancel()
	err := c.retryRead(ctx, func() error {
		_, err := c.callTokens(ctx, http.MethodDelete, map[string]string{"X-Auth-Token": token, "X-Subject-Token": token}, nil)
		return explain(Identity, c.credentials.IdentityEndpoint, err)
	})
	if web.HasStatus(err, http.StatusUnauthorized, http.StatusNotFound) {
		// An earlier try, whose reply was lost, has revoked it.
		return nil
	}
	return err
}

// callTokens uses the client's connections, and not its token.
func (c *Client) callTokens(ctx context.Context, method string, headers map[string]string, body any) (http.Header, error) {
	provider := &gophercloud.ProviderClient{HTTPClient: c.provider.HTTPClient, UserAgent: c.provider.UserAgent}
	response, err := provider.Request(ctx, method, c.credentials.IdentityEndpoint+"auth/tokens", &gophercloud.RequestOpts{
		JSONBody: body, MoreHeaders: headers, KeepResponseBody: true, OkCodes: []int{http.StatusOK, http.StatusCreated, http.StatusNoContent},
	})
	if err != nil {
		return nil, err
	}
	// The token is in the header, so it can be revoked whatever becomes of the body. Reading that frees the connection.
	_, _ = io.Copy(io.Discard, response.Body)
	_ = response.Body.Close()
	return response.Header, nil
}
