package disk

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"settle/pkg/kube/cdi"
	"settle/pkg/kube/datavolume"
	"settle/pkg/lists"
)

func checkpointsOf(volume cdi.DataVolume) []string {
	return lists.Map(volume.Get("spec.checkpoints").Array(), func(item gjson.Result) string { return item.Get("current").String() })
}

// CheckCheckpoints refuses those that no DataVolume can have.
func CheckCheckpoints(wanted cdi.DataVolume) error {
	names := checkpointsOf(wanted)
	kind, _ := datavolume.SourceOf(wanted)
	switch {
	case slices.Contains(names, ""):
		return errors.New("each checkpoint needs current")
	case len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names):
		return errors.New("checkpoints names a snapshot twice")
	case len(names) > 0 && !slices.Contains([]string{"", "vddk", "imageio"}, kind):
		return fmt.Errorf("checkpoints need a vddk or imageio source, not %s", kind)
	}
	return nil
}

// mergeCheckpoints appends the wanted checkpoints that have lacks, and returns them all. It changes none that CDI has.
func mergeCheckpoints(have, wanted cdi.DataVolume) (all []any, err error) {
	existing, names := have.Get("spec.checkpoints").Array(), checkpointsOf(have)
	all = lists.Map(existing, gjson.Result.Value)
	last, reached := datavolume.LastCheckpoint(have), -1
	for _, item := range wanted.Get("spec.checkpoints").Array() {
		current, previous := item.Get("current").String(), item.Get("previous")
		given, at := previous.Type != gjson.Null, slices.Index(names, current)
		switch {
		case at >= 0 && at < reached:
			return nil, fmt.Errorf("checkpoints can only be appended, and the DataVolume has %s earlier than the task does", current)
		case at >= 0 && given && previous.String() != existing[at].Get("previous").Str:
			return nil, fmt.Errorf("the checkpoint %s cannot be changed: its previous is %q, and the task asks for %q", current, existing[at].Get("previous").Str, previous)
		case at >= 0:
			reached = at
			continue
		case reached >= 0 && reached < len(names)-1:
			return nil, fmt.Errorf("checkpoints can only be appended: the DataVolume has %s where the task has %s", names[reached+1], current)
		case given && previous.String() == "" && last != "":
			return nil, fmt.Errorf("checkpoints can only be appended: %s has no previous, and the DataVolume has reached %s", current, last)
		case given:
			last = previous.String()
		}
		all = append(all, tree{"previous": last, "current": current})
		last, reached = current, len(names)
	}
	return all, nil
}

// hasStartedLastCheckpoint goes by the phase where a populator keeps the checkpoints on a claim of its own.
func hasStartedLastCheckpoint(d datavolume.State) bool {
	if cdi.TracksCheckpoints(d.Claim) {
		return cdi.HasStarted(d.Claim, datavolume.LastCheckpoint(d.Volume))
	}
	return d.Volume.Phase() == cdi.PhasePaused
}

// addCheckpoints moves an existing warm import on.
func (p *Edits) addCheckpoints(spec tree, wanted cdi.DataVolume, seen datavolume.State) error {
	have := seen.Volume
	all, err := mergeCheckpoints(have, wanted)
	if err != nil {
		return err
	}
	p.Appends = len(all) > len(checkpointsOf(have))
	ends := datavolume.IsFinal(wanted) && !datavolume.IsFinal(have)
	// A task that stops at an earlier checkpoint is an earlier stage of the same migration, run again.
	isEarlierStage := !p.Appends && !slices.Contains([]string{"", datavolume.LastCheckpoint(have)}, datavolume.LastCheckpoint(wanted))
	reopens := wanted.Get("spec.finalCheckpoint").Type == gjson.False && datavolume.IsFinal(have) && !isEarlierStage
	switch {
	case reopens:
		return errors.New("final_checkpoint cannot be taken back")
	case datavolume.IsFinal(wanted) && isEarlierStage:
		return fmt.Errorf("%s cannot be the final checkpoint, since the DataVolume goes on to %s", datavolume.LastCheckpoint(wanted), datavolume.LastCheckpoint(have))
	case !p.Appends && !ends:
		return nil
	case datavolume.LastCheckpoint(have) == "":
		return errors.New("the DataVolume was made without checkpoints, so it is no warm import and takes none")
	case have.Phase() == cdi.PhaseSucceeded || cdi.ReachedFinalCheckpoint(seen.Claim):
		return fmt.Errorf("the import has reached its final checkpoint %s, and takes no more", datavolume.LastCheckpoint(have))
	case !p.Appends && hasStartedLastCheckpoint(seen):
		return fmt.Errorf("CDI reads final_checkpoint only as it starts a checkpoint, and it has started %s, so the import would stay paused. "+
			"Give final_checkpoint with a new checkpoint", datavolume.LastCheckpoint(have))
	case !p.Appends:
		p.Warnings = append(p.Warnings, "CDI reads final_checkpoint only as it starts a checkpoint. If it has started "+
			datavolume.LastCheckpoint(have)+", the import stays paused until you add another.")
	}
	spec["checkpoints"] = all
	if ends {
		spec["finalCheckpoint"] = true
	}
	return nil
}
