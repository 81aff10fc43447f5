package novaservicewait

import "testing"

func TestBinariesThatNovaCanList(t *testing.T) {
	for binary, listable := range map[string]bool{
		"nova-compute": true, "nova-conductor": true, "nova-consoleauth": true, "nova-vendor-agent": true,
		"cinder-volume": false, "neutron-l3-agent": false, "nova-api": false, "nova-novncproxy": false,
		"nova_compute": false, "nova-comptue": false, "Nova-Compute": false, "nova-compute-ironic": false, "": false,
	} {
		t.Run(binary, func(t *testing.T) {
			if err := checkBinary(binary); (err == nil) != listable {
				t.Errorf("got %v", err)
			}
		})
	}
}
