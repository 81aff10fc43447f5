package keystoneregister

import (
	"context"
	"net/http"
	"slices"
)

// applyAccounts makes the writes. It adds what they create to seen, where later steps find the ids.
func (j *job) applyAccounts(ctx context.Context, steps []accountStep, seen directory) {
	// A user whose password could not be set stays disabled, or the old one would work again.
	hasOldPassword := map[ref]bool{}
	for _, step := range steps {
		if j.stopped(ctx) {
			return
		}
		needs := step.prerequisites()
		missing := slices.IndexFunc(needs, func(name ref) bool { return !seen.has(name) })
		if missing >= 0 && !j.run.CheckMode {
			j.skip(step.target(), step.op, needs[missing].String())
			continue
		}
		if step.enable && hasOldPassword[step.subject] {
			j.skip(step.target(), step.op, "setting the password")
			continue
		}
		w := j.accountWrite(step, seen)
		reply, err := j.apply(ctx, w)
		if err != nil {
			hasOldPassword[step.subject] = step.op == opSetPassword
			j.fail(w.target, w.op, err)
			continue
		}
		if created := reply.Get(step.subject.kind); w.method == http.MethodPost && created.Exists() {
			seen.records[step.subject] = parseRecord(created)
		}
		given := userPassword{seen.records[step.subject].ID, step.password}
		if step.op == opSetPassword && j.passwords[given] == passwordRefused && !j.run.CheckMode {
			j.confirmPassword(ctx, step, given)
		}
		before, after := step.inDiff()
		j.diff.add(step.diffKey(), before, after)
	}
}

func (k keystone) accountWrite(step accountStep, seen directory) write {
	w := write{op: step.op, target: step.target()}
	switch step.op {
	case opGrantRole:
		w.method, w.path = http.MethodPut, seen.grantPath(step.grant)
		w.done = func(ctx context.Context) (bool, error) { return k.exists(ctx, w.path) }
	case opRevokeRole:
		return k.removal(w.op, w.target, seen.grantPath(step.grant))
	case opDeleteUser:
		return k.removal(w.op, w.target, pathOf("users", seen.records[step.subject].ID))
	case opSetPassword:
		w.method, w.path = http.MethodPatch, pathOf("users", seen.records[step.subject].ID)
		w.body = fields{"user": fields{"password": step.password}}
	case opUpdateUser:
		return k.userRepair(w, step, seen)
	default:
		domainID := seen.records[domainRef(step.subject.domain)].ID
		w.method, w.path, w.body = http.MethodPost, step.subject.kind+"s", creation(step, domainID, seen)
		// This also learns the id, when the reply was lost or another run made it.
		w.done = func(ctx context.Context) (_ bool, err error) {
			seen.records[step.subject], err = k.findNamed(ctx, step.subject, domainID)
			return seen.has(step.subject), err
		}
	}
	return w
}

func (k keystone) userRepair(w write, step accountStep, seen directory) write {
	id, changes := seen.records[step.subject].ID, fields{}
	if step.enable {
		changes["enabled"] = true
	}
	for _, project := range step.needs {
		changes["default_project_id"] = seen.records[project].ID
	}
	w.method, w.path, w.body = http.MethodPatch, pathOf("users", id), fields{"user": changes}
	w.done = func(ctx context.Context) (bool, error) {
		now, err := k.get(ctx, "user", id)
		return now.ID != "" && !now.Disabled && (step.needs == nil || now.DefaultProjectID != ""), err
	}
	return w
}

func creation(step accountStep, domainID string, seen directory) fields {
	entity := fields{"name": step.subject.name}
	if domainID != "" {
		entity["domain_id"] = domainID
	}
	if step.op == opCreateUser {
		entity["password"] = step.password
		for _, project := range step.needs {
			entity["default_project_id"] = seen.records[project].ID
		}
	}
	return fields{step.subject.kind: entity}
}

func (j *job) reportAccounts(want accounts, seen directory) {
	for _, domain := range want.domains {
		if found := seen.records[domain]; found.ID != "" {
			j.result.Domains = append(j.result.Domains, domainResult{string(domain.name), found.ID})
		}
	}
	for _, user := range want.users {
		if found := seen.records[user.ref]; found.ID != "" && !user.absent {
			j.result.Users = append(j.result.Users, userResult{string(user.name), found.ID})
		}
	}
}
