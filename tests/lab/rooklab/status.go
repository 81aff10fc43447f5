package rooklab

import (
	"maps"
	"time"

	"settle/pkg/kube"
	"settle/tests/lab"
)

func now() string { return time.Now().UTC().Format(time.RFC3339) }

func readyPhase() lab.Args {
	return lab.Args{"phase": "Ready", "state": "Created", "message": "Cluster created successfully"}
}

func condition(kind, status, reason, message string) lab.Args {
	return lab.Args{"type": kind, "status": status, "reason": reason, "message": message, "lastTransitionTime": now(), "lastHeartbeatTime": now()}
}

// progressStatus leaves a Ready condition as it is.
func progressStatus(cluster kube.Object, status, message string) lab.Args {
	conditions, _ := cluster.Get(`status.conditions.#(type=="Ready")#`).Value().([]any)
	return lab.Args{
		"phase": "Progressing", "state": map[string]string{"True": "Creating", "False": "Error"}[status], "message": message,
		"conditions": append(conditions, condition("Progressing", status, "ClusterProgressing", message)),
	}
}

func readyStatus(generation int64) lab.Args {
	return readyPhase().With(lab.Args{
		"observedGeneration": generation, "conditions": []any{condition("Ready", "True", "ClusterCreated", "Cluster created successfully")},
	})
}

// Progress writes the Progressing condition.
func (s *Site) Progress(status, message string) {
	cluster, _ := s.Client.Get(s.ctx, s.Ref)
	s.patchStatus(progressStatus(cluster, status, message))
}

// Finish writes the status of a pass that had no error.
func (s *Site) Finish(generation int64) {
	s.patchStatus(readyStatus(generation).With(s.healthStatus()))
}

// Generation is that of the CephCluster's spec. The operator raises it once by itself.
func (s *Site) Generation(t lab.T) int64 {
	t.Helper()
	return s.Get(t, s.Ref).Get("metadata.generation").Int()
}

// healthStatus is what the operator's health check writes. It first runs when the first pass ends.
func (s *Site) healthStatus() lab.Args {
	return lab.Args{"ceph": lab.Args{"fsid": s.Ceph.FSID(), "health": "HEALTH_OK"}}
}

// LoseMonitors writes the status of a health check that did not reach Ceph, which has no fsid.
func (s *Site) LoseMonitors() {
	s.patchStatus(lab.Args{"ceph": lab.Args{"fsid": nil, "health": "HEALTH_ERR", "lastChecked": now(), "details": lab.Args{
		"error": lab.Args{"severity": "Urgent", "message": "failed to get status. . timed out: exit status 1"},
	}}})
}

func (s *Site) patchStatus(status lab.Args) {
	s.note(s.Client.Patch(s.ctx, s.Ref.Sub("status"), kube.MergePatch, lab.Args{"status": status}))
}

// replaceStatus writes as the operator writes a condition: once, so that it is lost if anyone has written since it read.
func (s *Site) replaceStatus(read kube.Object, changes lab.Args) (written bool) {
	if !read.Exists() {
		return false
	}
	cluster, status := read.Tree(), kube.Object{Result: read.Get("status")}.Tree()
	maps.Copy(status, changes)
	cluster["status"] = status
	replaced, err := s.Client.Replace(s.ctx, s.Ref.Sub("status"), cluster)
	s.note(replaced, err)
	return err == nil
}
