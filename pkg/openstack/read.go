package openstack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/web"
)

// Read makes a request that changes nothing. Outside a wait, it outlasts a short outage.
func (c *Client) Read(ctx context.Context, request Request) (reply gjson.Result, err error) {
	request.Method = http.MethodGet
	err = c.retryRead(ctx, func() (err error) {
		reply, err = c.do(ctx, request)
		return err
	})
	return reply, err
}

func (c *Client) retryRead(ctx context.Context, try func() error) error {
	if c.inWait {
		return try()
	}
	return web.RetryRead(ctx, web.Transient, try)
}

// Exists reports whether there is something at a request's path.
func (c *Client) Exists(ctx context.Context, request Request) (bool, error) {
	_, err := c.Read(ctx, request)
	if NotFound(err) {
		return false, nil
	}
	return err == nil, err
}

// Text copies a field, so that keeping it does not keep the whole reply in memory.
func Text(record gjson.Result, path string) string { return strings.Clone(record.Get(path).String()) }

// Paging is how a list goes on after a page. No link's address is used, since a service behind a balancer often links
// to its own inner one.
type Paging int

const (
	// OnePage is for a list that has no pages.
	OnePage Paging = iota
	// ByMarker goes on after the id of the last record, while a page links to a next one.
	ByMarker
	// ByMarkerUntilEmpty is for a list whose page with no link may not be the last.
	ByMarkerUntilEmpty
	// ByOffset goes on after the count of the records so far, until a page is empty or repeated.
	ByOffset
	// ByLink takes the query of the link. Keystone links to a next page even for kinds that it cannot page. Some releases
	// then refuse the link's marker, and others ignore it and repeat the first page. Both give ErrTruncated.
	ByLink
)

// ErrTruncated ends a list of which only a part could be read.
var ErrTruncated = errors.New("Keystone cut the list short, even with filters; raise its list_limit")

// List is a collection that a service may send in pages.
type List struct {
	// Request has the path without its query.
	Request
	Query url.Values
	// Key holds the records in a reply, and ID is a record's field that holds its id, if that is not "id".
	Key, ID string
	Paging  Paging
}

// List hands visit every record, one page at a time, until visit returns false.
func (c *Client) List(ctx context.Context, list List, visit func(gjson.Result) bool) error {
	const mostStepsBack = 5
	var ids []string
	query, stepsBack := list.queryAfter(nil), 0
	for first := true; ; first = false {
		request := list.Request
		request.Path = strings.TrimSuffix(request.Path+"?"+query, "?")
		page, err := c.Read(ctx, request)
		records, known := page.Get(list.Key), len(ids)
		switch refused := !first && web.Status(err) == http.StatusBadRequest; {
		case refused && list.Paging == ByLink:
			return ErrTruncated
		case refused && list.Paging != ByOffset && known > 0 && stepsBack < mostStepsBack:
			// The last record of the page before was deleted meanwhile, so go on from the one before it.
			ids, stepsBack = ids[:known-1], stepsBack+1
			query = list.queryAfter(ids)
			continue
		case err != nil:
			return err
		case !records.IsArray() && list.Paging == ByLink:
			return fmt.Errorf("Keystone's reply has no list of %s", list.Key)
		case !records.IsArray():
			return fmt.Errorf("the reply from the %s endpoint has no list of %s; check its URL in the catalog", list.Service.Type, list.Key)
		}
		for record := range records.Values() {
			if !visit(record) {
				return nil
			}
			if list.Paging != OnePage {
				ids = append(ids, Text(record, cmp.Or(list.ID, "id")))
			}
		}
		stuck := !first && (len(ids) == known || slices.Contains(ids[:known], ids[len(ids)-1]))
		if query, err = list.next(page, ids, stuck); query == "" {
			return err
		}
	}
}

// next is the query of the page after this one, or "" if the list ends. stuck says that this page brought it no further.
func (l List) next(page gjson.Result, ids []string, stuck bool) (query string, err error) {
	switch {
	case l.Paging == ByLink:
		_, query, _ = strings.Cut(page.Get("links.next").Str, "?")
		if query == "" && page.Get("truncated").Bool() || query != "" && stuck {
			return "", ErrTruncated
		}
		return query, nil
	case l.Paging == OnePage, !page.Get(l.Key + ".0").Exists(), l.Paging == ByOffset && stuck,
		l.Paging == ByMarker && !page.Get(l.Key+`_links.#(rel=="next")`).Exists():
		return "", nil
	case stuck:
		return "", fmt.Errorf("%s sends the same page of %s again and again", l.Service.Name, l.Key)
	}
	return l.queryAfter(ids), nil
}

func (l List) queryAfter(ids []string) string {
	query := url.Values{}
	maps.Copy(query, l.Query)
	if l.Paging == ByOffset {
		query.Set("offset", strconv.Itoa(len(ids)))
	} else if len(ids) > 0 {
		query.Set("marker", ids[len(ids)-1])
	}
	return query.Encode()
}

// All reads a whole list. With an error, it returns what it has got.
func All[T any](ctx context.Context, cloud *Client, list List, parse func(gjson.Result) T) (all []T, err error) {
	err = cloud.List(ctx, list, func(record gjson.Result) bool {
		all = append(all, parse(record))
		return true
	})
	return all, err
}
