package keystoneregister

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/openstack"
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
	seen catalogEntry
	// created holds the ids that Keystone gave to this run's creates.
	created map[string]bool
	// tried holds the steps already sent, with their outcome. None is sent twice.
	tried map[catalogStep]error
	// removals counts the duplicates of its own that the run has removed.
	removals int
	// unchangedReads counts the latest reads that showed nothing new.
	unchangedReads int
	backoff        web.Backoff
}

func (j *job) applyService(ctx context.Context, want serviceItem, seen catalogEntry) {
	s := &serviceJob{job: j, want: want, seen: seen, created: map[string]bool{}, tried: map[catalogStep]error{}}
	defer s.report()
	if err := refuseService(want, j.region, seen, j.repair); err != nil && !j.stopped(ctx) {
		j.fail(want.String(), ansible.OpValidate, err)
		return
	}
	for !j.stopped(ctx) {
		readAgain := s.round(ctx)
		if !readAgain {
			break
		}
		if err := s.readAgain(ctx); err != nil {
			j.fail(want.String(), ansible.OpLookup, err)
			break
		}
	}
}

// round does what the latest read calls for, and says whether to read again.
func (s *serviceJob) round(ctx context.Context) bool {
	mayWait := s.unchangedReads < mostUnchangedReads && !s.run.CheckMode
	removals, othersMayRemove := planDuplicates(s.want, s.region, s.seen, s.created, mayWait)
	if len(removals) > 0 {
		return s.removeDuplicates(ctx, removals)
	}
	steps := planService(s.want, s.region, s.seen, s.repair)
	// A create that succeeded and is planned again has not reached the database replica that was read.
	lagging := slices.ContainsFunc(steps, s.alreadyCreated)
	// A run that writes nothing does not wait for duplicates to go.
	writes := len(steps)+len(s.tried) > 0
	if mayWait && (lagging || othersMayRemove && writes) {
		runlog.State(ctx, "waiting for other runs to settle "+s.want.String())
		return s.backoff.Sleep(ctx) == nil
	}
	if lagging {
		s.fail(s.want.String(), ansible.OpLookup, errors.New("Keystone does not list what was just created; something else may be deleting it"))
		return false
	}
	return s.applySteps(ctx, steps)
}

func (s *serviceJob) alreadyCreated(step catalogStep) bool {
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
		s.tried[step] = err
		if err != nil && s.removedByAnother(ctx, step) {
			return true
		}
		if err != nil {
			s.fail(step.target, step.op, err)
		} else {
			s.diff.add(step.target, step.before.inDiff(step.kind), step.after.inDiff(step.kind))
		}
		if s.want.State == absent && step.op == opDeleteEndpoint {
			// Another region may have left meanwhile, and the last to leave deletes the service.
			readAgain = readAgain || err == nil && !s.run.CheckMode
		}
		if step.before.ID != "" || s.run.CheckMode {
			continue
		}
		s.created[reply.Get(step.kind+".id").Str] = true
		s.unchangedReads = 0
		if step.op == opCreateService {
			// Its endpoints wait until it is known to have no duplicate.
			return err == nil
		}
		readAgain = readAgain || err == nil
	}
	return readAgain
}

// removedByAnother reports whether a step failed because its subject was a duplicate that another run has removed.
func (s *serviceJob) removedByAnother(ctx context.Context, step catalogStep) bool {
	kind, id := step.kind, step.before.ID
	if step.op == opCreateEndpoint {
		kind, id = "service", step.after.ServiceID
	}
	if id == "" || !rejected(s.tried[step]) {
		return false
	}
	exists, err := s.exists(ctx, pathOf(kind+"s", id))
	return err == nil && !exists
}

func (s *serviceJob) removeDuplicates(ctx context.Context, steps []catalogStep) (readAgain bool) {
	for _, step := range steps {
		delete(s.created, step.before.ID)
		if _, err := s.apply(ctx, s.catalogWrite(step)); err != nil {
			s.fail(step.target, step.op, err)
			return false
		}
		// If the other run removed its duplicate at the same moment, nothing is left, and the create must be sent again.
		for earlier := range s.tried {
			if earlier.target == step.target {
				delete(s.tried, earlier)
			}
		}
		s.tried[step] = nil
	}
	s.removals += len(steps)
	if s.removals > mostRemovals {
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
	s.unchangedReads++
	if !slices.Equal(seen.services, s.seen.services) || !slices.Equal(seen.endpoints, s.seen.endpoints) {
		s.unchangedReads, s.backoff = 0, web.Backoff{}
	}
	s.seen = seen
	return nil
}

func (s *serviceJob) report() {
	service := s.seen.primary()
	if service.ID == "" || s.want.State == absent && !s.staysForOthers() {
		return
	}
	s.result.Services = append(s.result.Services, serviceResult{string(s.want.Name), string(s.want.Type), service.ID})
	if s.want.State == absent {
		others := slices.DeleteFunc(regionsOf(s.seen.endpoints), func(region string) bool { return region == s.region })
		s.run.Warn("The %s stays, since it has endpoints in %s. It is deleted with those of its last region.", s.want, openstack.ListRegions(others))
		return
	}
	s.warnOfDuplicates(s.want.String(), s.seen.services)
	for _, endpoint := range s.want.Endpoints {
		if alike := s.seen.endpointsAt(string(endpoint.Interface), s.region); len(alike) > 0 && endpoint.State != absent {
			s.warnOfDuplicates(endpointLabel(s.want, alike[0]), alike)
		}
	}
}

func (s *serviceJob) staysForOthers() bool {
	return s.region != "" && slices.ContainsFunc(s.seen.endpoints, func(r record) bool { return r.Region != s.region })
}

var errSkipped = errors.New("skipped")

// ensureRegion creates the endpoints' region at its first use, and says whether the step can go ahead.
func (j *job) ensureRegion(ctx context.Context, step catalogStep, seen catalogEntry) bool {
	if j.regionExists == nil {
		exists := slices.ContainsFunc(seen.endpoints, func(r record) bool { return r.Region == j.region })
		if !exists {
			exists = j.createRegion(ctx)
		}
		j.regionExists = &exists
	}
	if !*j.regionExists {
		j.skip(step.target, step.op, "region "+j.region)
	}
	return *j.regionExists
}

// createRegion creates the region if it is missing, and reports whether it now exists.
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

// catalogWrite is the request for a step.
func (k keystone) catalogWrite(step catalogStep) write {
	after, path := step.after, pathOf(step.kind+"s", step.before.ID)
	w := write{op: step.op, target: step.target, method: http.MethodPost, path: step.kind + "s"}
	switch step.op {
	case opCreateService:
		w.body = fields{"service": fields{"name": after.Name, "type": after.Type, "description": after.Description}}
		w.done = func(ctx context.Context) (bool, error) {
			found, err := k.findServices(ctx, after.Name, after.Type)
			return len(found) > 0, err
		}
	case opCreateEndpoint:
		w.body = fields{"endpoint": fields{"service_id": after.ServiceID, "interface": after.Interface, "region_id": after.Region, "url": after.URL}}
		w.done = func(ctx context.Context) (bool, error) {
			found, err := k.findEndpoints(ctx, after)
			return len(found) > 0, err
		}
	case opUpdateService:
		w.method, w.path, w.body = http.MethodPatch, path, fields{"service": fields{"description": after.Description}}
		w.done = func(ctx context.Context) (bool, error) {
			now, err := k.get(ctx, step.kind, step.before.ID)
			return now.ID != "" && now.Description == after.Description, err
		}
	case opUpdateEndpoint:
		changes := fields{"url": after.URL}
		if step.before.Disabled && !after.Disabled {
			changes["enabled"] = true
		}
		w.method, w.path, w.body = http.MethodPatch, path, fields{"endpoint": changes}
		w.done = func(ctx context.Context) (bool, error) {
			now, err := k.get(ctx, step.kind, step.before.ID)
			return now.ID != "" && now.URL == after.URL && now.Disabled == after.Disabled, err
		}
	default:
		return k.removal(step.op, step.target, path)
	}
	return w
}

func (k keystone) regionWrite(region string) write {
	return write{
		op: opCreateRegion, target: "region " + region, method: http.MethodPost, path: "regions", body: fields{"region": fields{"id": region}},
		done: func(ctx context.Context) (bool, error) { return k.exists(ctx, pathOf("regions", region)) },
	}
}
