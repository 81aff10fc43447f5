package info

// Subject adds the node, since every host of a play asks the gate of the same cluster.
func (o *Options) Subject() string {
	if o.StopNode == nil {
		return o.Target.Subject()
	}
	return o.Target.Subject() + ", node " + *o.StopNode
}
