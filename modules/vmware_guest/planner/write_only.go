package planner

import (
	"slices"

	"settle/pkg/vsphere/vm/change"
)

// SendsUnshown reports whether one of the writes sends a value that vSphere never gives back, such as a vApp password.
func SendsUnshown(writes ...change.Write) bool {
	return slices.ContainsFunc(change.Removed(writes), change.IsNotShown)
}

// addSecondSending shows that such a value follows the clone once more. Nothing tells whether the clone took it.
func (p *Plan) addSecondSending() {
	if SendsUnshown(p.Writes...) && !p.Plans(change.OpReconfig) {
		p.add(change.Set{Writes: []change.Write{{Op: change.OpReconfig}}})
	}
}
