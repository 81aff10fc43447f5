package rookosdrestart

import "testing"

func TestKnowsFence(t *testing.T) {
	for version, want := range map[string]bool{
		"v1.18.8": false, "v1.18.9": true, "v1.18.11-4.g1a2b3c": true, "v1.19.0": true, "v1.9.13": false, "0.0.0": false, "master": false, "": false,
	} {
		if got := knowsFence(version); got != want {
			t.Errorf("%q: %t", version, got)
		}
	}
}
