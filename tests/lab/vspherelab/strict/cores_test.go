package strict_test

import (
	"testing"

	"settle/tests/lab"
)

func TestCoresCanBeAutomatic(t *testing.T) {
	s := vcenter(t)
	expect := func(path string, automatic any, cores int) {
		t.Helper()
		s.VM(t, path).Read().Expect(t, lab.Args{"config.hardware.[autoCoresPerSocket,numCoresPerSocket]": []any{automatic, cores}})
	}
	expect(web, nil, 1)
	s.expect("", s.reconfigure(configSpec{NumCoresPerSocket: new(int32(0))}))
	s.expect("", s.reconfigure(configSpec{NumCPUs: 4}))
	s.cloned("copy", cloneSpec{}).Running()
	expect("/DC0/vm/team/copy", true, 4)
	expect(web, true, 1)
	s.expect("", s.reconfigure(configSpec{NumCoresPerSocket: new(int32(2))}))
	s.web.Running()
	expect(web, false, 2)

	recent := newVM("recent")
	recent.Version = "vmx-20"
	s.expect("", s.create(recent, rootPool, nil))
	expect("/DC0/vm/team/recent", true, 1)
}
