package keystoneregister

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"settle/modules/keystone_register/identity"
	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/openstack"
	"settle/pkg/plan"
	"settle/pkg/runlog"
	"settle/pkg/web"
)

const (
	// mostUnchangedReads is how many reads in a row may show the same duplicates before a run stops waiting for other
	// runs to remove theirs, which takes them three requests. Counting reads, not seconds, allows for a busy Keystone.
	mostUnchangedReads = 6
	// mostRemovals limits how often a run removes a duplicate of its own. Once is normal.
	mostRemovals = 12
)

// serviceJob brings one service and its endpoints to the wanted state. After a create it reads and plans
// again, since another run may have created the same.
type serviceJob struct {
	*job
	want serviceItem
	seen identity.Entry
	// created holds the ids that Keystone gave to this run's creates.
	created map[string]bool
	// tried holds the steps whose turn has come, and whether they succeeded. None is sent twice.
	tried map[catalogStep]bool
	// unsettled says that the latest plan's writes call for another read.
	unsettled bool
	// removals counts the duplicates of its own that the run has removed.
	removals int
	// unchangedReads counts the latest reads that showed nothing new.
	unchangedReads int
	backoff        web.Backoff
}

func (s *serviceJob) readEntry(ctx context.Context) (identity.Entry, error) {
	interfaces := lists.Map(s.want.Endpoints, func(e endpointItem) string { return string(e.Interface) })
	if s.want.State == absent {
		interfaces = []string{"admin", "internal", "public"}
	}
	return s.ReadEntry(ctx, string(s.want.Name), string(s.want.Type), s.region, interfaces)
}

func (s *serviceJob) converge(ctx context.Context) error {
	defer s.report()
	if err := refuseService(s.want, s.region, s.seen, s.options.Repair); err != nil && !s.stopped(ctx) {
		s.fail(s.want.String(), ansible.OpValidate, err)
		return nil
	}
	return plan.ConvergeItem(ctx, s.batch, s.read, s.plan)
}

// read starts from what the try has read before its first write.
func (s *serviceJob) read(ctx context.Context) (identity.Entry, error) {
	if s.unsettled {
		seen, err := s.readEntry(ctx)
		if err != nil {
			return seen, err
		}
		s.unchangedReads++
		if !slices.Equal(seen.Services, s.seen.Services) || !slices.Equal(seen.Endpoints, s.seen.Endpoints) {
			s.unchangedReads, s.backoff = 0, web.Backoff{}
		}
		s.seen, s.unsettled = seen, false
	}
	return s.seen, s.mayGoOn(ctx)
}

func (s *serviceJob) plan(seen identity.Entry) (plan.Plan, error) {
	mayWait := s.unchangedReads < mostUnchangedReads && !s.Run.CheckMode
	removals, othersMayRemove := planDuplicates(s.want, s.region, seen, s.created, mayWait)
	steps := planService(s.want, s.region, seen, s.options.Repair)
	// A create that succeeded and is planned again has not reached the database replica that was read.
	lagging := slices.ContainsFunc(steps, func(step catalogStep) bool { return s.tried[step] && step.before.ID == "" })
	switch {
	case len(removals) > 0:
		remove := func(ctx context.Context) error { return s.removeDuplicates(ctx, removals) }
		return plan.Of(plan.Write{Op: opDeleteDuplicate, Target: s.want.String(), Procedure: remove}), nil
	case mayWait && (lagging || othersMayRemove && len(steps)+len(s.tried) > 0):
		// A run that writes nothing does not wait for duplicates to go.
		return plan.Of(plan.Write{Procedure: s.waitForOthers}), nil
	case lagging:
		return plan.Plan{}, errors.New("Keystone does not list what was just created; something else may be deleting it")
	case seen.Primary().ID == "" && len(steps) > 0 && !s.Run.CheckMode:
		// A new service's endpoints wait until it is known to have no duplicate.
		steps = steps[:1]
	}
	steps = slices.DeleteFunc(steps, func(step catalogStep) bool { _, tried := s.tried[step]; return tried })
	return plan.Of(append(lists.Map(steps, s.write), plan.Write{Procedure: s.againIfUnsettled})...), nil
}

func (s *serviceJob) againIfUnsettled(context.Context) error {
	if s.unsettled {
		return plan.ErrAgain
	}
	return nil
}

func (s *serviceJob) waitForOthers(ctx context.Context) error {
	runlog.State(ctx, "waiting for other runs to settle "+s.want.String())
	s.unsettled = s.backoff.Sleep(ctx) == nil
	return s.againIfUnsettled(ctx)
}

func (s *serviceJob) write(step catalogStep) plan.Write {
	change := s.Turn(step.kind, step.before, step.after)
	write := s.Write(step.op, step.target, change)
	write.Differences = []plan.Difference{{Option: step.target, Before: step.inDiff(step.before), After: step.inDiff(step.after)}}
	write.Prepare = func(ctx context.Context) error {
		s.tried[step] = false
		if s.stopped(ctx) || step.op != opCreateEndpoint {
			return s.mayGoOn(ctx)
		}
		return s.ensureRegion(ctx, s.seen)
	}
	excuse := write.Recover
	write.Recover = func(ctx context.Context, err error) error {
		if err = excuse(ctx, err); rejected(err) && s.removedByAnother(ctx, step) {
			s.unsettled = true
			return plan.ErrAgain
		}
		return err
	}
	write.Made = func(context.Context) {
		s.tried[step] = true
		switch {
		case s.Run.CheckMode:
		case step.before.ID == "":
			s.created[change.Reply.Get(step.kind+".id").Str] = true
			s.unchangedReads, s.unsettled = 0, true
		case s.want.State == absent && step.op == opDeleteEndpoint:
			// Another region may have left meanwhile, and the last to leave deletes the service.
			s.unsettled = true
		}
	}
	return write
}

// removedByAnother reports whether the subject of a step that failed was a duplicate that another run has removed.
func (s *serviceJob) removedByAnother(ctx context.Context, step catalogStep) bool {
	kind, id := step.kind, step.before.ID
	if step.op == opCreateEndpoint {
		kind, id = "service", step.after.ServiceID
	}
	if id == "" {
		return false
	}
	exists, err := s.Exists(ctx, identity.At(kind+"s", id))
	return err == nil && !exists
}

// removeDuplicates takes back some of this run's creates. It stops at a failure, and adds nothing to the diff.
func (s *serviceJob) removeDuplicates(ctx context.Context, steps []catalogStep) error {
	for _, step := range steps {
		delete(s.created, step.before.ID)
		write := s.Write(step.op, step.target, s.Turn(step.kind, step.before, step.after))
		err := write.Apply(ctx, s.Run)
		if s.note(write, err); err != nil {
			return nil
		}
		// If the other run removed its duplicate at the same moment, nothing is left, and the create must be sent again.
		maps.DeleteFunc(s.tried, func(earlier catalogStep, _ bool) bool { return earlier.target == step.target })
		s.tried[step] = true
	}
	if s.removals += len(steps); s.removals > mostRemovals {
		return errors.New("other runs keep creating the same; run the task again")
	}
	s.unsettled = true
	return plan.ErrAgain
}

func (s *serviceJob) report() {
	service := s.seen.Primary()
	others := lists.Keep(s.seen.Regions(), func(region string) bool { return region != s.region })
	if service.ID == "" || s.want.State == absent && (s.region == "" || len(others) == 0) {
		return
	}
	s.result.Services = append(s.result.Services, serviceResult{string(s.want.Name), string(s.want.Type), service.ID})
	if s.want.State == absent {
		s.Run.Warn("The %s stays, since it has endpoints in %s. It is deleted with those of its last region.", s.want, openstack.ListRegions(others))
		return
	}
	s.warnOfDuplicates(s.want.String(), s.seen.Services)
	for _, endpoint := range s.want.Endpoints {
		if alike := s.seen.EndpointsAt(string(endpoint.Interface), s.region); len(alike) > 0 && endpoint.State != absent {
			s.warnOfDuplicates(endpointLabel(s.want, alike[0]), alike)
		}
	}
}

func (j *job) warnOfDuplicates(item string, alike []identity.Record) {
	if ids := lists.Map(alike, func(r identity.Record) string { return r.ID }); len(ids) > 1 {
		j.Run.Warn("The %s exists %d times, as %s. Unless another run is at work, delete all but one.", item, len(ids), strings.Join(ids, ", "))
	}
}

// ensureRegion creates the endpoints' region at its first use. Its error skips an endpoint.
func (j *job) ensureRegion(ctx context.Context, seen identity.Entry) error {
	target := "region " + j.region
	read := func(ctx context.Context) (bool, error) { return j.Exists(ctx, identity.At("regions", j.region)) }
	create := func(exists bool) (plan.Plan, error) {
		if *j.regionExists = exists; exists {
			return plan.Plan{}, nil
		}
		write := j.Write(opCreateRegion, target, identity.Creation("region", identity.Fields{"id": j.region}, read))
		write.Differences = []plan.Difference{{Option: target, After: "present"}}
		write.Made = func(context.Context) { *j.regionExists = true }
		return plan.Of(write), nil
	}
	if j.regionExists == nil {
		if j.regionExists = new(slices.Contains(seen.Regions(), j.region)); !*j.regionExists {
			if err := plan.ConvergeItem(ctx, j.batch, read, create); err != nil {
				j.fail(target, ansible.OpLookup, err)
			}
		}
	}
	if !*j.regionExists {
		return skipped(target)
	}
	return nil
}
