package rook

import (
	"strings"
	"testing"

	"settle/tests/lab"
)

func TestTheGuidesOnOSDs(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, threeNodes)
	ansible := lab.KollaAnsible(t)
	ansible.PlayTwice(t, lab.Guide(t, "rook-osds", site.Args()))
	runInfo(t, site).Expect(t, args{"osds.#": 6})

	restart := lab.Guide(t, "rook-maintenance", site.Args())
	restart.Flags = []string{"-v"}
	if output := ansible.Play(t, restart); !strings.Contains(output, `"restarted": [0]`) {
		t.Errorf("osd.0 was not restarted:\n%s", output)
	}
}
