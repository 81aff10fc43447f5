package watch

import (
	"context"
	"time"

	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/web"
)

// OrPoll is the Follower for a wait whose user may lack the right to watch. It then lists once in each interval.
func OrPoll(client *kube.Client, interval time.Duration) Follower { return poller{client, interval} }

type poller struct {
	client   *kube.Client
	interval time.Duration
}

func (p poller) Follow(ctx context.Context, query kube.Query, since string, handle func(kube.Update)) error {
	if err := p.client.Follow(ctx, query, since, handle); !kube.IsForbidden(err) {
		return err
	}
	var outage kube.Outage
	for {
		items, _, err := kube.List(ctx, p.client, query, kube.Whole)
		switch {
		case err == nil:
			handle(kube.Update{Kind: kube.Listed, Items: items})
		case !outage.Curable(err):
			return err
		}
		if err := clock.Sleep(ctx, max(p.interval, web.RetryAfter(err))); err != nil {
			return err
		}
	}
}
