package vsphere_test

import (
	"encoding/xml"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_deploy_ovf"
	"settle/pkg/vsphere/privileges"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
	"settle/tests/lab/vspherelab/strict"
)

const deployed = "/DC0/vm/app"

func (s *site) deployArgs(image string, options ...string) lab.Args {
	return lab.Args{
		"ovf": image, "name": "app", "datacenter": "DC0", "datastore": "LocalDS_0", "networks": lab.Args{"Management": "VM Network"},
	}.With(s.args(options...))
}

func (s *site) deploy(image string, options ...string) lab.Result {
	s.t.Helper()
	return lab.Execute(s.t, vmwaredeployovf.Module, s.deployArgs(image, options...))
}

func (s *site) expectImported(path, disk string) {
	s.t.Helper()
	files := s.Imported(s.Ref(s.t, path))
	if len(files) == 0 || string(files[0].Content) != disk || files[0].Method != http.MethodPost || files[0].ContentType != "application/x-vnd.vmware-streamVmdk" {
		s.t.Fatalf("%s did not get its disk: %.200v", path, files)
	}
}

func (s *site) expectNoImport() {
	s.t.Helper()
	if s.Find(s.t, deployed) != nil || s.ExpireLeases(s.Ref(s.t, "/DC0/vm")) > 0 {
		s.t.Fatalf("a VM or a lease is left")
	}
}

func TestDeployLifecycle(t *testing.T) {
	s := vcenter(t)
	s.Folder(t, "/DC0/vm/prod")
	s.SetLeasing(s.StartHost(t))
	proxy := s.proxied()
	s = s.withRolesOf(vmwaredeployovf.Privileges, vspherelab.Places{
		privileges.Folder: {"/DC0/vm/prod"}, privileges.Pool: {"/DC0/host/DC0_C0"},
		privileges.Datastore: {"/DC0/datastore/LocalDS_0"}, privileges.Network: {"/DC0/network/DC0_DVPG0"},
	})
	const password = `w<rd&"7`
	image, log := vspherelab.NewImage(payload).OVA(t), filepath.Join(t.TempDir(), "log")
	options := `name: 50% app, folder: /DC0/vm/prod, cluster: DC0_C0, networks: {Management: DC0_DVPG0}, deployment_option: large, inject_ovf_env: true,
		properties: {hostname: "a<b", admin.word: '` + password + `'}, _ansible_diff: true, log_file: ` + log
	want := lab.Args{
		"ops.#.op": []string{"import", "reconfig", "power"}, "ops.0.target": "/DC0/vm/prod/50%25 app",
		"diff.after.name": "50% app", "diff.after.power": "poweredon", "warnings": nil,
	}
	s.Reset(nil)
	s.deploy(image, options, checkMode).Changed(t).Expect(t, want).Expect(t, lab.Args{"instance": lab.Args{"hw_name": "50% app"}})
	if writes := s.Writes(); len(writes) > 0 {
		t.Fatalf("check mode wrote: %v", writes)
	}
	first := s.deploy(image, options).Changed(t).Expect(t, want)
	s.expect(first, "instance.hw_power_status: poweredOn, instance.hw_processor_count: 4, instance.hw_folder: /DC0/vm/prod")
	machine := vspherelab.Ref{Type: "VirtualMachine", Value: first.Get("instance.moid").Str}
	if files := s.Imported(machine); len(files) != 1 || string(files[0].Content) != payload {
		t.Fatalf("the VM did not get its disk: %.200v", files)
	}
	var environment struct {
		Properties []struct {
			Value string `xml:"value,attr"`
		} `xml:"PropertySection>Property"`
	}
	lab.Must(t, xml.Unmarshal([]byte(s.Sent(t, "ReconfigVM_Task").Get("spec.extraConfig.0.value").Str), &environment))
	if got := environment.Properties; len(got) != 2 || got[0].Value != password || got[1].Value != "a<b" {
		t.Errorf("the guest's environment has %v", got)
	}

	proxy.Reset(nil)
	second := s.deploy("/the/image/is/gone.ova", options).Unchanged(t)
	if count := len(proxy.Requests()); count > 7 {
		t.Errorf("an unchanged task took %d requests", count)
	}
	logged := lab.ReadFile(t, log)
	if !strings.Contains(logged, "upload 50%") {
		t.Errorf("the log lacks the progress:\n%s", logged)
	}
	for _, printed := range []string{first.Raw, second.Raw, logged} {
		if strings.Contains(printed, `rd\u0026`) || strings.Contains(printed, "rd&") {
			t.Errorf("the password was printed: %s", printed)
		}
	}
}

func TestDeployPlacesTheVM(t *testing.T) {
	s := vcenter(t)
	image := vspherelab.NewImage("disk").OVF(t)
	s.AddVApp(t, "/DC0/host/DC0_C0/Resources/shop", "/DC0/vm")
	s.deploy(image, "name: inside, resource_pool: shop").Changed(t)
	s.deploy(image, "name: inside, resource_pool: shop").Unchanged(t)
	s.expect(s.deploy(image, "name: pinned, esxi_hostname: DC0_C0_H1, datastore: LocalDS_1").Changed(t),
		"instance.hw_esxi_host: DC0_C0_H1, instance.hw_datastores: [LocalDS_1]")
	s.TurnDRSOff(t, "/DC0/host/DC0_C0")
	s.expect(s.deploy(image, "power_on: false").Changed(t), "ops.#.op: [import], instance.hw_power_status: poweredOff")
	s.expectImported(deployed, "disk")

	held := make(chan struct{})
	s.Reset(vspherelab.Once("PowerOnVM_Task", vspherelab.Fault{Hold: held}))
	s.expect(s.deploy(image, "wait: false").Changed(t), "ops.#.op: [power], instance.hw_power_status: poweredOff")
	close(held)
	s.Rest()
	s.VM(t, deployed).Set("guest.ipAddress", "192.0.2.7")
	s.deploy(image, "wait_for_ip_address: true").Unchanged(t)
	s.deploy(image, "name: pinned, wait_for_ip_address: true, wait_for_ip_address_timeout: 0").Failed(t, "wait", "timed out")
}

func TestDeployUnderTheImagesName(t *testing.T) {
	s := vcenter(t)
	s.Folder(t, "/DC0/vm/other")
	image := vspherelab.NewImage("disk").OVA(t)
	s.expect(s.deploy(image, "name: null").Changed(t), "instance.hw_name: Example Appliance")
	s.deploy(image, "name: null, allow_duplicates: false").Unchanged(t)
	s.deploy(image, "name: null").Failed(t, "validate", "is taken in /DC0/vm", "allow_duplicates: false")
	s.expect(s.deploy(image, "name: null, folder: other").Changed(t), "instance.hw_folder: /DC0/vm/other")
}

func TestDeployFromAURLToAHost(t *testing.T) {
	s := start(t, vspherelab.Options{ESXi: true})
	const withDrive = `<Item><rasd:InstanceID>6</rasd:InstanceID><rasd:ResourceType>5</rasd:ResourceType></Item>
		<Item><rasd:InstanceID>7</rasd:InstanceID><rasd:ResourceType>15</rasd:ResourceType><rasd:Parent>6</rasd:Parent><rasd:HostResource>ovf:/file/seed</rasd:HostResource></Item>`
	descriptor := strings.NewReplacer("</References>", `<File ovf:id="seed" ovf:href="seed.iso"/></References>`,
		"</VirtualHardwareSection>", withDrive+"</VirtualHardwareSection>").Replace(vspherelab.Descriptor)
	image := vspherelab.Image{{Name: "a.ovf", Content: descriptor}, {Name: "seed.iso", Content: "seed"}, {Name: "disk1.vmdk", Content: payload}}.Signed().OVA(t)
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case len(r.Cookies()) > 0 || r.URL.Query().Get("sig") != "signed-by-me":
			w.WriteHeader(http.StatusForbidden)
		case r.URL.Path == "/latest":
			http.Redirect(w, r, "/a.ova?"+r.URL.RawQuery, http.StatusFound)
		default:
			http.ServeFile(w, r, image)
		}
	}))
	defer mirror.Close()
	const onHost = "ovf: null, datacenter: null, url: "
	s.deploy("", onHost+"'"+mirror.URL+"/latest'").Failed(t, "validate", "403")
	result := s.deploy("", onHost+"'"+mirror.URL+"/latest?sig=signed-by-me'").Changed(t)
	if strings.Contains(result.Raw, "signed-by-me") {
		t.Errorf("the signature was printed: %s", result.Raw)
	}
	s.expectImported("/ha-datacenter/vm/app", payload)
	if seed := s.Imported(s.Ref(t, "/ha-datacenter/vm/app"))[1]; seed.Method != http.MethodPut || string(seed.Content) != "seed" {
		t.Errorf("the drive got %v", seed)
	}
}

func TestDeployRefusesBadInput(t *testing.T) {
	s := vcenter(t)
	image := vspherelab.NewImage("disk")
	good := image.OVA(t)
	for _, test := range []struct{ name, image, options, op, phrase string }{
		{"no such file", "/no/such.ova", "", "validate", "/no/such.ova"},
		{"a disk is missing", image[:2].OVA(t), "", "validate", `needs the file "disk1.vmdk"`},
		{"no hardware", vspherelab.Image{{Name: "a.ovf", Content: "<Envelope/>"}}.OVF(t), "", "validate", "vSphere refuses the image"},
		{"deployment option", good, "deployment_option: huge", "validate", "has small, large"},
		{"network", good, "networks: {Management: nope}", "validate", "VM Network"},
		{"a mistyped network", good, "networks: {management: DC0_DVPG0}", "validate", "Change the key to Management"},
		{"datastore", good, "datastore: null", "validate", "datastore1 matches no datastore"},
		{"folder", good, "folder: nope", "validate", "nope does not exist"},
		{"datacenter", good, "datacenter: null", "lookup", "no datacenter named ha-datacenter"},
		{"a warning", good, "properties: {nope: 1}, fail_on_spec_warnings: true", "validate", "'nope' is not in the OVF"},
		{"a control character", good, `properties: {hostname: "a\u0001"}`, "args", "properties.hostname"},
		{"a URL as a file", "https://127.0.0.1/a.ova", "", "args", "as url"},
		{"another scheme", "", "ovf: null, url: 'file:///a.ova'", "args", "http://"},
	} {
		t.Run(test.name, func(t *testing.T) {
			s.Reset(nil)
			s.in(t).deploy(test.image, test.options).Failed(t, test.op, test.phrase)
			if writes := s.Writes(); len(writes) > 0 {
				t.Fatalf("a refused task wrote: %v", writes)
			}
		})
	}
	s.deploy(good, "properties: {tier: paid}").Failed(t, "import", "enable_hidden_properties").Expect(t, lab.Args{"changed": false})
	s.expectNoImport()
	result := s.deploy(good, "properties: {tier: paid, hostname: true, nope: 7}, enable_hidden_properties: true, networks: null").Changed(t)
	s.expectWarnings(result, "lacks the image's network Management", "'nope' is not in the OVF")
	s.expectWarnings(s.deploy(good, "name: spare, networks: {Management: VM Network, Spare: x}").Changed(t), "networks[Spare] has no effect")
	s.expect(s.VM(t, deployed).Read(), `config.vAppConfig.property.#.value: ["True", paid, null]`)
}

func TestFailedDeployLeavesNoVM(t *testing.T) {
	s := vcenter(t)
	image := vspherelab.NewImage(payload)
	good := image.OVA(t)
	image[2].Content = payload[1:] + "X"
	damaged, top := image.OVA(t), s.Ref(t, "/DC0/vm")
	stranger := s.StartHost(t)
	stranger.Thumbprint = strings.Repeat("AB:", 19) + "AB"
	impostor := s.StartHostOfVersion9(t)
	impostor.Host = stranger.Host
	for _, test := range []struct {
		name, image, phrase string
		disturb             func(int64) int
		leasing             strict.Leasing
		complete            vspherelab.Fault
	}{
		{name: "a wrong checksum", image: damaged, phrase: "disk1.vmdk has the SHA256 checksum"},
		{name: "the connection breaks", image: good, phrase: "upload of disk1.vmdk", disturb: halfWay(func() int { return strict.BreakConnection })},
		{name: "the host fails", image: good, phrase: "upload of disk1.vmdk", disturb: halfWay(func() int { return http.StatusInternalServerError })},
		{name: "the lease times out", image: good, phrase: "upload of disk1.vmdk", disturb: halfWay(func() int { s.ExpireLeases(top); return 0 })},
		{name: "another host's certificate", image: good, phrase: "certificate", leasing: stranger},
		{name: "another certificate than the lease has", image: good, phrase: "certificate", leasing: impostor},
		{name: "a lease that vouches for nothing", image: good, phrase: "certificate", leasing: strict.Leasing{Host: stranger.Host}},
		{name: "completion is refused", image: good, phrase: "FileFault", complete: vspherelab.Fault{Refuse: &types.FileFault{}}},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := s.in(t)
			s.DisturbUploads(test.disturb)
			s.SetLeasing(test.leasing)
			s.Reset(vspherelab.Once("HttpNfcLeaseComplete", test.complete))
			s.deploy(test.image).Failed(t, "import", test.phrase, "has left no VM").Expect(t, lab.Args{"changed": false})
			s.expectNoImport()
		})
	}
	s.deploy(damaged, "verify_checksums: false").Changed(t)
}

func TestDeployTrustsTheCertificateInTheLease(t *testing.T) {
	s := vcenter(t)
	s.SetLeasing(s.StartHostOfVersion9(t))
	s.deploy(vspherelab.NewImage("disk").OVA(t), "validate_certs: true").Changed(t)
	s.expectImported(deployed, "disk")
}

// stallUploads holds each upload half way, until release is called.
func (s *site) stallUploads() (awaitStall, release func()) {
	var reached atomic.Bool
	released := make(chan struct{})
	s.DisturbUploads(halfWay(func() int {
		reached.Store(true)
		<-released
		return 0
	}))
	release = sync.OnceFunc(func() { close(released) })
	s.t.Cleanup(release)
	return func() { lab.Eventually(s.t, "an upload is half way", reached.Load) }, release
}

func TestCancelledDeployLeavesNoVM(t *testing.T) {
	s := vcenter(t)
	awaitStall, _ := s.stallUploads()
	binary := lab.Spawn(t, "vmware_deploy_ovf", s.deployArgs(vspherelab.NewImage(payload).OVA(t)))
	awaitStall()
	lab.Must(t, binary.Process.Signal(syscall.SIGTERM))
	binary.Result(t).Failed(t, "import", "has left no VM").Expect(t, lab.Args{"changed": false, "diagnosis.cause": "cancelled"})
	s.expectNoImport()
}

func TestSlowDeployKeepsItsLease(t *testing.T) {
	s := vcenter(t)
	const lasts = 5 * time.Second
	s.SetLeasing(strict.Leasing{Lasts: lasts})
	awaitStall, release := s.stallUploads()
	finish := lab.Background(t, vmwaredeployovf.Module, s.deployArgs(vspherelab.NewImage(payload).OVA(t)))
	awaitStall()
	time.Sleep(lasts + time.Second)
	release()
	finish().Changed(t)
	s.expectImported(deployed, payload)
}

func TestRerunWaitsOutAKilledDeploy(t *testing.T) {
	s := vcenter(t)
	image, log := vspherelab.NewImage(payload).OVA(t), lab.WriteFile(t, filepath.Join(t.TempDir(), "log"), "")
	awaitStall, release := s.stallUploads()
	killed := lab.Spawn(t, "vmware_deploy_ovf", s.deployArgs(image))
	awaitStall()
	lab.Must(t, killed.Process.Kill())
	release()
	s.deploy(image, "task_timeout: 1").Failed(t, "wait", "another run's import").Expect(t, lab.Args{"changed": false, "diagnosis.cause": "task_timeout"})

	finish := lab.Background(t, vmwaredeployovf.Module, s.deployArgs(image, "log_file: "+log))
	lab.Eventually(t, "the rerun waits", func() bool { return strings.Contains(lab.ReadFile(t, log), "msg=waiting") })
	s.ExpireLeases(s.Ref(t, "/DC0/vm"))
	s.expect(finish().Changed(t), "ops.#.op: [import, power]")
	s.expectImported(deployed, payload)
}
