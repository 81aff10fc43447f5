package rook

import "path"

// Subject names the cluster in warnings and in the log.
func (t Target) Subject() string { return path.Join(t.Namespace, t.Name) }
