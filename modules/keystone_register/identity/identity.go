// Package identity reads Keystone's records, and words the requests that change them.
package identity

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/lists"
	"settle/pkg/openstack"
)

// Record is any of Keystone's entities, with the fields that the plans compare. The zero one does not exist.
type Record struct {
	ID, Name, Type, Description       string
	ServiceID, Interface, Region, URL string
	DefaultProjectID                  string
	Disabled                          bool
}

// Parse reads one entity of a reply.
func Parse(entity gjson.Result) Record {
	text := func(key string) string { return entity.Get(key).String() }
	return Record{
		ID: text("id"), Name: text("name"), Type: text("type"), Description: text("description"),
		ServiceID: text("service_id"), Interface: text("interface"), Region: text("region_id"), URL: text("url"),
		DefaultProjectID: text("default_project_id"), Disabled: entity.Get("enabled").Type == gjson.False,
	}
}

// Fields is a JSON object in a request or in the diff.
type Fields = map[string]any

// At is the request for a path, which it joins from names and ids.
func At(parts ...string) openstack.Request {
	return openstack.Identity.Request(strings.Join(lists.Map(parts, url.PathEscape), "/"))
}

// Keystone is the Identity API, in terms of kinds such as "user".
type Keystone struct{ *openstack.Client }

// list reads every page of a query. With openstack.ErrTruncated, it returns what it got.
func (k Keystone) list(ctx context.Context, kind string, query url.Values) ([]Record, error) {
	list := openstack.List{Request: At(kind + "s"), Query: query, Key: kind + "s", Paging: openstack.ByLink}
	records, err := openstack.All(ctx, k.Client, list, Parse)
	if err != nil && !errors.Is(err, openstack.ErrTruncated) {
		return nil, err
	}
	return onceEachByID(records), err
}

func onceEachByID(records []Record) []Record {
	slices.SortFunc(records, func(a, b Record) int { return strings.Compare(a.ID, b.ID) })
	return slices.CompactFunc(records, func(a, b Record) bool { return a.ID == b.ID })
}

// Get reads one record by id.
func (k Keystone) Get(ctx context.Context, kind, id string) (Record, error) {
	reply, err := k.Read(ctx, At(kind+"s", id))
	if openstack.NotFound(err) {
		return Record{}, nil
	}
	return Parse(reply.Get(kind)), err
}

// FindNamed takes a name in another letter case if Keystone does: on MySQL, creating ours beside it gives a 409.
func (k Keystone) FindNamed(ctx context.Context, kind, name, domainID string) (found Record, err error) {
	query := url.Values{"name": {name}}
	if domainID != "" {
		query.Set("domain_id", domainID)
	}
	records, err := k.list(ctx, kind, query)
	for _, candidate := range records {
		if candidate.Name == name {
			return candidate, nil
		}
		if strings.EqualFold(candidate.Name, name) {
			found = candidate
		}
	}
	return found, err
}

// Creation makes a record. exists reads whether there is such a one.
func Creation(kind string, fields Fields, exists func(context.Context) (bool, error)) *openstack.Change {
	change := &openstack.Change{Request: At(kind + "s"), Done: exists}
	change.Method, change.Body = http.MethodPost, Fields{kind: fields}
	return change
}

// Update changes some fields of a record. shows says whether a record has them, and is nil if none can.
func (k Keystone) Update(kind, id string, fields Fields, shows func(Record) bool) *openstack.Change {
	change := &openstack.Change{Request: At(kind+"s", id)}
	change.Method, change.Body = http.MethodPatch, Fields{kind: fields}
	if shows != nil {
		change.Done = func(ctx context.Context) (bool, error) {
			now, err := k.Get(ctx, kind, id)
			return now.ID != "" && shows(now), err
		}
	}
	return change
}
