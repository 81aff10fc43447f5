package watch

import (
	"context"
	"time"

	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/runlog"
	"settle/pkg/web"
)

// OrPoll is the Follower for any user and any kind. Where a list or a watch is refused, it reads each interval instead.
func OrPoll(client *kube.Client, interval time.Duration) Follower { return poller{client, interval} }

type poller struct {
	client   *kube.Client
	interval time.Duration
}

func (p poller) Follow(ctx context.Context, query kube.Query, since string, handle func(kube.Update)) error {
	err := p.client.Follow(ctx, query, since, handle)
	if ctx.Err() != nil || web.Status(err) == 0 {
		return err
	}
	runlog.From(ctx).Info("polling, since the watch is refused", "resource", query.Plural, "error", err)
	var outage kube.Outage
	for {
		update, err := Read(ctx, p.client, query)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err == nil:
			handle(update)
		case !outage.Curable(err):
			return err
		}
		if err := clock.Sleep(ctx, max(p.interval, web.RetryAfter(err))); err != nil {
			return err
		}
	}
}

// Read gives what matches now, as the update Listed. For a name alone it needs only the right to get that object.
func Read(ctx context.Context, client *kube.Client, query kube.Query) (update kube.Update, err error) {
	if query.Name == "" || query.Labels != "" || query.FieldSelector != "" || len(query.Fields) > 0 {
		update.Items, _, err = kube.List(ctx, client, query, kube.Whole)
		return update, err
	}
	object, err := client.Get(ctx, query.Ref)
	if object.Exists() {
		update.Items = []kube.Object{object}
	}
	return update, err
}
