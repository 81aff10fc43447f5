package cephlab

import (
	"fmt"

	"settle/tests/lab"
)

const settings = `[global]
fsid = %[1]s
mon host = [v2:127.0.0.1:%[2]d]
public addr = 127.0.0.1
cluster addr = 127.0.0.1
ms bind msgr1 = false
ms bind port min = %[3]d
ms bind port max = %[4]d
ms async op threads = 1
auth cluster required = none
auth service required = none
auth client required = none
auth allow insecure global id reclaim = false
keyring = /dev/null
run dir = %[5]s
crash dir = %[5]s
admin socket =
pid file =
log file = /dev/null
mon cluster log file = %[5]s/cluster.log
mon data = %[5]s/mon.$id
mgr data = %[5]s
osd data = %[5]s/osd.$id
osd objectstore = memstore
memstore device bytes = 268435456
# A memstore is saved only by a full shutdown.
osd fast shutdown = false
osd crush initial weight = 1
osd op num shards = 1
osd op num threads per shard = 1
osd pool default pg autoscale mode = off
mon allow pool size one = true
mon allow pool delete = true
mon data avail warn = 1
mon data avail crit = 0
mgr initial modules =
`

const quickTimers = `mgr stats period = 1
mgr tick period = 1
paxos propose interval = 0.1
`

func (c *Cluster) config(port int, options Options) string {
	text := fmt.Sprintf(settings, c.fsid, port, port+1, port+lab.PortCount-1, c.dir)
	if options.Quick {
		text += quickTimers
	}
	return text
}
