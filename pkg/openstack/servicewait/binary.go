package servicewait

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/ansible"
)

var (
	listedBinaries  = []string{"nova-compute", "nova-conductor", "nova-scheduler"}
	retiredBinaries = []string{"nova-cells", "nova-cert", "nova-console", "nova-consoleauth", "nova-network"}
	// unlistedBinaries send no heartbeats, and nova leaves them out of its list.
	unlistedBinaries = []string{
		"nova-api", "nova-api-metadata", "nova-api-os-compute", "nova-metadata", "nova-osapi_compute",
		"nova-novncproxy", "nova-serialproxy", "nova-spicehtml5proxy",
	}
)

// checkBinary refuses a service that no wait could find. An unknown nova-* one may be a vendor's.
func checkBinary(binary string) error {
	switch {
	case binary == "":
		return errors.New("binary is empty")
	case slices.Contains(listedBinaries, binary), slices.Contains(retiredBinaries, binary):
		return nil
	case !strings.HasPrefix(binary, "nova-"), slices.Contains(unlistedBinaries, binary), binary == "nova-compute-ironic",
		ansible.Misspelt(binary, listedBinaries) != "":
		return fmt.Errorf("nova cannot list the binary %q; it lists only its own services %s", binary, strings.Join(listedBinaries, ", "))
	}
	return nil
}
