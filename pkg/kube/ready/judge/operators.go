package judge

import (
	"slices"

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

// VirtualMachine is KubeVirt's. Only one that must always run is sure to get the condition Ready.
func VirtualMachine(seen Seen) wait.Verdict {
	ready, strategy := ConditionOf(seen.Object, "Ready"), seen.Text("spec.runStrategy")
	switch mustRun := seen.Get("spec.running").Bool() || strategy == "Always"; {
	case holds(ready), !mustRun && slices.Contains([]string{"", "Halted", "Manual"}, strategy):
		return wait.Done
	case !mustRun:
		return doneBut("it is not ready, but its runStrategy %s lets it stay off. To wait for it, give wait_condition", strategy)
	case !ready.Exists():
		return wait.NotYet(NotReady, "it has no condition Ready")
	}
	return wait.NotYet(NotReady, "%s", describe(ready))
}
