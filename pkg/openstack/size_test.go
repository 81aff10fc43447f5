package openstack

import (
	"os"
	"strings"
	"testing"

	"settle/pkg/ansible"
)

func TestAHugeFileIsRefused(t *testing.T) {
	withTLS := func(connection Connection) setting { return clouds(labCloud).with("", connection) }
	for name, test := range map[string]struct {
		setting
		huge string
	}{
		"clouds.yaml":           {clouds(""), "clouds.yaml"},
		"secure.yaml":           {clouds(labCloud), "secure.yaml"},
		"clouds-public.yaml":    {edited("region_name: Near", "profile: p"), "clouds-public.yaml"},
		"OS_CLIENT_CONFIG_FILE": {clouds("").with("OS_CLIENT_CONFIG_FILE=disk.img", Connection{}), "disk.img"},
		"ca_cert":               {withTLS(Connection{CACert: "disk.img"}), "disk.img"},
		"a file in its folder":  {withTLS(Connection{CACert: "ca"}), "ca/disk.img"},
		"REQUESTS_CA_BUNDLE":    {clouds(labCloud).with("REQUESTS_CA_BUNDLE=disk.img", Connection{}), "disk.img"},
		"client_cert":           {withTLS(Connection{ClientCert: "disk.img"}), "disk.img"},
		"client_key":            {withTLS(Connection{ClientCert: "clouds.yaml", ClientKey: "disk.img"}), "disk.img"},
	} {
		t.Run(name, func(t *testing.T) {
			test.file(test.huge, "").arrange(t)
			if err := os.Truncate(test.huge, 16<<20+1); err != nil {
				t.Fatal(err)
			}
			client, err := NewClient(&test.connection, &ansible.Run{})
			if err == nil {
				_, err = client.transport.trust.load()
			}
			if err == nil || !strings.Contains(err.Error(), test.huge+" is larger than 16 MiB") {
				t.Fatalf("got %v", err)
			}
		})
	}
}
