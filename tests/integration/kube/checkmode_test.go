package kube_test

import (
	"testing"

	"settle/tests/lab"
)

const unvalidated = "an earlier task makes what is missing"

var quiet = lab.Args{"warnings": nil}

func TestCheckModeAssumesWhatAClaimLacks(t *testing.T) {
	c := newClaim(t)
	c.run(oneGi, lab.CheckMode).Changed(t).Expect(t, quiet)
	c.run(oneGi, lab.CheckMode, c.as("")).Changed(t).Expect(t, quiet)
	expectWarning(t, c.run(oneGi, lab.CheckMode, lab.Args{"namespace": "later"}).Changed(t), unvalidated, "namespace later")
	expectWarning(t, c.run(fromGolden, lab.CheckMode).Changed(t), unvalidated, "golden does not exist")

	grow := lab.Args{"size": "2Gi"}
	expectWarning(t, c.run(grow, lab.CheckMode).Changed(t).Expect(t, outcome("not_waited")), unvalidated, "claim does not exist")
	c.refuses(grow, "validate", "needs access_modes")
	c.refuses(fromHTTP.With(lab.CheckMode, lab.Args{"size": nil}), "validate", "needs size")
}

func TestCheckModeAssumesWhatADataVolumeLacks(t *testing.T) {
	d := newDisk(t)
	d.run(importOf(imageURL), lab.CheckMode).Changed(t).Expect(t, quiet)
	for phrase, args := range map[string]lab.Args{
		"namespace later":         importOf(imageURL).With(lab.Args{"namespace": "later"}),
		"golden does not exist":   cloneOf("golden"),
		"fedora does not exist":   {"source_ref": lab.Args{"name": "fedora"}},
		"the disk does not exist": {"size": "2Gi"},
	} {
		expectWarning(t, d.run(args, lab.CheckMode).Changed(t).Expect(t, outcome("not_waited")), unvalidated, phrase)
	}
	d.refuses(lab.Args{"size": "2Gi"}, "validate", "needs source")
	d.refuses(importOf(imageURL).With(lab.CheckMode, lab.Args{"size": nil}), "validate", "needs size")
	withoutCDI := diskOn(t, sharedCluster(t))
	expectWarning(t, withoutCDI.run(importOf(imageURL), lab.CheckMode).Changed(t), unvalidated, "CDI is not installed")
}
