package register

import (
	"context"
	"errors"
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/runlog"
	"settle/pkg/wait"
)

const (
	// patience is how many reads in a row may show the same duplicates before a run stops waiting for its
	// rivals. It counts reads and not seconds, so it stretches with Keystone's load. A rival needs three requests.
	patience = 6
	// mostWithdrawals bounds a contest, which normally ends after one.
	mostWithdrawals = 12
)

// serviceJob brings one service and its endpoints to the wanted state. After a create it reads and plans
// again, since another run may have created the same.
type serviceJob struct {
	*job
	want Service
	seen entry
	// made holds the ids that Keystone gave to this run's creates.
	made map[string]bool
	// tried holds the steps already sent, with their outcome. None is sent twice.
	tried       map[catalogStep]error
	withdrawals int
	quietReads  int
	backoff     wait.Backoff
}

func (j *job) applyService(ctx context.Context, want Service, seen entry) {
	s := &serviceJob{job: j, want: want, seen: seen, made: map[string]bool{}, tried: map[catalogStep]error{}}
	for !j.stopped(ctx) && s.round(ctx) {
		if err := s.readAgain(ctx); err != nil {
			j.fail(want.String(), ansible.OpLookup, err)
			break
		}
	}
	s.report()
}

// round does what the latest read calls for, and says whether to read again.
func (s *serviceJob) round(ctx context.Context) bool {
	patient := s.quietReads < patience && !s.run.CheckMode
	withdrawals, contested := planDuplicates(s.want, s.region, s.seen, s.made, patient)
	if len(withdrawals) > 0 {
		return s.withdraw(ctx, withdrawals)
	}
	steps := planService(s.want, s.region, s.seen, s.repair)
	// A create that succeeded and is planned again has not reached the database replica that was read.
	lagging := slices.ContainsFunc(steps, s.awaitsCreate)
	if patient && (lagging || contested && len(steps)+len(s.tried) > 0) {
		runlog.State(ctx, "waiting for other runs to settle "+s.want.String())
		return s.backoff.Sleep(ctx) == nil
	}
	if lagging {
		s.fail(s.want.String(), ansible.OpLookup, errors.New("Keystone does not list what was just created; something else may be deleting it"))
		return false
	}
	return s.applySteps(ctx, steps)
}

func (s *serviceJob) awaitsCreate(step catalogStep) bool {
	err, tried := s.tried[step]
	return tried && err == nil && step.before.ID == ""
}

func (s *serviceJob) applySteps(ctx context.Context, steps []catalogStep) (readAgain bool) {
	for _, step := range steps {
		if _, tried := s.tried[step]; tried || s.stopped(ctx) {
			continue
		}
		if step.op == opCreateEndpoint && !s.ensureRegion(ctx, step, s.seen) {
			s.tried[step] = errSkipped
			continue
		}
		reply, err := s.apply(ctx, s.catalogWrite(step))
		if s.tried[step] = err; err != nil && s.lostToRival(ctx, step) {
			return true
		}
		if err != nil {
			s.fail(step.target, step.op, err)
		} else {
			s.diff.add(step.target, step.before.shown(step.kind), step.after.shown(step.kind))
		}
		if step.before.ID != "" || s.run.CheckMode {
			continue
		}
		s.made[reply.Get(step.kind+".id").Str], s.quietReads = true, 0
		if step.op == opCreateService {
			// Its endpoints wait until it is known to have no duplicate.
			return err == nil
		}
		readAgain = readAgain || err == nil
	}
	return readAgain
}

// lostToRival reports whether a step failed because its subject was a duplicate that another run has removed.
func (s *serviceJob) lostToRival(ctx context.Context, step catalogStep) bool {
	kind, id := step.kind, step.before.ID
	if step.op == opCreateEndpoint {
		kind, id = "service", step.after.ServiceID
	}
	if id == "" || !answered(s.tried[step]) {
		return false
	}
	exists, err := s.exists(ctx, pathOf(kind+"s", id))
	return err == nil && !exists
}

func (s *serviceJob) withdraw(ctx context.Context, steps []catalogStep) (readAgain bool) {
	for _, step := range steps {
		delete(s.made, step.before.ID)
		if _, err := s.apply(ctx, s.catalogWrite(step)); err != nil {
			s.fail(step.target, step.op, err)
			return false
		}
		// If the rival gave way at the same moment, nothing is left, and the create must be sent anew.
		for created := range s.tried {
			if created.target == step.target {
				delete(s.tried, created)
			}
		}
		s.tried[step] = nil
	}
	if s.withdrawals += len(steps); s.withdrawals > mostWithdrawals {
		s.fail(s.want.String(), opDeleteDuplicate, errors.New("other runs keep creating the same; run the task again"))
		return false
	}
	return true
}

func (s *serviceJob) readAgain(ctx context.Context) error {
	seen, err := s.observeService(ctx, s.want, s.region)
	if err != nil {
		return err
	}
	if s.quietReads++; !slices.Equal(seen.services, s.seen.services) || !slices.Equal(seen.endpoints, s.seen.endpoints) {
		s.quietReads, s.backoff = 0, wait.Backoff{}
	}
	s.seen = seen
	return nil
}

func (s *serviceJob) report() {
	service := s.seen.primary()
	if service.ID == "" || s.want.State == absent {
		return
	}
	s.result.Services = append(s.result.Services, ServiceResult{string(s.want.Name), string(s.want.Type), service.ID})
	s.warnAbout(s.want.String(), s.seen.services, false)
	for _, endpoint := range s.want.Endpoints {
		if alike := s.seen.endpointsAt(string(endpoint.Interface), s.region); len(alike) > 0 && endpoint.State != absent {
			s.warnAbout(endpointLabel(s.want, alike[0]), alike, s.repair)
		}
	}
}

var errSkipped = errors.New("skipped")

// ensureRegion creates the endpoints' region at its first use, and says whether the step can go ahead.
func (j *job) ensureRegion(ctx context.Context, step catalogStep, seen entry) bool {
	if j.regionExists == nil {
		j.regionExists = new(slices.ContainsFunc(seen.endpoints, func(r record) bool { return r.Region == j.region }) || j.createRegion(ctx))
	}
	if !*j.regionExists {
		j.skip(step.target, step.op, "region "+j.region)
	}
	return *j.regionExists
}

func (j *job) createRegion(ctx context.Context) bool {
	create := j.regionWrite(j.region)
	exists, err := create.done(ctx)
	if err != nil {
		j.fail(create.target, ansible.OpLookup, err)
	}
	if exists || err != nil {
		return exists
	}
	if _, err := j.apply(ctx, create); err != nil {
		j.fail(create.target, create.op, err)
		return false
	}
	j.diff.add(create.target, nil, "present")
	return true
}
