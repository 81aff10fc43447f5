// Command reduce writes copies of the whole recordings, with only the fields that the modules read, into the folder that it is given.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/rookrecord"
)

// keptFields is a gjson path for each kind that is kept.
var keptFields = map[string]string{
	"CephCluster": `{kind,"metadata":metadata.{name,generation},"spec":spec.{cephVersion,storage},"status":status.{observedGeneration,
		"conditions":conditions.#(type=="Progressing")#.{type,status,message,lastHeartbeatTime},"version":version.{image},"storage":storage.{"osd":osd.{storeType}}}}`,
	"Event":     `{kind,"metadata":metadata.{name},reason,message,count,lastTimestamp}`,
	"ConfigMap": `{kind,"metadata":metadata.{name,"labels":labels.{node}},"data":{"status":data.status.@fromstr.{status,message,"osds":osds.#.{id}}.@tostr}}`,
	"Deployment": `{kind,"metadata":metadata.{name,generation,"labels":labels.{ceph-osd-id,"ceph.rook.io/DeviceSet":ceph\.rook\.io/DeviceSet,"ceph.rook.io/pvc":ceph\.rook\.io/pvc}},
		"spec":{"template":{"spec":spec.template.spec.{nodeSelector}}},"status":status.{observedGeneration,replicas,updatedReplicas,readyReplicas}}`,
	"PersistentVolumeClaim": `{kind,"metadata":metadata.{name,"labels":labels.{"ceph.rook.io/DeviceSet":ceph\.rook\.io/DeviceSet,"ceph.rook.io/setIndex":ceph\.rook\.io/setIndex}},
		"status":status.{phase}}`,
}

func main() {
	lab.Run(func(t lab.T) {
		for _, recording := range rookrecord.Whole(t) {
			lab.WriteFile(t, filepath.Join(os.Args[1], recording.Name+".json"), reduce(recording))
		}
	})
}

// reduce also drops the steps that change no field that is kept.
func reduce(recording rookrecord.Recording) string {
	var lines []string
	latest := map[string]gjson.Result{}
	for _, step := range recording.Steps {
		fields, kept := keptFields[step.Kind()]
		if !kept || step.Kind() == "Event" && step.Text("involvedObject.kind") != "CephCluster" {
			continue
		}
		key := step.Kind() + "/" + step.Name()
		object, previous := step.Get(strings.Join(strings.Fields(fields), "")), latest[key]
		latest[key] = object
		change := "MODIFIED"
		switch {
		case step.Deleted:
			change = "DELETED"
			delete(latest, key)
		case !previous.Exists():
			change = "ADDED"
		case object.Raw == previous.Raw:
			continue
		}
		tree := kube.Object{Result: object}.Tree()
		if step.Kind() == "CephCluster" && object.Get("metadata.generation").Int() == previous.Get("metadata.generation").Int() {
			delete(tree["spec"].(map[string]any), "storage")
		}
		lines = append(lines, fmt.Sprintf(`{"t":%g,"type":%q,"object":%s}`, float64(step.At.Milliseconds())/1000, change, kube.ObjectOf(tree).Raw))
	}
	return fmt.Sprintf("{\"scenario\":%q,\"rook\":%q,\"steps\":[\n%s\n]}\n", recording.Name, recording.Rook, strings.Join(lines, ",\n"))
}
