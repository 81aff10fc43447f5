package ceph

import (
	"context"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"settle/pkg/lists"
)

// Monitors lists the names in the monitor map, whether or not they are in the quorum.
func (c *Client) Monitors(ctx context.Context) ([]string, error) {
	dump, err := c.identified(ctx, "mon", "dump")
	return lists.Map(dump.Get("mons.#.name").Array(), gjson.Result.String), err
}

// MonitorsOKToStop asks whether the others would keep a quorum. Ceph says yes if any name is not among Monitors.
func (c *Client) MonitorsOKToStop(ctx context.Context, names []string) (bool, error) {
	_, err := c.call(ctx, append([]string{"mon", "ok-to-stop"}, names...)...)
	if exitCode(err) == exitBusy {
		return false, nil
	}
	return err == nil, err
}

// DownOutInterval is for how long the monitors let an OSD be down before they mark it out. With 0 they never do.
func (c *Client) DownOutInterval(ctx context.Context) (time.Duration, error) {
	answer, err := c.call(ctx, "config", "get", "mon", "mon_osd_down_out_interval")
	if err != nil {
		return 0, err
	}
	seconds, err := strconv.ParseInt(answer.String(), 10, 32)
	if err != nil {
		return 0, unreadable("config get")
	}
	return time.Duration(seconds) * time.Second, nil
}
