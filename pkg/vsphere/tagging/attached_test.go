package tagging_test

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"

	"github.com/vmware/govmomi/vapi/tags"

	"settle/pkg/ansible/kept"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/tagging"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func connectionOf(args lab.Args) vsphere.Connection {
	port, _ := strconv.Atoi(fmt.Sprint(args["port"]))
	return vsphere.Connection{
		Hostname: fmt.Sprint(args["hostname"]), Port: port, Username: vspherelab.User, Password: vspherelab.Password,
		ValidateCerts: true, CACert: fmt.Sprint(args["ca_cert"]),
	}
}

func TestTheTagsOfManyObjectsTakeFewRequests(t *testing.T) {
	server, proxy := vspherelab.Start(t, vspherelab.Options{}), lab.NewProxy(t)
	objects := make([]vsphere.Ref, 4001)
	for i := range objects {
		objects[i] = vsphere.Ref{Type: vsphere.KindVM, Value: fmt.Sprint("vm-", i)}
	}
	fixture := server.Tagging(t)
	ids := fixture.AddCategory(tags.Category{Name: "role", Cardinality: tagging.Multiple}, "web", "db", "unused")
	fixture.Attach(ids["web"], objects[0], objects[4000])
	fixture.Attach(ids["db"], objects[4000])
	s, err := vsphere.Connect(t.Context(), nil, vsphere.RESTConnection{Connection: connectionOf(server.Through(t, proxy))})
	lab.Must(t, err)
	defer s.Close(t.Context())
	expect := func(requests int) {
		t.Helper()
		proxy.Reset(nil)
		attached, err := tagging.OnObjects(t.Context(), s, objects)
		lab.Must(t, err)
		if got := fmt.Sprint(len(attached), attached[objects[0]], attached[objects[4000]]); got != "2 [role:web] [role:db role:web]" {
			t.Errorf("got %s", got)
		}
		if got := len(proxy.Requests()); got != requests {
			t.Errorf("%d requests, want %d", got, requests)
		}
	}
	expect(3 + 2)
	// Without the batch service: its two refusals, two lists, one category and three tags.
	server.RefuseBatchService(http.StatusNotFound)
	expect(3 + 2 + 2 + 4)
}

func TestAWorkerKeepsRenewsAndEndsBothSessions(t *testing.T) {
	server, proxy := vspherelab.Start(t, vspherelab.Options{}), lab.NewProxy(t)
	store, connection := kept.NewStore(t.TempDir()), connectionOf(server.Through(t, proxy))
	ctx := kept.With(t.Context(), store)
	task := func(options vsphere.Options, want string) {
		t.Helper()
		proxy.Reset(nil)
		s, err := vsphere.Connect(ctx, nil, options)
		lab.Must(t, err)
		_, err = tagging.ReadCategories(ctx, s)
		lab.Must(t, err)
		s.Close(ctx)
		var methods []string
		for _, request := range proxy.Requests() {
			methods = append(methods, vspherelab.MethodOf(request))
		}
		if got := fmt.Sprint(methods); got != want {
			t.Errorf("sent %s, want %s", got, want)
		}
	}
	task(vsphere.RESTConnection{Connection: connection}, "[LoginREST GetAllCategories]")
	task(vsphere.RESTConnection{Connection: connection}, "[GetAllCategories]")
	task(connection, "[RetrieveServiceContent Login GetAllCategories]")
	server.ExpireRESTSessions()
	task(connection, "[GetAllCategories LoginREST GetAllCategories]")
	store.Close(ctx)
	if rest, soap := server.RESTSessions(), server.Sessions(t); rest > 0 || len(soap) > 0 {
		t.Errorf("left %d REST sessions, and the SOAP sessions %v", rest, soap)
	}
}
