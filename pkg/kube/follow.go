package kube

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"strconv"
	"time"

	"settle/pkg/runlog"
	"settle/pkg/web"
)

// watchSeconds is when the server ends a watch. A connection that is silent for much longer is dead.
const watchSeconds = 120

// UpdateKind says what an Update holds.
type UpdateKind int

// The kinds of update.
const (
	// Listed replaces all that was known with Items. Changes may have been missed before it.
	Listed UpdateKind = iota
	// Changed is an Object that is new or was modified.
	Changed
	// Deleted is the last state of an Object that is gone.
	Deleted
	// Interrupted is a fault, in Err, after which Follow tries again.
	Interrupted
	// Resumed says that the server answers again after an interruption.
	Resumed
)

// Update is one piece of news from Follow.
type Update struct {
	Kind   UpdateKind
	Items  []Object
	Object Object
	Err    error
}

// Follow reports a query's objects to handle until ctx ends or waiting cannot help, and returns why.
// It watches from the resourceVersion since, or with "" lists first. It resumes a broken watch where it
// stopped, and lists again when that point has expired.
func (c *Client) Follow(ctx context.Context, query Query, since string, handle func(Update)) error {
	f := &follower{client: c, query: query, version: since, handle: handle}
	var outage Outage
	for {
		err := f.listAndWatch(ctx)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err == nil:
		case web.Status(err) == http.StatusGone:
			f.version = ""
		case outage.Curable(err):
			f.interrupted = true
			runlog.From(ctx).Info("watch interrupted", "resource", query.Plural, "error", err)
			handle(Update{Kind: Interrupted, Err: err})
		default:
			return err
		}
		if err := f.backoff.SleepAfter(ctx, err); err != nil {
			return err
		}
	}
}

type follower struct {
	client      *Client
	query       Query
	handle      func(Update)
	version     string
	backoff     web.Backoff
	interrupted bool
}

func (f *follower) listAndWatch(ctx context.Context) error {
	if f.version == "" {
		items, version, err := List(ctx, f.client, f.query, Whole)
		if err != nil {
			return err
		}
		f.version = version
		f.handle(Update{Kind: Listed, Items: items})
	}
	ctx, cancel := context.WithTimeout(ctx, watchSeconds*time.Second+web.RequestTimeout)
	defer cancel()
	r := f.query.request()
	r.Query.Set("watch", "true")
	r.Query.Set("resourceVersion", f.version)
	r.Query.Set("allowWatchBookmarks", "true")
	r.Query.Set("timeoutSeconds", strconv.Itoa(watchSeconds))
	unanswered := time.AfterFunc(web.RequestTimeout, cancel)
	stream, err := f.client.Stream(web.WithReplyLimit(ctx, math.MaxInt64), r)
	unanswered.Stop()
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()
	if f.interrupted {
		f.interrupted = false
		f.handle(Update{Kind: Resumed})
	}
	return f.relay(newItemDecoder(stream))
}

func (f *follower) relay(stream *itemDecoder) error {
	for {
		var event struct {
			Type   string
			Object json.RawMessage
		}
		if err := stream.Decode(&event); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return web.Explain(err)
		}
		object := f.client.parse(event.Object)
		if event.Type == "ERROR" {
			return ReplyError(int(object.Get("code").Int()), nil, object.Result)
		}
		f.version, f.backoff = object.ResourceVersion(), web.Backoff{}
		switch event.Type {
		case "ADDED", "MODIFIED":
			f.handle(Update{Kind: Changed, Object: object})
		case "DELETED":
			f.handle(Update{Kind: Deleted, Object: object})
		}
	}
}
