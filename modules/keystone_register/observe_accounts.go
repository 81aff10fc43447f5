package keystoneregister

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"settle/modules/keystone_register/identity"
	"settle/pkg/openstack"
)

// directory is what Keystone holds of the wanted accounts.
type directory struct {
	// records has a zero record for what does not exist.
	records map[ref]identity.Record
	granted map[grant]bool
	// passwords holds the answers for those that were tried.
	passwords map[ref]passwordState
	// unknown holds each ref and grant whose look-up failed.
	unknown map[fmt.Stringer]bool
}

func newDirectory() directory {
	return directory{
		records: map[ref]identity.Record{{kind: "system"}: {ID: "all"}}, granted: map[grant]bool{},
		passwords: map[ref]passwordState{}, unknown: map[fmt.Stringer]bool{},
	}
}

func (d directory) has(name ref) bool { return d.records[name].ID != "" }

// disabledAround gives the user's domain or project that is disabled, or else the zero ref.
func (d directory) disabledAround(user wantedUser) ref {
	for _, name := range append([]ref{domainRef(user.domain)}, user.projects...) {
		if d.records[name].Disabled {
			return name
		}
	}
	return ref{}
}

// observeAccounts looks each name up once, by filter. It records the look-ups that fail.
func (j *job) observeAccounts(ctx context.Context, want accounts) directory {
	o := observer{job: j, seen: newDirectory()}
	for _, name := range slices.Concat(want.domains, want.roles) {
		o.lookUp(ctx, name)
	}
	for _, user := range want.users {
		o.lookUp(ctx, user.ref)
		for _, project := range user.projects {
			o.lookUp(ctx, project)
		}
	}
	for _, wanted := range want.grants {
		o.lookUp(ctx, wanted.role)
		o.lookUp(ctx, wanted.scope)
		o.lookUp(ctx, wanted.user)
		o.lookUpGrant(ctx, o.seen.locate(wanted.grant, want))
	}
	return o.seen
}

// locate looks for the user of a grant on a domain in that domain too, as heat's domain admin needs.
func (d directory) locate(g grant, want accounts) grant {
	if g.scope.kind == "domain" && !d.has(g.user) && !d.unknown[g.user] && want.user(g.user) == nil {
		g.user.domain = g.scope.name
	}
	return g
}

type observer struct {
	*job
	seen directory
}

func (o observer) lookUp(ctx context.Context, name ref) {
	if _, known := o.seen.records[name]; known || o.stopped(ctx) {
		return
	}
	o.seen.records[name] = identity.Record{}
	domain := domainRef(name.domain)
	if name.domain != "" {
		o.lookUp(ctx, domain)
		if !o.seen.has(domain) {
			o.seen.unknown[name] = o.seen.unknown[domain]
			return
		}
	}
	found, err := o.find(ctx, name, o.seen.records[domain].ID)
	if err != nil {
		o.seen.unknown[name] = true
		o.failLookup(name.String(), err)
		return
	}
	o.seen.records[name] = found
}

func (o observer) find(ctx context.Context, name ref, domainID string) (identity.Record, error) {
	text := string(name.name)
	if home := o.token.User.Domain; name.kind == "domain" && (text == home.ID || text == home.Name) {
		return identity.Record{ID: home.ID}, nil
	}
	found, err := o.FindNamed(ctx, name.kind, text, domainID)
	looksLikeID := len(text) >= 32 && strings.Trim(text, "0123456789abcdef") == ""
	if err == nil && found.ID == "" && (looksLikeID || name.kind == "domain") {
		return o.Get(ctx, name.kind, text)
	}
	return found, err
}

func (o observer) lookUpGrant(ctx context.Context, g grant) {
	o.lookUp(ctx, g.user)
	if o.stopped(ctx) || !o.seen.has(g.user) || !o.seen.has(g.role) || !o.seen.has(g.scope) {
		return
	}
	granted, err := o.Exists(ctx, o.seen.grantRequest(g))
	o.seen.granted[g] = granted
	if err != nil {
		o.seen.unknown[g] = true
		o.failLookup(g.String(), err)
	}
}

func (d directory) grantRequest(g grant) openstack.Request {
	scope := []string{g.scope.kind + "s", d.records[g.scope].ID}
	if g.scope.kind == "system" {
		scope = []string{"system"}
	}
	return identity.At(append(scope, "users", d.records[g.user].ID, "roles", d.records[g.role].ID)...)
}
