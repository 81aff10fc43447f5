package rook

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
)

// FenceLabel keeps the operator away from an OSD Deployment or from the whole CephCluster, whatever its value.
const FenceLabel = "ceph.rook.io/do-not-reconcile"

// The states of a reconcile.
const (
	Ready       = "ready"
	Progressing = "progressing"
	Failed      = "failed"
	NotObserved = "not_observed"
)

// Cluster is a CephCluster.
type Cluster struct{ kube.Object }

// Reconcile is how far the operator has come with the spec.
type Reconcile struct {
	State              string `json:"state" doc:"ready, progressing (also between the passes of a migration), failed (the operator will retry), or not_observed (it has not taken up the latest spec)."`
	Message            string `json:"message" masked:"true" doc:"What the operator is doing, or why it failed."`
	Generation         int64  `json:"generation" doc:"The spec's generation."`
	ObservedGeneration int64  `json:"observed_generation" doc:"The last generation that the operator finished without an error."`
	PausedBy           string `json:"paused_by" doc:"The label or setting that tells the operator to leave the cluster alone, or an empty string."`
}

// Condition is the Progressing condition, which exists from the start of a pass until one succeeds.
func (c Cluster) Condition() gjson.Result {
	return c.Get(`status.conditions.#(type=="Progressing")`)
}

// Reconcile ignores phase, state and the Ready condition. Ready stays true through every later pass and
// failure, and up to Rook 1.18.4 the health check also resets the other two in the middle of a pass.
func (c Cluster) Reconcile() Reconcile {
	condition := c.Condition()
	reconcile := Reconcile{
		Message: condition.Get("message").String(), PausedBy: c.pausedBy(),
		Generation: c.Get("metadata.generation").Int(), ObservedGeneration: c.Get("status.observedGeneration").Int(),
	}
	switch {
	case condition.Get("status").String() == "False" && !Interrupted(reconcile.Message):
		reconcile.State = Failed
	case condition.Exists():
		reconcile.State = Progressing
	case reconcile.ObservedGeneration < reconcile.Generation:
		reconcile.State = NotObserved
	case c.PendingMigrations() > 0:
		reconcile.State, reconcile.Message = Progressing, c.DescribeMigration()
	default:
		reconcile.State = Ready
	}
	return reconcile
}

// SameStatus reports whether the operator has neither written nor been given new work between two versions.
func (c Cluster) SameStatus(other Cluster) bool {
	return c.Reconcile() == other.Reconcile() && c.Condition().Raw == other.Condition().Raw
}

// Interrupted reports whether a pass's error only says that the next pass takes over. A change of spec cancels
// the running pass, and a rotation of cephx keys ends it on purpose.
func Interrupted(message string) bool {
	return strings.Contains(message, "context canceled") || strings.Contains(message, "requires the current cluster reconcile to restart") ||
		strings.Contains(message, "triggering a new reconcile to restart")
}

// PendingMigrations counts the OSDs that the operator has yet to remake. It writes Ready after each one.
func (c Cluster) PendingMigrations() int64 {
	if c.Text("spec.storage.migration.confirmation") == "" && c.Text("spec.storage.store.updateStore") == "" {
		return 0
	}
	return c.Get("status.storage.osd.migrationStatus.pending").Int()
}

// DescribeMigration words PendingMigrations.
func (c Cluster) DescribeMigration() string {
	return fmt.Sprintf("a migration has %d pending, and each pass destroys and remakes one OSD", c.PendingMigrations())
}

func (c Cluster) pausedBy() string {
	switch {
	case c.Label(FenceLabel).Exists():
		return "the label " + FenceLabel
	case c.Label("do_not_reconcile").String() == "true":
		return "the label do_not_reconcile"
	case c.Text("spec.cleanupPolicy.confirmation") != "":
		return "spec.cleanupPolicy.confirmation"
	}
	return ""
}

// String completes "the operator ...".
func (r Reconcile) String() string {
	switch r.State {
	case Progressing:
		return "is at work (" + r.Message + ")"
	case Failed:
		return "failed and will retry (" + r.Message + ")"
	case NotObserved:
		return fmt.Sprintf("has not taken up generation %d", r.Generation)
	}
	return fmt.Sprintf("has finished generation %d", r.Generation)
}

// CleanPattern is the cluster's own definition of a clean PG, or nil.
func (c Cluster) CleanPattern() (*regexp.Regexp, error) {
	text := c.Text("spec.disruptionManagement.pgHealthyRegex")
	if text == "" {
		return nil, nil
	}
	pattern, err := regexp.Compile(text)
	if err != nil {
		return nil, fmt.Errorf("the CephCluster's disruptionManagement.pgHealthyRegex is not valid: %w", err)
	}
	return pattern, nil
}
