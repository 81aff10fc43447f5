package vsphere_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"

	"settle/modules/vmware_guest"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func TestBadOptionsAreRefusedBeforeConnecting(t *testing.T) {
	s := vcenter(t)
	proxy := s.proxied()
	for options, phrase := range map[string]string{
		`name: null`:                                         "one of name, uuid, moid is required",
		`name: " "`:                                          "must not be empty",
		`uuid: 1234`:                                         "32 hex digits",
		`cluster: a, esxi_hostname: b`:                       "mutually exclusive",
		`hardware: {num_cpu: 2}`:                             "the nearest is num_cpus",
		`hardware: {version: new}`:                           "a number such as 19, or latest",
		`disk: [{size: 10}]`:                                 "a unit of kb, mb, gb or tb",
		`disk: [{size: -1gb}]`:                               "positive number",
		`disk: [{size_tb: 99999999999}]`:                     "too large",
		`disk: [{size: 1gb, size_mb: 100}]`:                  "1 GB and 100 MB",
		`disk: [{filename: a.vmdk}]`:                         "datastore path",
		`disk: [{size_gb: 1}, {size_gb: 1, unit_number: 2}]`: "disk[0] needs controller_type",
		`disk: [{controller_type: lsilogic, controller_number: 0, unit_number: 7}]`:    "controller's own",
		`disk: [&d {controller_type: sata, controller_number: 0, unit_number: 7}, *d]`: "both at sata0:7",
		`cdrom: [{type: iso, controller_number: 0, unit_number: 0}]`:                   "needs iso_path",
		`cdrom: [{controller_number: 0, unit_number: 2}]`:                              "0 to 1 for ide",
		`nvdimm: {state: absent}`:                   "needs label",
		`networks: [{ip: 192.0.2.1/24}]`:            "one of name, vlan",
		`networks: [{name: a, mac: 10982345678}]`:   "in quotes",
		`vapp_properties: [{value: a}]`:             "id is required",
		`advanced_settings: [{key: a}]`:             "value is required",
		`advanced_settings: [{key: a, value: [b]}]`: "a string, a number or a boolean",
	} {
		s.refuses("args", phrase, `name: web`, options)
	}
	if requests := proxy.Requests(); len(requests) > 0 {
		t.Errorf("%d requests were sent", len(requests))
	}
}

func TestConnection(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.refuses("connect", "cannot log in as "+vspherelab.User, `name: web, password: wrong-word`)
	s.refuses("connect", "certificate", `name: web, ca_cert: null`)
	s.run(`name: web, ca_cert: null, validate_certs: "no"`).Unchanged(t)
	s.run(`name: web, username: null, password: null, admin: ` + vspherelab.User + `, pwd: ` + vspherelab.Password).Unchanged(t)
	s.run(fmt.Sprintf(`name: web, port: null, hostname: "https://127.0.0.1:%s/sdk"`, s.connection["port"])).Unchanged(t)
	lab.Spawn(t, vmwareguest.Module.Name, lab.Args{"name": "web"}, "VMWARE_HOST=127.0.0.1", fmt.Sprint("VMWARE_PORT=", s.connection["port"]),
		"VMWARE_USER="+vspherelab.User, "VMWARE_PASSWORD="+vspherelab.Password, "VMWARE_VALIDATE_CERTS=False").Result(t).Unchanged(t)
}

func TestHTTPProxy(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	var tunnels atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		server, err := net.Dial("tcp", r.Host)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		tunnels.Add(1)
		w.WriteHeader(http.StatusOK)
		client, _, _ := http.NewResponseController(w).Hijack()
		go func() {
			_, _ = io.Copy(server, client)
			_ = server.Close()
		}()
		_, _ = io.Copy(client, server)
		_ = client.Close()
	}))
	defer proxy.Close()
	address, _ := url.Parse(proxy.URL)
	s.run(`name: web, proxy_host: 127.0.0.1, proxy_port: ` + address.Port()).Unchanged(t)
	if tunnels.Load() != 1 {
		t.Errorf("%d tunnels were opened, want one for all requests", tunnels.Load())
	}
}
