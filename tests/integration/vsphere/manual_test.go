package vsphere_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/vmware/govmomi/object"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// manualSite has the names that the manual uses.
func manualSite(t *testing.T) *site {
	s := vcenter(t)
	s.Finish(t)(s.Find(t, "/DC0/host/DC0_C0").(*object.ClusterComputeResource).Rename(t.Context(), "Cluster1"))
	datastore := s.Ref(t, "/DC0/datastore/LocalDS_1")
	s.Set(datastore, "name", "datastore1")
	s.Set(datastore, "summary.name", "datastore1")
	return s
}

func TestTheGuidesOnVMs(t *testing.T) {
	s, ansible := manualSite(t), lab.KollaAnsible(t)
	s.Folder(t, "/DC0/vm/prod")
	s.AddVM(t, "/DC0/vm/debian-12").Template()
	db := s.AddVM(t, "/DC0/vm/db01").Running().WithTools().ReportsGuestID("debian11_64Guest").AddStandardNetwork("backup", 0)

	ansible.PlayTwice(t, lab.Guide(t, "vsphere-vms", s.connection))
	s.expect(s.VM(t, "/DC0/vm/prod/web01").Read(), "guest.ipAddress: 192.0.2.10")
	// A disk cannot grow under the next guide's snapshot.
	ansible.PlayTwice(t, lab.Guide(t, "vsphere-devices", s.connection))
	ansible.PlayTwice(t, lab.Guide(t, "vsphere-day-two", s.connection))
	ansible.PlayTwice(t, lab.Guide(t, "vsphere-tags", s.connection))
	if snapshots, tags := db.Snapshots(), s.Tagging(t).On(db.Reference()); !strings.Contains(snapshots, "before-upgrade") || tags != "env:prod" {
		t.Errorf("db01 has the snapshots %q and the tags %q", snapshots, tags)
	}
	if output := ansible.Play(t, lab.Guide(t, "vsphere-inventory", s.connection)); !strings.Contains(output, `"web01"`) {
		t.Errorf("the listing lacks web01:\n%s", output)
	}
}

func TestTheGuidesOnImagesAndRunningTasks(t *testing.T) {
	s, ansible, folder := manualSite(t), lab.KollaAnsible(t), t.TempDir()
	inFolder := func(playbook lab.Playbook) lab.Playbook {
		playbook.Path, playbook.Text = lab.WriteFile(t, filepath.Join(folder, "play.yml"), playbook.Text), ""
		return playbook
	}
	lab.WriteFile(t, filepath.Join(folder, "appliance.ova"), vspherelab.NewImage("disk").Archive(t))
	ansible.PlayTwice(t, inFolder(lab.Guide(t, "vsphere-images", s.connection)))
	s.expect(s.VM(t, "/DC0/vm/shop/images/shop-image").Read(), "config.template: true")

	ansible.Play(t, inFolder(lab.Guide(t, "running-tasks", s.connection)))
	if log := lab.ReadFile(t, filepath.Join(folder, "settle.log")); !strings.Contains(log, "/DC0/vm/reports") {
		t.Errorf("the log lacks the new folder:\n%s", log)
	}
}

func TestGettingStarted(t *testing.T) {
	s, playbooks := manualSite(t), lab.Blocks(t, "start.md", "yaml")
	login := []string{"VMWARE_VALIDATE_CERTS=false"}
	for variable, option := range map[string]string{"HOST": "hostname", "PORT": "port", "USER": "username", "PASSWORD": "password"} {
		login = append(login, fmt.Sprintf("VMWARE_%s=%v", variable, s.connection[option]))
	}
	play := func(text, recap string, flags ...string) string {
		t.Helper()
		output, _ := lab.CurrentAnsible(t).Try(t, lab.Playbook{Text: text, Flags: flags, Env: login})
		if !regexp.MustCompile(recap).MatchString(output) {
			t.Fatalf("the recap is not %q:\n%s", recap, output)
		}
		return output
	}
	s.Reset(nil)
	play(playbooks[0], "changed=3 .* failed=0", "--check", "--diff")
	s.expectNoWrites()
	play(playbooks[0], "changed=3 .* failed=0")
	play(playbooks[0], "changed=0 .* failed=0")

	_, failure, _ := strings.Cut(play(playbooks[0], "failed=1", "-e", "boot=true"), "FAILED! => ")
	shown := gjson.Parse(lab.Blocks(t, "start.md", "json")[0])
	for _, path := range []string{"changed", "op", "diagnosis.cause", "diagnosis.power_state", "ops.#.op", "ops.#.outcome"} {
		lab.Result{Result: gjson.Parse(failure)}.Expect(t, lab.Args{path: shown.Get(path).Value()})
	}

	play(playbooks[1], "changed=2 .* failed=0")
	if s.Find(t, "/DC0/vm/settle-start") != nil {
		t.Error("the folder is still there")
	}
}
