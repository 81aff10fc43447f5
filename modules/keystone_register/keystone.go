package keystoneregister

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/openstack"
	"settle/pkg/web"
)

// record is any of Keystone's entities, with the fields that the plans compare.
type record struct {
	ID, Name, Type, Description       string
	ServiceID, Interface, Region, URL string
	DefaultProjectID                  string
	Disabled                          bool
}

func parseRecord(entity gjson.Result) record {
	text := func(key string) string { return entity.Get(key).String() }
	return record{
		ID: text("id"), Name: text("name"), Type: text("type"), Description: text("description"),
		ServiceID: text("service_id"), Interface: text("interface"), Region: text("region_id"), URL: text("url"),
		DefaultProjectID: text("default_project_id"), Disabled: entity.Get("enabled").Type == gjson.False,
	}
}

func byID(a, b record) int { return strings.Compare(a.ID, b.ID) }

func allDisabled(records []record) bool {
	return !slices.ContainsFunc(records, func(r record) bool { return !r.Disabled })
}

// filter keeps the records that match, and leaves its argument alone.
func filter(records []record, keep func(record) bool) []record {
	return slices.DeleteFunc(slices.Clone(records), func(r record) bool { return !keep(r) })
}

// keystone is the Identity API, in terms of kinds such as "user".
type keystone struct{ client *openstack.Client }

// pathOf joins a URL's path from names and ids.
func pathOf(parts ...string) string {
	escaped := make([]string, len(parts))
	for i, part := range parts {
		escaped[i] = url.PathEscape(part)
	}
	return strings.Join(escaped, "/")
}

// call retries only what is safe to send again: a read, or a write that certainly had no effect.
func (k keystone) call(ctx context.Context, method, path string, body any) (reply gjson.Result, err error) {
	send := func() (err error) {
		reply, err = k.client.Do(ctx, openstack.Request{Service: openstack.Identity, Method: method, Path: path, Body: body})
		return err
	}
	if method == http.MethodGet {
		err = web.RetryRead(ctx, web.Transient, send)
	} else {
		err = web.ResendWrite(ctx, func(err error) bool { return web.Transient(err) && web.NotApplied(err) }, send)
	}
	return reply, err
}

var errTruncated = errors.New("Keystone cut the list short, even with filters; raise its list_limit")

// list reads every page of a query, and sorts it by id. With errTruncated, it returns what it got.
// Keystone links to a next page even for kinds that it cannot page. Some releases then refuse the link's
// marker, and others ignore it and repeat the first page.
func (k keystone) list(ctx context.Context, kind string, query url.Values) ([]record, error) {
	var records []record
	page := query.Encode()
	for first := true; ; first = false {
		reply, err := k.call(ctx, http.MethodGet, kind+"s?"+page, nil)
		if !first && web.Status(err) == http.StatusBadRequest {
			return records, errTruncated
		}
		if err != nil {
			return nil, err
		}
		entities := reply.Get(kind + "s")
		if !entities.IsArray() {
			return nil, fmt.Errorf("Keystone's reply has no list of %ss", kind)
		}
		known := len(records)
		for entity := range entities.Values() {
			records = append(records, parseRecord(entity))
		}
		slices.SortFunc(records, byID)
		records = slices.CompactFunc(records, func(a, b record) bool { return a.ID == b.ID })
		// Only the link's query is used. Its host is often one that a proxy hides.
		_, page, _ = strings.Cut(reply.Get("links.next").Str, "?")
		switch {
		case page == "" && !reply.Get("truncated").Bool():
			return records, nil
		case page == "", !first && len(records) == known:
			return records, errTruncated
		}
	}
}

// get reads one record by id. Its ID is empty when there is none.
func (k keystone) get(ctx context.Context, kind, id string) (record, error) {
	reply, err := k.call(ctx, http.MethodGet, pathOf(kind+"s", id), nil)
	if web.Status(err) == http.StatusNotFound {
		return record{}, nil
	}
	return parseRecord(reply.Get(kind)), err
}

func (k keystone) exists(ctx context.Context, path string) (bool, error) {
	_, err := k.call(ctx, http.MethodGet, path, nil)
	if web.Status(err) == http.StatusNotFound {
		return false, nil
	}
	return err == nil, err
}
