package servicewait

import "settle/pkg/phrase"

// Subject names the hosts in warnings and in the log.
func (o *Options) Subject() string { return phrase.Abridge(o.Hosts, ", ", 3) }
