package vsphere_test

import (
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// secureMirror serves images over HTTPS, with a certificate of that authority.
func secureMirror(t *testing.T, ca lab.Certificate, handler http.Handler) string {
	mirror := httptest.NewUnstartedServer(handler)
	mirror.TLS = &tls.Config{Certificates: []tls.Certificate{ca.Issue(t, "mirror").TLS}}
	mirror.StartTLS()
	t.Cleanup(mirror.Close)
	return mirror.URL
}

// trusting gives a ca_cert with vCenter's authority and another.
func (s *site) trusting(ca lab.Certificate) string {
	both := lab.ReadFile(s.t, s.connection["ca_cert"].(string)) + lab.ReadFile(s.t, ca.CertFile)
	return "ca_cert: " + lab.WriteFile(s.t, filepath.Join(s.t.TempDir(), "both.pem"), both)
}

func fromURL(address string) string { return "ovf: null, url: '" + address + "'" }

func TestDeployFollowsOnlySafeRedirects(t *testing.T) {
	s := vcenter(t)
	files := http.FileServer(http.Dir(filepath.Dir(vspherelab.NewImage("disk").OVF(t))))
	var inClear, referred atomic.Int32
	store := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.TLS == nil {
			inClear.Add(1)
		}
		if r.Referer() != "" {
			referred.Add(1)
		}
		files.ServeHTTP(w, r)
	})
	ca, plain := lab.NewCA(t), httptest.NewServer(store)
	defer plain.Close()
	secure := secureMirror(t, ca, store)
	redirect := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		way, name := filepath.Split(r.URL.Path)
		target := secure + "/" + name
		switch {
		case way == "/loop/":
			target = r.URL.Path
		case way == "/down/", way == "/manifest/" && strings.HasSuffix(name, ".mf"):
			target = plain.URL + "/" + name
		}
		http.Redirect(w, r, target+"?sig=of-the-store", http.StatusFound)
	})
	plainFront := httptest.NewServer(redirect)
	defer plainFront.Close()
	front, trust := secureMirror(t, ca, redirect), s.trusting(ca)

	for way, phrase := range map[string]string{"down": "from https to http", "manifest": "from https to http", "loop": "10 redirects"} {
		for _, more := range []string{"", checkMode, "validate_certs: false"} {
			result := s.deploy("", fromURL(front+"/"+way+"/appliance.ovf?token=x"), trust, more).Failed(t, "validate", phrase)
			if strings.Contains(result.Raw, "of-the-store") || inClear.Load() > 0 {
				t.Fatalf("%d requests went in clear, and the result is %s", inClear.Load(), result.Raw)
			}
		}
	}
	s.expectNoImport()

	for name, address := range map[string]string{"secure": front + "/up", "upgraded": plainFront.URL + "/up", "clear": plainFront.URL + "/down"} {
		s.deploy("", fromURL(address+"/appliance.ovf?token=x"), trust, "name: "+name).Changed(t)
		s.expectImported("/DC0/vm/"+name, "disk")
	}
	if referred.Load() > 0 {
		t.Errorf("%d requests had a Referer", referred.Load())
	}
}

func TestATasksAuthorityBeatsTheEnvironment(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	stranger := lab.NewCA(t)
	spawn := func(module string, args lab.Args) lab.Result {
		return lab.Spawn(t, module, args, "VMWARE_VALIDATE_CERTS=false").Result(t)
	}
	for module, options := range map[string]string{"vmware_guest_info": "name: web", "vmware_category": "category_name: env, state: absent"} {
		options += ", validate_certs: null"
		spawn(module, s.args(options, "ca_cert: "+stranger.CertFile)).Failed(t, "connect", "certificate")
		spawn(module, s.args(options, "ca_cert: "+stranger.CertFile, "validate_certs: false")).Unchanged(t)
		spawn(module, s.args(options, "ca_cert: null")).Unchanged(t)
		spawn(module, s.args(options)).Unchanged(t)
	}

	mirror := secureMirror(t, stranger, http.FileServer(http.Dir(filepath.Dir(vspherelab.NewImage("disk").OVA(t)))))
	deploy := func(options string) lab.Result {
		return spawn("vmware_deploy_ovf", s.deployArgs("", fromURL(mirror+"/appliance.ova"), "validate_certs: null", checkMode, options))
	}
	deploy("").Failed(t, "validate", "certificate")
	for _, options := range []string{s.trusting(stranger), "validate_certs: false", "ca_cert: null"} {
		deploy(options).Changed(t)
	}
}

func TestADiskImageIsNoAuthority(t *testing.T) {
	s := vcenter(t)
	huge := lab.WriteFile(t, filepath.Join(t.TempDir(), "disk.img"), "")
	lab.Must(t, os.Truncate(huge, 1<<36))
	s.refuses("connect", "larger than 16 MiB", "name: web, ca_cert: "+huge)
	s.deploy("", fromURL("https://127.0.0.1:1/a.ova"), "ca_cert: "+huge).Failed(t, "connect", "larger than 16 MiB")
}

func TestDeployReadsDescriptorsAsTheyAreSaved(t *testing.T) {
	s := vcenter(t)
	declaring := func(charset string) string { return strings.Replace(vspherelab.Descriptor, "UTF-8", charset, 1) }
	wide := func(text string) string {
		encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		lab.Must(t, err)
		return encoded
	}
	for name, descriptor := range map[string]string{"wide": wide(declaring("utf-16")), "latin": declaring("ISO-8859-1")} {
		image := vspherelab.Image{{Name: "a.ovf", Content: descriptor}, {Name: "disk1.vmdk", Content: "disk"}}.Signed()
		image[1].Content = wide(image[1].Content)
		s.expectWarnings(s.deploy(image.OVA(t), "name: "+name).Changed(t))
		s.expectImported("/DC0/vm/"+name, "disk")
	}
}
