package main

import (
	"fmt"
	"os"
	"path/filepath"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

const (
	uploadSize = 2 << 30
	// uploadRounds replaces a larger -rounds, since each round sends the file twice.
	uploadRounds = 3
)

func init() {
	tables = append(tables, func(each eachCase) {
		header("Uploading 2 GB", "Settle, ms", "Peer, ms", "Faster", "Peak MB (peer)")
		each("vmware_deploy_ovf, 2 GB", measureDeploy)
		each("vsphere_copy, 2 GB", measureCopy)
	})
}

func measureDeploy(t lab.T) {
	server := vspherelab.Start(t, vspherelab.Options{ForPeer: true})
	// The peer leaves the port out of a lease's address, unless the lease names its host.
	server.SetLeasing(server.StartHost(t))
	args := vspherelab.ForPeer(server.Args()).With(lab.Args{
		"ova": vspherelab.LargeOVA(t, uploadSize), "name": "app-{{ (2 ** 60) | random }}", "datacenter": "DC0", "datastore": "LocalDS_0",
		"networks": lab.Args{"Management": "VM Network"}, "power_on": false,
	})
	measureUpload(t, "vmware_deploy_ovf, with a SHA-256 manifest", Task{"vmware_deploy_ovf", args}, args)
}

func measureCopy(t lab.T) {
	server := vspherelab.Start(t, vspherelab.Options{ForPeer: true})
	source := lab.WriteFile(t, filepath.Join(t.TempDir(), "large.iso"), "")
	lab.Must(t, os.Truncate(source, uploadSize))
	args := vspherelab.ForPeer(server.Args()).With(lab.Args{
		"src": source, "datacenter": "DC0", "datastore": "LocalDS_0", "path": "iso/{{ (2 ** 60) | random }}.iso", "timeout": 120,
	})
	// The peer does not read the option port.
	measureUpload(t, "vsphere_copy", Task{"vsphere_copy", args}, args.With(lab.Args{"hostname": fmt.Sprint(args["hostname"], ":", args["port"])}))
}

func measureUpload(t lab.T, name string, ours Task, peerArgs lab.Args) {
	tasks := Tasks{Ours: ours, Peer: []Task{{"community.vmware." + ours.Module, peerArgs}}, Python: vspherelab.PeerPython(t), Changes: true}
	took := play(t, tasks, min(*rounds, uploadRounds), []Task{tasks.oursInFull()}, tasks.Peer)
	result, peak := lab.PeakMemory(t, ours.Module, ours.Args)
	result.Changed(t)
	_, peerPeak := peerOnce(t, tasks)
	row(name, took[0].String(), took[1].String(), fmt.Sprintf("%.1f×", took[1].median()/took[0].median()),
		fmt.Sprintf("%s (%s)", megabytes(peak), megabytes(peerPeak)))
}
