package vsphere_test

import (
	"testing"

	"settle/pkg/vsphere"
)

func TestAPIVersionsCompareByNumber(t *testing.T) {
	for version, want := range map[vsphere.APIVersion]bool{
		"6.5": true, "7.0.3.2": true, "8.0": true, "8.0.1.9": true, "8.0.2": false, "8.0.2.0": false, "8.0.10.0": false, "10.0": false, "": false,
	} {
		if got := version.Before("8.0.2.0"); got != want {
			t.Errorf("%q before 8.0.2.0: got %v", version, got)
		}
	}
}
