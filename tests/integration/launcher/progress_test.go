package launcher_test

import (
	"context"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/rooklab"
	"settle/tests/lab/vspherelab"
)

// waitsForAnAddress lasts long enough for one line. Each host has a VM of its own name.
const waitsForAnAddress = `
- settle.infra.vmware_guest: {name: "{{ inventory_hostname }}", state: poweredon, wait_for_ip_address: true, wait_for_ip_address_timeout: 3}
  no_log: "{{ hidden | default(false) }}"
  ignore_errors: true`

const noTools = ": waiting for an address (VMware Tools is not running)"

func (s *site) waitingHosts(t *testing.T, hosts map[string]lab.Args) map[string]lab.Args {
	for name := range hosts {
		s.AddVM(t, "/DC0/vm/"+name).Running()
	}
	return hosts
}

// storagePlane has the resources of both Rook and CDI.
var storagePlane = lab.Shared(func(t lab.T) *rooklab.Plane {
	plane := rooklab.Start(t)
	plane.InstallCDI(t)
	return plane
})

// terminal is a playbook whose standard error is a pseudo-terminal, and whose standard output is a file.
type terminal struct {
	*lab.Process
	screen, stdout string
}

func startOnTerminal(t *testing.T, playbook *exec.Cmd) terminal {
	script := exec.Command("script", "--quiet", "--return", "--command", "'"+strings.Join(playbook.Args, "' '")+"' > stdout", "/dev/null")
	script.Dir, script.Env = playbook.Dir, playbook.Env
	screen := filepath.Join(t.TempDir(), "screen")
	return terminal{lab.Start(t, screen, script), screen, filepath.Join(playbook.Dir, "stdout")}
}

func (term terminal) awaitLine(t *testing.T, line string) {
	term.Await(t, func() bool { return slices.Contains(strings.Split(lab.ReadFile(t, term.screen), "\r\n"), line) })
}

// holdTheSecondDelete keeps a restart running after its first OSD is back.
func holdTheSecondDelete(t *testing.T, proxy *lab.Proxy) (release func()) {
	var deletes atomic.Int32
	held, release := context.WithCancel(t.Context())
	proxy.Reset(func(request lab.Request) lab.Fault {
		if request.Method == http.MethodDelete && deletes.Add(1) == 2 {
			<-held.Done()
		}
		return lab.Pass
	})
	return release
}

// The clone, the import and the restart are held until their lines have come, so those come while the task runs.
func TestProgressOnATerminal(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		s, plane, rookProxy := newSite(t), storagePlane(t), lab.NewProxy(t)
		ceph, _ := plane.Running(t, rooklab.NewModel(), rooklab.Disks(1))
		disk := kube.Claims.In(plane.Namespace(t)).Named("data")
		hosts := s.waitingHosts(t, map[string]lab.Args{"shown": {}, "hidden": {"hidden": true}, "off": {"settle_progress": false}})
		hosts["clone"], hosts["import"], hosts["restart"] = lab.Args{}, lab.Args{}, lab.Args{}
		play := s.playbook(t, hosts, `
- settle.infra.vmware_guest: {name: copy, template: web01, folder: /DC0/vm}
  when: inventory_hostname == 'clone'
- settle.infra.kubevirt_datavolume: "{{ disk }}"
  when: inventory_hostname == 'import'
- settle.infra.rook_osd_restart: "{{ restart }}"
  when: inventory_hostname == 'restart'`+waitsForAnAddress+`
  when: inventory_hostname in ['shown', 'hidden', 'off']`)
		play.Vars["disk"] = plane.Args().With(lab.Args{"namespace": disk.Namespace, "name": disk.Name, "size": "1Gi", "source": lab.Args{"blank": lab.Args{}}})
		play.Vars["restart"] = ceph.Through(t, rookProxy).With(lab.Args{"osds": "0,1", "settle": 0})
		callbacks, err := filepath.Abs("testdata")
		lab.Must(t, err)
		play.Flags = []string{"--forks=6"}
		play.Env = append(play.Env, "ANSIBLE_STRATEGY=free", "ANSIBLE_STDOUT_CALLBACK=one_json", "ANSIBLE_CALLBACK_PLUGINS="+callbacks, "PYTHONDONTWRITEBYTECODE=1")
		cloneHeld, releaseClone := context.WithCancel(t.Context())
		defer releaseClone()
		s.Reset(vspherelab.Once("CloneVM_Task", vspherelab.Fault{Hold: cloneHeld.Done()}))
		releaseRestart := holdTheSecondDelete(t, rookProxy)

		term := startOnTerminal(t, ansible.PlaybookCommand(t, play))
		s.SetProgress(t, 45)
		importer := plane.Controller(t, disk).MakeBoundClaim().Report("ImportInProgress", lab.Args{"progress": "62.40%"})
		term.awaitLine(t, "OSD 0 is back (1 of 2)")
		releaseRestart()
		term.awaitLine(t, "copy: clone 45%")
		releaseClone()
		term.awaitLine(t, disk.Namespace+"/data: import 62%")
		importer.Succeed()
		lab.Eventually(t, "the playbook has ended", func() bool { return !term.Running() })

		expectText(t, lab.ReadFile(t, term.screen), "shown"+noTools)
		expectNoText(t, lab.ReadFile(t, term.screen), "hidden:", "off:")
		if stdout := lab.ReadFile(t, term.stdout); !gjson.Valid(stdout) || gjson.Get(stdout, "[clone.changed,import.changed,shown.ignored]").Raw != "[1,1,1]" {
			t.Errorf("the callback's output is %s", stdout)
		}
	})
}

func TestProgressOnAPipeMustBeAskedFor(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		s := newSite(t)
		hosts := s.waitingHosts(t, map[string]lab.Args{"plain": {}, "forced": {"settle_progress": true}, "hidden": {"settle_progress": true, "hidden": true}})
		command := ansible.PlaybookCommand(t, s.playbook(t, hosts, waitsForAnAddress))
		var stderr strings.Builder
		command.Stderr = &stderr
		stdout, err := command.Output()
		lab.Must(t, err)
		expectText(t, stderr.String(), "forced"+noTools+"\n")
		expectNoText(t, stderr.String(), "plain"+noTools, "hidden"+noTools)
		expectNoText(t, string(stdout), noTools)
	})
}
