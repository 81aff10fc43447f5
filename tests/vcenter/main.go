// Command vcenter runs the lifecycle of vmware_guest on the vCenter that the VMWARE_ variables name, in one folder
// that it makes and removes. It is no Go test, so that `go test ./...` can never reach a real server.
// docs/contributing/simulator.md lists the variables.
package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/vmware/govmomi/session"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/soap"

	"settle/tests/lab"
	"settle/tests/vmlife"
)

func main() {
	lab.Run(func(t lab.T) {
		site := siteFromEnvironment(t)
		site.Client = login(t)
		about := site.Client.ServiceContent.About
		fmt.Printf("%s, API %s\n", about.FullName, about.ApiVersion)
		steps := site.Possible(vmlife.Steps())
		folder := makeFolder(t, site, steps)
		for _, step := range steps {
			fmt.Printf("%-40s", step.Name)
			start := time.Now()
			site.Take(t, step)
			fmt.Printf("ok, %.1f s\n", time.Since(start).Seconds())
		}
		lab.Must(t, folder.remove())
		fmt.Printf("%d steps passed. %d were left out, for want of VMWARE_TEST_NETWORK or VMWARE_TEST_TEMPLATE.\n", len(steps), len(vmlife.Steps())-len(steps))
	})
}

// setting is a variable without the spaces around it.
func setting(name string) string {
	return strings.TrimSpace(os.Getenv(name))
}

func siteFromEnvironment(t lab.T) vmlife.Site {
	missing := slices.DeleteFunc(strings.Fields("VMWARE_HOST VMWARE_USER VMWARE_PASSWORD VMWARE_TEST_FOLDER VMWARE_TEST_CLUSTER VMWARE_TEST_DATASTORE"),
		func(name string) bool { return setting(name) != "" })
	if len(missing) > 0 {
		t.Fatalf("Set %s; docs/contributing/simulator.md says how. Nothing was done.", strings.Join(missing, ", "))
	}
	// The module reads the rest of its connection from the environment itself.
	connection := lab.Args{}
	if authorities := setting("VMWARE_TEST_CA_CERT"); authorities != "" {
		connection["ca_cert"] = authorities
	}
	return vmlife.Site{
		Connection: connection, Folder: path.Join("/", setting("VMWARE_TEST_FOLDER")),
		Compute: lab.Args{"cluster": setting("VMWARE_TEST_CLUSTER")}, Datastore: setting("VMWARE_TEST_DATASTORE"),
		Network: setting("VMWARE_TEST_NETWORK"), Template: setting("VMWARE_TEST_TEMPLATE"),
	}
}

// login opens the session that checks the module's work and cleans up.
func login(t lab.T) *vim25.Client {
	ctx := context.Background()
	server, err := soap.ParseURL(setting("VMWARE_HOST"))
	lab.Must(t, err)
	address := &url.URL{Scheme: "https", Host: net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), setting("VMWARE_PORT"), "443")), Path: vim25.Path}
	insecure := slices.Contains(strings.Fields("false f no n off 0"), strings.ToLower(setting("VMWARE_VALIDATE_CERTS")))
	transport := soap.NewClient(address, insecure)
	transport.DefaultTransport().Proxy = nil
	if proxy := setting("VMWARE_PROXY_HOST"); proxy != "" {
		transport.DefaultTransport().Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: net.JoinHostPort(proxy, cmp.Or(setting("VMWARE_PROXY_PORT"), "80"))})
	}
	if authorities := setting("VMWARE_TEST_CA_CERT"); authorities != "" {
		lab.Must(t, transport.SetRootCAs(authorities))
	}
	client, err := vim25.NewClient(ctx, transport)
	lab.Must(t, err)
	// A guest's customization can outlast an idle session.
	client.RoundTripper = session.KeepAlive(client.RoundTripper, 5*time.Minute)
	sessions := session.NewManager(client)
	lab.Must(t, sessions.Login(ctx, url.UserPassword(setting("VMWARE_USER"), os.Getenv("VMWARE_PASSWORD"))))
	t.Cleanup(func() { _ = sessions.Logout(ctx) })
	return client
}
