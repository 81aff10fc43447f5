// Package vspherelab runs govmomi's vSphere simulator on loopback, behind the rules of package strict,
// with ways to fill it, read it and make it fail.
package vspherelab

import (
	"cmp"
	"context"
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"

	"github.com/vmware/govmomi"
	_ "github.com/vmware/govmomi/pbm/simulator" // The storage policy service, for NVDIMMs.
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab/strict"
)

// The administrator's login. Every other user has the same password.
const (
	User     = "lab-admin"
	Password = "lab-s3cret-word"
)

// fixtureUser is the one that Server.Client logs in as.
const fixtureUser = "lab-fixture"

// Ref names a managed object.
type Ref = strict.Ref

// Options say what server to start. By default it is a vCenter with the datacenter DC0, which has the cluster
// DC0_C0 of two hosts, the datastores LocalDS_0 and LocalDS_1, VM Network, and DC0_DVPG0 on the switch DVS0.
type Options struct {
	// ESXi makes it a standalone host.
	ESXi bool
	// ForPeer makes it fit for Debian's pyVmomi too.
	ForPeer bool
	// APIVersion is the server's, such as 7.0.0.0. It is the newest that govmomi knows unless given.
	APIVersion string
	// WholeSpecs makes a new VM take every setting in its spec. Without it, some are left for the client's second pass.
	WholeSpecs bool
	// Shape changes the model before it is built.
	Shape func(*simulator.Model)
}

// Server is a running simulator.
type Server struct {
	*strict.Layer
	// Client is a session of the lab's own, whose calls are never recorded or refused.
	Client *govmomi.Client

	model   *simulator.Model
	options Options
	url     *url.URL
	ca      lab.Certificate

	mu     sync.Mutex
	calls  []Call
	decide func(Call) Fault
}

// Start starts a server that lasts as long as t.
func Start(t lab.T, options Options) *Server {
	t.Helper()
	model := simulator.VPX()
	model.Host, model.ClusterHost = 0, 2
	if options.ESXi {
		model = simulator.ESX()
	}
	model.Machine, model.Datastore = 0, 2
	if options.ForPeer {
		options.APIVersion = cmp.Or(options.APIVersion, "8.0.3.0")
	}
	model.ServiceContent.About.ApiVersion = cmp.Or(options.APIVersion, vim25.Version)
	if options.Shape != nil {
		options.Shape(model)
	}
	return serve(t, model, options, model.Create)
}

// serve runs a model, which fill gives its objects.
func serve(t lab.T, model *simulator.Model, options Options, fill func() error) *Server {
	t.Helper()
	log.SetOutput(io.Discard)
	t.Cleanup(model.Remove)
	inner := create(t, model, fill)
	s := &Server{model: model, options: options, ca: lab.NewCA(t)}
	t.Cleanup(inner.Close)
	s.Layer = strict.Install(model, strict.Config{WholeSpecs: options.WholeSpecs, Intercept: s.record})
	s.Admit(strict.User{Name: fixtureUser, Password: Password, Fixture: true})
	s.Admit(strict.User{Name: User, Password: Password, Administrator: true})
	client, err := govmomi.NewClient(context.Background(), inner.URL, false)
	lab.Must(t, err)
	s.Client = client
	s.listen(t)
	return s
}

// sharedDefaults guards govmomi's licence, settings and storage policies, which each new simulator rewrites for all.
var sharedDefaults sync.RWMutex

func create(t lab.T, model *simulator.Model, fill func() error) *simulator.Server {
	t.Helper()
	sharedDefaults.Lock()
	defer sharedDefaults.Unlock()
	lab.Must(t, fill())
	// It would read the shared licence whenever a test adds a host or a cluster.
	if licensing, ok := model.Map().Get(types.ManagedObjectReference{Type: "LicenseAssignmentManager", Value: "LicenseAssignmentManager"}).(simulator.RegisterObject); ok {
		model.Map().RemoveHandler(licensing)
	}
	model.Service.RegisterEndpoints = true
	model.Service.Listen = &url.URL{Host: "127.0.0.1:0", User: url.UserPassword(fixtureUser, Password)}
	return model.Service.NewServer()
}

func (s *Server) listen(t lab.T) {
	handler := s.ServeREST(s.model.Service.ServeMux)
	if s.options.ForPeer {
		handler = peerSchema(t).filtering(handler)
	}
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.ServeTransfer(w, r) {
			return
		}
		if strings.HasPrefix(r.URL.Path, "/pbm") {
			sharedDefaults.RLock()
			defer sharedDefaults.RUnlock()
		}
		// The simulator sits out a long poll whose client has gone, which would hold up Close.
		body, _ := io.ReadAll(r.Body)
		reply := serveAside(handler, r, strict.MarkEmpty(body))
		select {
		case recorded := <-reply:
			replay(w, recorded, recorded.Body.Bytes())
		case <-r.Context().Done():
		}
	}))
	front.Config.ErrorLog = log.Default()
	front.TLS = &tls.Config{Certificates: []tls.Certificate{s.ca.Issue(t, "vcenter").TLS}}
	front.StartTLS()
	t.Cleanup(func() {
		front.CloseClientConnections()
		front.Close()
	})
	s.url, _ = url.Parse(front.URL)
}

// Args are the connection options.
func (s *Server) Args() lab.Args {
	return connection(s.url, s.ca)
}

// Through gives connection options that lead through a proxy.
func (s *Server) Through(t lab.T, proxy *lab.Proxy) lab.Args {
	front, err := url.Parse(proxy.Front(t, s.url.String(), &tls.Config{RootCAs: s.ca.Pool()}))
	lab.Must(t, err)
	return connection(front, proxy.CA)
}

func connection(server *url.URL, ca lab.Certificate) lab.Args {
	return lab.Args{"hostname": server.Hostname(), "port": server.Port(), "username": User, "password": Password, "ca_cert": ca.CertFile}
}
