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

// Read gives what matches now, as the update Listed. For a name it needs only the right to get that object.
// A kind that has gone, with its CustomResourceDefinition, has no objects.
func Read(ctx context.Context, client *kube.Client, query kube.Query) (update kube.Update, err error) {
	var named kube.Object
	if query.Name == "" || len(query.Fields) > 0 {
		update.Items, _, err = kube.List(ctx, client, query, kube.Whole)
	} else if named, err = ReadNamed(ctx, client, query); named.Exists() {
		update.Items = []kube.Object{named}
	}
	if kube.IsNotFound(err) {
		return update, nil
	}
	if kube.IsUnserved(err) {
		// A proxy that has lost the server answers the same.
		if isKubernetes, _ := client.Serves(ctx, kube.Pods.API); isKubernetes {
			return update, nil
		}
	}
	return update, err
}
