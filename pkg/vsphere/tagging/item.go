package tagging

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"settle/pkg/plan"
	"settle/pkg/runlog"
	"settle/pkg/vsphere"
	"settle/pkg/web"
)

const privilegePrefix = "InventoryService.Tagging."

// Item is the category or the tag that a task manages. It gives the plans that change it, and words the outcome.
type Item struct {
	Session *vsphere.Session
	Service Service
	// ID is empty while it does not exist, and Name is what the outcome calls it. Each plan sets both.
	ID, Name string

	// made is the op of the write that has been made.
	made string
}

// Create plans a new item.
func (i *Item) Create(target string, spec, shown map[string]any) plan.Plan {
	request := vsphere.RESTRequest{Method: http.MethodPost, Path: string(i.Service), Body: map[string]any{"create_spec": spec}}
	return i.plan("create", "Create", target, request, plan.Creation(shown))
}

// Update plans the changes, if there are any. Their options are the API's fields.
func (i *Item) Update(target string, changes plan.Differences) plan.Plan {
	if len(changes) == 0 {
		return plan.Plan{}
	}
	_, spec := plan.Diff(changes...)
	request := vsphere.RESTRequest{Method: http.MethodPatch, Path: i.Service.pathOf(i.ID), Body: map[string]any{"update_spec": spec}}
	return i.plan("update", "Edit", target, request, changes)
}

// Delete plans the item's removal.
func (i *Item) Delete(target string, shown map[string]any) plan.Plan {
	request := vsphere.RESTRequest{Method: http.MethodDelete, Path: i.Service.pathOf(i.ID)}
	return i.plan("delete", "Delete", target, request, plan.Removal(shown))
}

// plan has one write. verb is its word in the privilege's name.
func (i *Item) plan(op, verb, target string, request vsphere.RESTRequest, rows plan.Differences) plan.Plan {
	id, name := i.ID, i.Name
	var reply any
	if id == "" {
		reply = &i.ID
	}
	return plan.Of(plan.Write{
		Op: op, Target: target, Differences: rows,
		Do: func(ctx context.Context) error {
			runlog.State(ctx, op)
			return i.Session.WriteREST(ctx, request, reply)
		},
		Recover: func(_ context.Context, err error) error {
			switch {
			case web.Reason(err) == "already_exists" || web.HasStatus(err, http.StatusNotFound):
				return plan.Preempted(err)
			case web.HasStatus(err, http.StatusForbidden):
				return fmt.Errorf("%w; it takes the privilege %s in a global permission", err, privilegePrefix+verb+i.noun())
			}
			return err
		},
		// The plan that has judged a lost reply has seen the item renamed, or gone.
		Made: func(context.Context) { i.made, i.ID, i.Name = op, cmp.Or(id, i.ID), name },
	})
}

func (i *Item) noun() string {
	if i.Service == CategoryService {
		return "Category"
	}
	return "Tag"
}

// Outcome words a task that has succeeded, or is "" if the item was absent already. An unchanged task gets an empty diff.
func (i *Item) Outcome() string {
	switch i.made {
	case "create", "delete":
		return fmt.Sprintf("%s '%s' %sd.", i.noun(), i.Name, i.made)
	case "update":
		return fmt.Sprintf("%s %s updated.", i.noun(), i.Name)
	}
	i.Session.Run.SetDiff(plan.Diff())
	if i.ID == "" {
		return ""
	}
	return fmt.Sprintf("%s %s is unchanged.", i.noun(), i.Name)
}
