package pvc

// Subject names the claim in warnings and in the log.
func (o *Options) Subject() string { return o.Namespace + "/" + o.Name }
