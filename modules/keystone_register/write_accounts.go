package keystoneregister

import (
	"context"
	"net/http"

	"settle/modules/keystone_register/identity"
	"settle/pkg/lists"
	"settle/pkg/openstack"
	"settle/pkg/plan"
)

// accountWrites turns steps into writes. They add what they create to seen, where later ones find the ids.
func (j *job) accountWrites(steps []accountStep, seen directory) []plan.Write {
	// A user whose password could not be set stays disabled, or the old one would work again.
	hasOldPassword := map[ref]bool{}
	return lists.Map(steps, func(step accountStep) plan.Write {
		change := &openstack.Change{}
		write := j.Write(step.op, step.target(), change)
		write.Differences = []plan.Difference{step.difference()}
		write.Prepare = func(ctx context.Context) error {
			switch missing := lists.Keep(step.prerequisites(), func(name ref) bool { return !seen.has(name) }); {
			case j.stopped(ctx):
				return errStopped
			case len(missing) > 0 && !j.Run.CheckMode:
				return skipped(missing[0].String())
			case step.enable && hasOldPassword[step.subject]:
				return skipped("setting the password")
			}
			*change = *j.accountChange(step, seen)
			hasOldPassword[step.subject] = step.op == opSetPassword
			return nil
		}
		write.Made = func(ctx context.Context) {
			delete(hasOldPassword, step.subject)
			if created := change.Reply.Get(step.subject.kind); change.Method == http.MethodPost && created.Exists() {
				seen.records[step.subject] = identity.Parse(created)
			}
			given := userPassword{seen.records[step.subject].ID, step.password}
			if step.op == opSetPassword && j.passwords[given] == passwordRefused && !j.Run.CheckMode {
				j.confirmPassword(ctx, step, given)
			}
		}
		return write
	})
}

func (j *job) accountChange(step accountStep, seen directory) *openstack.Change {
	id, fields := seen.records[step.subject].ID, identity.Fields{}
	if step.op == opCreateUser || step.op == opSetPassword {
		fields["password"] = step.password
	}
	if step.enable {
		fields["enabled"] = true
	}
	for _, project := range step.needs {
		fields["default_project_id"] = seen.records[project].ID
	}
	switch step.op {
	case opGrantRole:
		request := seen.grantRequest(step.grant)
		request.Method = http.MethodPut
		return &openstack.Change{Request: request, Done: func(ctx context.Context) (bool, error) { return j.Exists(ctx, request) }}
	case opRevokeRole:
		return j.Deletion(seen.grantRequest(step.grant))
	case opDeleteUser:
		return j.Deletion(identity.At("users", id))
	case opSetPassword:
		return j.Update("user", id, fields, nil)
	case opUpdateUser:
		return j.Update("user", id, fields, func(now identity.Record) bool {
			return !now.Disabled && (step.needs == nil || now.DefaultProjectID != "")
		})
	}
	fields["name"] = step.subject.name
	domainID := seen.records[domainRef(step.subject.domain)].ID
	if domainID != "" {
		fields["domain_id"] = domainID
	}
	// The read also learns the id, when the reply was lost or another run made it.
	return identity.Creation(step.subject.kind, fields, func(ctx context.Context) (_ bool, err error) {
		seen.records[step.subject], err = j.FindNamed(ctx, step.subject.kind, string(step.subject.name), domainID)
		return seen.has(step.subject), err
	})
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
