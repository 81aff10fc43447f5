// Package vspherelab runs govmomi's vSphere simulator on loopback, with ways to fill it, read it and make it fail.
package vspherelab

import (
	"context"
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"

	"github.com/vmware/govmomi"
	_ "github.com/vmware/govmomi/pbm/simulator" // The storage policy service, for NVDIMMs.
	"github.com/vmware/govmomi/simulator"

	"settle/tests/lab"
)

// The login that the server accepts.
const (
	User     = "lab-admin"
	Password = "lab-s3cret-word"
)

// Options say what server to start. By default it is a vCenter with the datacenter DC0, which has the cluster
// DC0_C0 of two hosts, the datastores LocalDS_0 and LocalDS_1, VM Network, and DC0_DVPG0 on the switch DVS0.
type Options struct {
	// ESXi makes it a standalone host.
	ESXi bool
	// ForPeer makes it fit for Debian's pyVmomi too.
	ForPeer bool
	// Unmended leaves the gaps that mend.go closes.
	Unmended bool
	// Shape changes the model before it is built.
	Shape func(*simulator.Model)
}

// Server is a running simulator.
type Server struct {
	// Client is a session of the lab's own, whose calls are never recorded or failed.
	Client *govmomi.Client

	model   *simulator.Model
	options Options
	url     *url.URL
	ca      lab.Certificate

	mu     sync.Mutex
	calls  []Call
	decide func(Call) Fault
	tasks  int
	// making lets one VM be made at a time.
	making sync.Mutex
}

// Start starts a server that lasts as long as t.
func Start(t lab.T, options Options) *Server {
	t.Helper()
	log.SetOutput(io.Discard)
	model := simulator.VPX()
	model.Host, model.ClusterHost = 0, 2
	if options.ESXi {
		model = simulator.ESX()
	}
	model.Machine, model.Datastore = 0, 2
	if options.ForPeer {
		model.ServiceContent.About.ApiVersion = "8.0.3.0"
	}
	if options.Shape != nil {
		options.Shape(model)
	}
	t.Cleanup(model.Remove)
	lab.Must(t, model.Create())
	s := &Server{model: model, options: options, ca: lab.NewCA(t)}
	model.Service.RegisterEndpoints = true
	model.Service.Listen = &url.URL{Host: "127.0.0.1:0", User: url.UserPassword(User, Password)}
	inner := model.Service.NewServer()
	t.Cleanup(inner.Close)
	client, err := govmomi.NewClient(context.Background(), inner.URL, false)
	lab.Must(t, err)
	s.Client = client
	session, err := client.SessionManager.UserSession(context.Background())
	lab.Must(t, err)
	model.Map().Handler = s.handler(session.Key)
	s.listen(t)
	return s
}

func (s *Server) listen(t lab.T) {
	var handler http.Handler = s.model.Service.ServeMux
	if s.options.ForPeer {
		handler = peerSchema(t).filtering(handler)
	}
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The simulator sits out a long poll whose client has gone, which would hold up Close.
		body, _ := io.ReadAll(r.Body)
		reply := serveAside(handler, r, body)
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
