package example_test

import (
	"testing"

	"settle/pkg/vsphere/internal/example"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func TestPowerOnTheSimulator(t *testing.T) {
	server, proxy := vspherelab.Start(t, vspherelab.Options{}), lab.NewProxy(t)
	web := server.AddVM(t, "/DC0/vm/web")
	server.AddVM(t, "/DC0/vm/golden").Template()
	connection := server.Through(t, proxy)
	run := func(args ...lab.Args) lab.Result { return lab.Execute(t, example.Module, connection.With(args...)) }
	on, shutdown := lab.Args{"name": "web", "state": "poweredon"}, lab.Args{"name": "web", "state": "shutdownguest"}

	run(on, lab.CheckMode, lab.DiffMode).Changed(t).Expect(t, lab.Args{"diff.after.power": "poweredon", "instance.hw_power_status": "poweredOff"})
	proxy.Reset(lab.Once(lab.DropReply, vspherelab.IsWrite))
	run(on).Changed(t).Expect(t, lab.Args{"ops.#.outcome": []string{"applied"}, "instance.hw_power_status": "poweredOn"})
	run(on).Unchanged(t)
	run(shutdown).Failed(t, "validate", "needs VMware Tools")
	web.WithTools()
	run(shutdown).Changed(t).Expect(t, lab.Args{"instance.hw_power_status": "poweredOff"})
	run(on, lab.Args{"name": "golden"}).Failed(t, "validate", "is a template")
	run(on, lab.Args{"name": "wbe"}).Failed(t, "lookup", "wbe")
}
