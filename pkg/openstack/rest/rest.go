// Package rest reads lists from OpenStack's services and writes to them, for the modules that look after compute hosts.
package rest

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/ansible"
	"settle/pkg/openstack"
	"settle/pkg/web"
)

// Cloud is a client, and whether its reads are retried.
type Cloud struct {
	*openstack.Client
	retries bool
}

// Connect logs in. The reads of the Cloud that it returns outlast a short outage.
func Connect(ctx context.Context, run *ansible.Run, connection *openstack.Connection) (Cloud, error) {
	client, err := openstack.NewClient(connection, run)
	if err != nil {
		return Cloud{}, err
	}
	run.Step(ansible.OpConnect)
	err = web.RetryRead(ctx, web.Transient, func() error {
		_, err := client.Login(ctx)
		return err
	})
	return Cloud{Client: client, retries: true}, err
}

// InWait is the cloud for a wait's looks, which the wait itself repeats.
func (c Cloud) InWait() Cloud { return Cloud{Client: c.Client} }

// Get makes a request that only reads.
func (c Cloud) Get(ctx context.Context, request openstack.Request) (reply gjson.Result, err error) {
	request.Method = http.MethodGet
	if !c.retries {
		return c.Do(ctx, request)
	}
	err = web.RetryRead(ctx, web.Transient, func() (err error) {
		reply, err = c.Do(ctx, request)
		return err
	})
	return reply, err
}

// Send is the Do of a write. It repeats only a request that was certainly not acted on.
func (c Cloud) Send(ctx context.Context, request openstack.Request) error {
	return ansible.RefusedIfCertain(web.ResendWrite(ctx, web.TurnedAway, func() error {
		_, err := c.Do(ctx, request)
		return err
	}))
}

// Verified makes a write's Verify from a read that says whether the write has taken effect.
func Verified(tookEffect func(context.Context) (bool, error)) func(context.Context) (ansible.Effect, error) {
	return func(ctx context.Context) (ansible.Effect, error) {
		done, err := tookEffect(ctx)
		if done {
			return ansible.FullEffect, err
		}
		return ansible.NoEffect, err
	}
}

// Remove deletes a record through the ledger. If someone else deleted it first, that is a success with no change.
func (c Cloud) Remove(ctx context.Context, run *ansible.Run, op, target string, request openstack.Request, isGone func(context.Context) (bool, error)) error {
	request.Method = http.MethodDelete
	err := run.Apply(ctx, ansible.Write{
		Op: op, Target: target, Verify: Verified(isGone),
		Do: func(ctx context.Context) error { return c.Send(ctx, request) },
	})
	if NotFound(err) {
		return nil
	}
	return err
}

// NotFound reports whether the request was answered with 404.
func NotFound(err error) bool { return web.Status(err) == http.StatusNotFound }

// List is a collection that a service may send in pages.
type List struct {
	// Request has the path without its query.
	openstack.Request
	Query url.Values
	// Key holds the records in a reply.
	Key string
	// Marker is the field of a record after which the next page starts. It is empty for a list that has no pages.
	Marker string
	// UnreliableLinks says that a page with no link to the next may not be the last, so that only an empty one is.
	UnreliableLinks bool
}

// Each hands visit every record, one page at a time, until visit returns false.
// It builds the address of each page itself, since a service behind a balancer often links to its own inner address.
func (c Cloud) Each(ctx context.Context, list List, visit func(gjson.Result) bool) error {
	// markers holds one for each record so far, after the empty one of the first page.
	markers, stepsBack := []string{""}, 0
	for {
		marker := markers[len(markers)-1]
		reply, err := c.Get(ctx, list.page(marker))
		if marker != "" && web.Status(err) == http.StatusBadRequest && stepsBack < mostStepsBack {
			// The last record of the page before was deleted meanwhile, so go on from the one before it.
			markers, stepsBack = markers[:len(markers)-1], stepsBack+1
			continue
		}
		if err != nil {
			return err
		}
		records := reply.Get(list.Key)
		if !records.IsArray() {
			return fmt.Errorf("the reply from the %s endpoint has no list of %s; check its URL in the catalog", list.Service.Type, list.Key)
		}
		for record := range records.Values() {
			if !visit(record) {
				return nil
			}
			if list.Marker != "" {
				markers = append(markers, Text(record, list.Marker))
			}
		}
		if !list.continuesAfter(reply) {
			return nil
		}
		if markers[len(markers)-1] == marker {
			return fmt.Errorf("%s sends the same page of %s again and again", list.Service.Name, list.Key)
		}
	}
}

const mostStepsBack = 5

func (l List) page(marker string) openstack.Request {
	query := url.Values{}
	maps.Copy(query, l.Query)
	if marker != "" {
		query.Set("marker", marker)
	}
	request := l.Request
	if len(query) > 0 {
		request.Path += "?" + query.Encode()
	}
	return request
}

func (l List) continuesAfter(page gjson.Result) bool {
	return l.Marker != "" && page.Get(l.Key+".0").Exists() && (l.UnreliableLinks || page.Get(l.Key+`_links.#(rel=="next")`).Exists())
}

// All reads a whole list.
func All[T any](ctx context.Context, cloud Cloud, list List, parse func(gjson.Result) T) ([]T, error) {
	var all []T
	err := cloud.Each(ctx, list, func(record gjson.Result) bool {
		all = append(all, parse(record))
		return true
	})
	return all, err
}

// Text copies a field, so that keeping it does not keep the whole page in memory.
func Text(record gjson.Result, path string) string { return strings.Clone(record.Get(path).String()) }
