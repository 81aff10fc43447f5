package restart

import "settle/pkg/phrase"

// Subject adds the nodes, since every host of a play may restart its own OSDs of the same cluster.
func (o *Options) Subject() string {
	if len(o.Nodes) == 0 {
		return o.Target.Subject()
	}
	return o.Target.Subject() + ", node " + phrase.Abridge(o.Nodes, ", ", 3)
}
