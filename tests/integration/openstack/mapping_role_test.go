package openstack_test

import (
	"strings"
	"testing"

	"settle/tests/lab"
)

func TestCheckModePredictsAHostThatHasNotRegistered(t *testing.T) {
	t.Parallel()
	nova(t)
	output := lab.CurrentAnsible(t).Play(t, lab.Playbook{
		Text: computePlay, Inventory: steadyCell, Flags: []string{"--check", "--limit", "absent"},
		Vars: kollaVars(t).With(lab.Args{"nova_compute_registration_timeout": 0}),
	})
	expectRecap(t, output, "changed", "absent")
	contains(t, output, "could not validate", "absent goes on")
}

func TestHostsAreCheckedAgainstTheirCell(t *testing.T) {
	t.Parallel()
	docker := realEngine(t)
	// Of these, only f1 has registered in that cell. quiet is mapped to another, and g1 to none.
	play := lab.Playbook{
		Text: computePlay, Inventory: strings.Replace(steadyCell, "{quiet: , absent: }", "{f1: , g1: , quiet: }", 1),
		Vars: kollaVars(t).With(docker.vars(), lab.Args{"nova_cell_name": "intended"}),
	}
	check := func(ansible lab.Ansible, text string, flags ...string) string {
		checking := play
		checking.Text, checking.Flags = text, flags
		output, _ := ansible.Try(t, checking)
		return output
	}

	output := check(lab.OldestAnsible(t), computePlay, "--check")
	expectRecap(t, output, "changed", "f1")
	expectRecap(t, output, "failed", "quiet")
	equal(t, "discoveries in check mode", docker.calls(t, "discover_hosts"), 0)

	output, _ = lab.CurrentAnsible(t).Try(t, play)
	expectRecap(t, output, "changed", "f1")
	expectRecap(t, output, "failed", "g1", "quiet")
	contains(t, strings.ReplaceAll(output, `\"`, `"`), "f1 goes on", `g1 in the cell "intended", but discovery did not find it there`, `nova has mapped it to the cell "steady"`)
	noSecrets(t, output)

	play.Vars = play.Vars.With(lab.Args{"nova_compute_registration_fatal": true})
	output = check(lab.CurrentAnsible(t), computePlay+"  check_mode: true\n", "--limit", "f1,quiet")
	expectRecap(t, output, "changed")
	expectRecap(t, output, "failed", "f1", "quiet")
	equal(t, "discoveries", docker.calls(t, "discover_hosts"), 1)
}
