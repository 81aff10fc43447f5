package vsphere_test

import (
	"testing"

	"settle/tests/lab/vspherelab"
)

// recorded is the recorded vCenter. The test is skipped without SETTLE_RECORDINGS.
func recorded(t *testing.T) *site {
	t.Parallel()
	server := vspherelab.StartRecorded(t)
	return &site{server, t, server.Args()}
}

func TestRecordingIsServed(t *testing.T) {
	s := recorded(t)
	s.expect(s.info(`name: test-snap, datacenter: `+vspherelab.RecordedDatacenter), `instance.moid: vm-1003`)
}
