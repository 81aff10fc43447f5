package ansible_test

import (
	"testing"

	"settle/pkg/ansible"
	"settle/tests/lab"
)

type partlyUsed struct {
	CPUs     *int   `option:"cpus,deferred" min:"1"`
	Disks    []disk `option:"disks,deferred"`
	Port     int    `option:"port"`
	Problems []ansible.Problem
}

func (p *partlyUsed) Defer(problems []ansible.Problem) { p.Problems = problems }

func TestDeferredOptionsLeaveBadValuesToTheModule(t *testing.T) {
	module := echo[partlyUsed]()
	lab.Execute(t, module, lab.Args{"cpus": 0, "disks": []lab.Args{{}, {"size": 13}, {"size": 2}}}).Expect(t, lab.Args{
		"failed": false, "got.CPUs": nil, "got.Disks.2.Size": 2,
		"got.Problems.#.Path": []string{"cpus", "disks[0].size", "disks[1]"}, "got.Problems.0.Text": "cpus must be at least 1 (got 0)",
	})
	lab.Execute(t, module, lab.Args{"cpus": 0, "port": "x"}).Failed(t, "args", "port", "cpus must be at least 1")
	lab.Execute(t, module, lab.Args{"disks": []lab.Args{{"size": 1, "sise": 1}}}).Failed(t, "args", "sise is not an option")
}
