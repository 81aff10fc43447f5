package judge

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"settle/pkg/rook"
	"settle/pkg/wait"
)

// Definition is the rule of a CustomResourceDefinition.
func Definition(seen Seen) wait.Verdict {
	if !seen.Get("status.conditions.0").Exists() {
		return wait.NotYet(NotReady, "it is not established")
	}
	return standard(seen.Object)
}

// ClusterOperator is OpenShift's. It is ready when it is Available, and neither Progressing nor Degraded.
func ClusterOperator(seen Seen) wait.Verdict {
	for _, wanted := range [][2]string{{"Degraded", "False"}, {"Available", "True"}, {"Progressing", "False"}} {
		switch condition := ConditionOf(seen.Object, wanted[0]); {
		case !condition.Exists():
			return wait.NotYet(NotReady, "it has no condition %s", wanted[0])
		case statusOf(condition) != wanted[1]:
			return wait.NotYet(NotReady, "%s", describe(condition))
		}
	}
	return wait.Done
}

// CephCluster is ready when Rook's operator has finished with its spec. The operator tries a failed pass again.
func CephCluster(seen Seen) wait.Verdict {
	switch reconcile := (rook.Cluster{Object: seen.Object}).Reconcile(); {
	case reconcile.State == rook.Ready:
		return wait.Done
	case reconcile.PausedBy != "":
		return doneBut("Rook's operator leaves it alone because of %s, so the wait did not go on", reconcile.PausedBy)
	case reconcile.State == rook.NotObserved:
		return wait.NotYet(Stale, "Rook's operator %s", reconcile)
	default:
		return wait.NotYet(NotReady, "Rook's operator %s", reconcile)
	}
}

// VirtualMachine is KubeVirt's. One that is not meant to run never gets the condition Ready.
func VirtualMachine(seen Seen) wait.Verdict {
	strategy := cmp.Or(seen.Text("spec.runStrategy"), "Halted")
	runs := seen.Get("spec.running").Type == gjson.True || !slices.Contains([]string{"Halted", "Manual"}, strategy)
	if !runs {
		return wait.Done
	}
	return Standard(seen)
}
